name: go-redis-power-off
description: The master goes silent under a go-redis client.
duration: 25s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {kind: go-redis}
steps:
  - {at: 2s, power-off: m1}
