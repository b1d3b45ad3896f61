name: drawn-08
seed: 8
duration: 30s
cluster: {replicas: 3, sentinels: 3, clients: 1}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
steps:
  - {at: 1.853s, command: SENTINEL FAILOVER mymaster, node: s3}
