name: idle-timeout
description: The server closes the connection of a client that writes less often than timeout.
duration: 30s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000, timeout: 2}
redis: {timeout: 2}
client: {write-every: 4s}
steps:
  - {at: 18s, crash: m1}
