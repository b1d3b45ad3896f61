name: drawn-20
seed: 20
duration: 30s
cluster: {replicas: 3, sentinels: 3, clients: 2}
sentinel:
  down-after-milliseconds: 1000
  failover-timeout: 5000
  parallel-syncs: 2
nodes:
  c2: {kind: pinned}
steps:
  - {at: 2.595s, busy: m1, for: 2.352s}
  - {at: 3.862s, stop: s3}
  - {at: 7.647s, cut: [s1, r1]}
  - {at: 10.117s, cut: [s3, m1]}
