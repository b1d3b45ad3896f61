name: drawn-21
seed: 21
duration: 30s
cluster: {replicas: 3, sentinels: 5, clients: 2}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 5000}
steps:
  - {at: 2.241s, cut-one-way: [s5, m1]}
  - {at: 6.158s, command: SENTINEL FAILOVER mymaster, node: s3}
