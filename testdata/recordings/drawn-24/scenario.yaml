name: drawn-24
seed: 24
duration: 40s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
redis: {min-replicas-max-lag: 2, min-replicas-to-write: 1}
nodes:
  r2: {replica-priority: 10}
steps:
  - {at: 1.714s, cut: [s1, m1]}
  - {at: 8.527s, heal: all}
  - {at: 13.178s, heal: all}
  - {at: 20.893s, busy: m1, for: 16.254s}
