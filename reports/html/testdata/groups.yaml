name: groups
description: A hundred groups on five sentinels. Three of their masters crash at once.
duration: 2m

cluster: {sentinels: 5}
groups:
  shard: {count: 100, replicas: 2, clients: 1}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 10s, crash: [shard7-m1, shard42-m1, shard99-m1]}
  - {at: 40s, command: SENTINEL CKQUORUM shard42, node: s1}
