name: drawn-13
seed: 13
duration: 33s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel:
  down-after-milliseconds: 1000
  failover-timeout: 5000
  parallel-syncs: 2
nodes:
  c2: {kind: pinned}
steps:
  - {at: 1.433s, pause: m1, for: 2.15s}
  - {at: 1.728s, pause: s1, for: 1.197s}
  - {at: 4.96s, busy: r2, for: 6.878s}
  - {at: 6.376s, busy: m1, for: 909ms}
  - {at: 10.148s, pause: s3, for: 375ms}
  - {at: 13.041s, crash: m1}
