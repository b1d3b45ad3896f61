name: two-groups
description: Two groups in three zones lose their masters together.
duration: 40s
cluster: {replicas: 1, clients: 1}
groups:
  a: {}
  b: {}
zones:
  z1: [a-m1, b-m1, s1]
  z2: [a-r1, s2, a-c1]
  z3: [b-r1, s3, b-c1]
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
network: {cross-zone: {latency: 5ms, jitter: 1ms}}
steps:
  - {at: 2s, partition: [[z1], [others]]}
  - {at: 15s, heal: all}
