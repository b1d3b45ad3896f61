name: drawn-27
seed: 27
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 5000}
steps:
  - {at: 2.756s, power-off: s1}
