name: drawn-32
seed: 32
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 5000}
nodes:
  c2: {kind: pinned}
  r2: {replica-priority: 0}
steps:
  - {at: 1.538s, crash: m1}
  - {at: 1.823s, fail-disk: s3, for: 168ms}
