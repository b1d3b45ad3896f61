duration: 32s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
nodes:
  c1: {kind: pinned}
steps:
  - {at: 1s, partition: [[m1, c1], [others]]}
  - {at: 8s, heal: all}
