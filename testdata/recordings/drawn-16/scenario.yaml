name: drawn-16
seed: 16
duration: 41s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
nodes:
  c2: {kind: pinned}
steps:
  - {at: 2.65s, crash: m1}
  - {at: 8.741s, stop: r1}
  - {at: 16.517s, partition: [[r1, r2, s3], [m1, s1, s2, c1, c2]]}
  - {at: 21.577s, clock-jump: r2, by: -2.363s}
  - {at: 21.963s, stop: s3}
