name: drawn-18
seed: 18
duration: 30s
cluster: {replicas: 3, sentinels: 5, clients: 1}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 10000}
redis: {min-replicas-max-lag: 2, min-replicas-to-write: 1}
steps:
  - {at: 1.898s, command: SENTINEL FAILOVER mymaster, node: s2}
  - {at: 4.884s, partition: [[r1, m1, s3, s4], [r2, r3, s1, s2, s5, c1]]}
