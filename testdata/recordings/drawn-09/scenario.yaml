name: drawn-09
seed: 9
duration: 45s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 5000}
nodes:
  c2: {kind: pinned}
steps:
  - {at: 2.28s, pause: m1, for: 9.643s}
  - {at: 4.412s, cut-one-way: [r2, s3]}
  - {at: 7.37s, power-off: r2}
  - {at: 14.79s, cut-one-way: [r2, s3]}
  - {at: 25.316s, crash: r2}
