name: libraries-far
description: Each library is 40 ms from the servers, so its longest wait counts the round trips that it takes to connect.
duration: 12s
cluster: {replicas: 1, sentinels: 1, clients: [go-redis, valkey-go, jedis, lettuce, lettuce-master-replica, redis-py, ioredis, node-redis]}
zones:
  app: [go-redis, valkey-go, jedis, lettuce, lettuce-master-replica, redis-py, ioredis, node-redis]
  db: [m1, r1, s1]
network: {cross-zone: {latency: 40ms}}
nodes:
  go-redis: {kind: go-redis}
  valkey-go: {kind: valkey-go}
  jedis: {kind: jedis}
  lettuce: {kind: lettuce}
  lettuce-master-replica: {kind: lettuce-master-replica}
  redis-py: {kind: redis-py}
  ioredis: {kind: ioredis}
  node-redis: {kind: node-redis}
steps:
  - {at: 4s, every: 3s, command: CLIENT KILL TYPE normal, node: m1}
