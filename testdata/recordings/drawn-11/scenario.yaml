name: drawn-11
seed: 11
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 5000}
nodes:
  c2: {kind: pinned}
steps:
  - {at: 2.977s, stop: m1}
  - {at: 5.606s, restart: m1}
  - {at: 5.886s, cut-one-way: [r2, s1]}
