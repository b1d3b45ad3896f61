name: go-redis-long-outage
description: A failover so late that go-redis stops dialling for each write, and then the old master returns.
duration: 45s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 20000, failover-timeout: 10000}
client: {kind: go-redis, pool-size: 10}
steps:
  - {at: 2s, crash: m1}
  - {at: 28s, restart: m1}
