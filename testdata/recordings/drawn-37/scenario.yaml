name: drawn-37
seed: 37
duration: 30s
cluster: {replicas: 3, sentinels: 3, clients: 1}
sentinel:
  down-after-milliseconds: 1000
  failover-timeout: 10000
  parallel-syncs: 2
redis: {min-replicas-max-lag: 5, min-replicas-to-write: 1}
nodes:
  r2: {replica-priority: 0}
steps:
  - {at: 1.075s, leave: m1}
  - {at: 2.639s, fail-disk: s1, for: 7.778s}
