name: drawn-30
seed: 30
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 10000}
steps:
  - {at: 1.167s, partition: [[m1, s1, s3, c2], [r1, r2, s2, c1]]}
