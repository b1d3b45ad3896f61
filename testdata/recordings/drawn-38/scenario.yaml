name: drawn-38
seed: 38
duration: 45s
cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 5000}
redis: {min-replicas-max-lag: 2, min-replicas-to-write: 1}
nodes:
  r1: {replica-priority: 0}
steps:
  - {at: 2.122s, restart: s3, config: original}
  - {at: 12.787s, join: r1}
  - {at: 16.995s, crash: s2}
  - {at: 26.565s, crash: r2}
  - {at: 30s, crash: s2}
