name: drawn-02
seed: 2
duration: 30s
cluster: {replicas: 2, sentinels: 5, clients: 2}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
steps:
  - {at: 1.34s, crash: m1}
  - {at: 2.425s, cut: [s5, s4]}
  - {at: 5.741s, crash: s3}
  - {at: 6.91s, crash: r2}
