name: drawn-23
seed: 23
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 5000}
steps:
  - {at: 2.19s, crash: m1}
  - {at: 2.515s, partition: [[s3, s1], [m1, r1, r2, s2, c1]]}
  - {at: 6.834s, busy: r2, for: 1.267s}
