name: data-node-failover-times-out
description: FAILOVER holds writes back while its target is paused, and then gives up.
duration: 12s
cluster: {replicas: 1, clients: 1}
sentinel: {down-after-milliseconds: 8000}
steps:
  - {at: 1s, pause: r1, for: 6s}
  - {at: 2s, command: FAILOVER TIMEOUT 3000, node: m1}
