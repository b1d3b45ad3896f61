name: wait-timeouts
description: Each WAIT times out, and is answered when the master next wakes.
duration: 20s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {wait-replicas: 2, wait-timeout: 130ms, write-every: 50ms}
steps:
  - {at: 1s, crash: r1}
