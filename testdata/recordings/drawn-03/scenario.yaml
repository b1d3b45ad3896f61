name: drawn-03
seed: 3
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel:
  down-after-milliseconds: 1000
  failover-timeout: 5000
  parallel-syncs: 2
redis: {min-replicas-max-lag: 2, min-replicas-to-write: 1}
steps:
  - {at: 2.183s, busy: r2, for: 1.483s}
  - {at: 3.718s, cut: [s1, r1]}
  - {at: 6.081s, power-off: r2}
  - {at: 6.957s, power-off: m1}
  - {at: 7.92s, busy: m1, for: 6.984s}
