name: drawn-39
seed: 39
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 5000}
steps:
  - {at: 1.846s, fail-disk: m1, for: 3.087s}
  - {at: 5.559s, fail-disk: s2, for: 2.943s}
