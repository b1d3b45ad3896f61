name: planned-failover-coordinated-lagging
description: A coordinated failover waits for replicas that lag for longer than down-after-milliseconds.
duration: 30s
cluster: {clients: 3}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}
nodes: {c2: {kind: go-redis}, c3: {kind: pinned, timeout: 60s}}
steps:
  - {at: 1s, partition: [[m1], [r1, r2]]}
  - {at: 3s, command: SENTINEL FAILOVER mymaster COORDINATED, node: s1}
  - {at: 12s, heal: all}
