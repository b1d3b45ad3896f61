name: drawn-05
seed: 5
duration: 45s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel:
  down-after-milliseconds: 3000
  failover-timeout: 10000
  parallel-syncs: 2
nodes:
  c2: {kind: pinned}
steps:
  - {at: 2.129s, cut: [m1, r1]}
  - {at: 11.238s, cut: [r2, s2]}
  - {at: 15.772s, cut: [r2, s1]}
  - {at: 25.821s, power-off: m1}
