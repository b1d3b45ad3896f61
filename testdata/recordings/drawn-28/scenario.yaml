name: drawn-28
seed: 28
duration: 32s
cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel:
  down-after-milliseconds: 3000
  failover-timeout: 5000
  parallel-syncs: 2
steps:
  - {at: 1.391s, command: SENTINEL FAILOVER mymaster, node: s3}
  - {at: 2.407s, restart: m1}
  - {at: 2.89s, pause: r1, for: 1.067s}
  - {at: 12.539s, pause: s1, for: 16.097s}
