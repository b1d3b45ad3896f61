name: drawn-01
seed: 1
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 10000}
nodes:
  c2: {kind: pinned}
steps:
  - {at: 2.839s, partition: [[m1, c2], [r1, r2, s1, s2, s3, c1]]}
