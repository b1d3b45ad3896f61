name: drawn-22
seed: 22
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel:
  down-after-milliseconds: 1000
  failover-timeout: 10000
  parallel-syncs: 2
nodes:
  c2: {kind: pinned}
  r2: {replica-priority: 10}
steps:
  - {at: 1.118s, crash: m1}
  - {at: 2.911s, crash: s3}
  - {at: 6.58s, busy: r2, for: 2.655s}
