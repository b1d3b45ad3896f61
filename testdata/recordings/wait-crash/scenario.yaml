name: wait-crash
duration: 25s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {write-every: 100ms}
nodes:
  c1: {wait-replicas: 1, wait-timeout: 500ms}
  c2: {wait-replicas: 2, wait-timeout: 500ms}
steps:
  - {at: 2s, crash: m1}
  - {at: 9s, restart: m1, set: {replicaof: current-master}}
