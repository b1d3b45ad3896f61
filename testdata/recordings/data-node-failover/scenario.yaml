name: data-node-failover
description: FAILOVER on the master swaps it with a replica, behind the sentinels' backs.
duration: 45s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
steps:
  - {at: 2s, command: FAILOVER, node: m1}
