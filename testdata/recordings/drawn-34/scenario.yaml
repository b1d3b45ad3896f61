name: drawn-34
seed: 34
duration: 42s
cluster: {replicas: 3, sentinels: 5, clients: 2}
sentinel:
  down-after-milliseconds: 2000
  failover-timeout: 10000
  parallel-syncs: 2
steps:
  - {at: 2.287s, fail-disk: m1, for: 5.729s}
  - {at: 7.266s, join: r1}
  - {at: 7.304s, fail-disk: r3, for: 3.131s}
  - {at: 15.244s, leave: r2}
  - {at: 22.362s, command: SENTINEL FAILOVER mymaster, node: s3}
