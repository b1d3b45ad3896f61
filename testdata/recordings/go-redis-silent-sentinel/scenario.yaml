name: go-redis-silent-sentinel
description: The master's host goes silent, and with it the sentinel that a go-redis client uses.
duration: 70s
cluster: {clients: 1}
hosts:
  h1: [m1, s1]
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {kind: go-redis, sentinels: s1}
steps:
  - {at: 2s, power-off: h1}
