name: drawn-07
seed: 7
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 5000}
nodes:
  r2: {replica-priority: 0}
steps:
  - {at: 2.812s, stop: m1}
  - {at: 4.806s, stop: m1}
