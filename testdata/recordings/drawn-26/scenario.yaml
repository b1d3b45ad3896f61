name: drawn-26
seed: 26
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 10000}
steps:
  - {at: 2.265s, crash: m1}
  - {at: 5.982s, crash: s1}
  - {at: 6.398s, crash: s3}
  - {at: 7.142s, crash: s3}
  - {at: 9.896s, crash: s1}
