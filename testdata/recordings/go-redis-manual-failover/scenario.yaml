name: go-redis-manual-failover
description: A go-redis client hears of a manual failover through its subscription.
duration: 25s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {kind: go-redis}
steps:
  - {at: 2s, command: SENTINEL FAILOVER mymaster, node: s1}
