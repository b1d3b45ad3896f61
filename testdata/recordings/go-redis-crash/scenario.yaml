name: go-redis-crash
description: The master is killed under two go-redis clients, one with a short time-out.
duration: 25s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {kind: go-redis}
nodes:
  c2: {timeout: 500ms, retries: 1}
steps:
  - {at: 2s, crash: m1}
