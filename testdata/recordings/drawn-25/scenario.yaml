name: drawn-25
seed: 25
duration: 30s
cluster: {replicas: 3, sentinels: 3, clients: 2}
sentinel:
  down-after-milliseconds: 1000
  failover-timeout: 10000
  parallel-syncs: 2
nodes:
  r2: {replica-priority: 10}
steps:
  - {at: 1.415s, busy: m1, for: 1.41s}
  - {at: 1.434s, stop: s3}
  - {at: 3.556s, stop: s3}
  - {at: 5.128s, busy: r3, for: 145ms}
