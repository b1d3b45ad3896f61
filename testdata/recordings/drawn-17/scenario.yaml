name: drawn-17
seed: 17
duration: 32s
cluster: {replicas: 2, sentinels: 5, clients: 1}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 5000}
steps:
  - {at: 2.972s, partition: [[s5], [m1, r1, r2, s1, s2, s3, s4, c1]]}
  - {at: 5.809s, stop: s4}
  - {at: 6.568s, stop: s5}
  - {at: 6.667s, command: SENTINEL FAILOVER mymaster, node: s2}
  - {at: 8.346s, stop: m1}
  - {at: 12.319s, stop: m1}
