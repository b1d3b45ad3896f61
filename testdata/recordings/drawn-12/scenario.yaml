name: drawn-12
seed: 12
duration: 30s
cluster: {replicas: 3, sentinels: 3, clients: 1}
sentinel:
  down-after-milliseconds: 2000
  failover-timeout: 5000
  parallel-syncs: 2
steps:
  - {at: 1.038s, power-off: m1}
  - {at: 5.97s, cut: [s3, s2]}
  - {at: 8.329s, busy: m1, for: 1.663s}
