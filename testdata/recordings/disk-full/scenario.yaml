name: disk-full
description: The master's saves fail, so that it refuses writes and PING.
duration: 35s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {save: 1 1}
steps:
  - {at: 3s, fail-disk: m1, for: 12s}
