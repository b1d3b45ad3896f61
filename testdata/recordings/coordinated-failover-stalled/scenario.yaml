name: coordinated-failover-stalled
description: Valkey's master is told to hand over to a replica that it cannot reach.
version: valkey
duration: 45s
cluster: {replicas: 1, clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
steps:
  - {at: 1s, cut: [m1, r1]}
  - {at: 2s, command: SENTINEL FAILOVER mymaster COORDINATED, node: s1}
