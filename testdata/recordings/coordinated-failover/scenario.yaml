name: coordinated-failover
description: Valkey's master hands over to a replica.
version: valkey
duration: 25s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
steps:
  - {at: 2s, command: SENTINEL FAILOVER mymaster COORDINATED, node: s1}
