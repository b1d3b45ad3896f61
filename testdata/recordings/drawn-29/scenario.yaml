name: drawn-29
seed: 29
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
redis: {min-replicas-max-lag: 2, min-replicas-to-write: 1}
steps:
  - {at: 2.649s, network: {jitter: 50ms}}
