name: drawn-15
seed: 15
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 5000}
nodes:
  r2: {replica-priority: 0}
steps:
  - {at: 1.231s, pause: m1, for: 610ms}
