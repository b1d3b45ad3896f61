name: drawn-40
seed: 40
duration: 30s
cluster: {replicas: 3, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
redis: {min-replicas-max-lag: 5, min-replicas-to-write: 1}
nodes:
  c2: {kind: pinned}
  r2: {replica-priority: 0}
steps:
  - {at: 2.165s, stop: m1}
  - {at: 5.037s, crash: s2}
