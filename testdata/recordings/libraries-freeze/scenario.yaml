name: libraries-freeze
description: Every client library, with its defaults, when the master is frozen for 25 s.
duration: 45s
cluster: {clients: [go-redis, valkey-go, jedis, lettuce, lettuce-master-replica, redisson, redis-py, ioredis, ioredis-detector, node-redis, haproxy, haproxy-votes]}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 10000}
nodes:
  go-redis: {kind: go-redis}
  valkey-go: {kind: valkey-go}
  jedis: {kind: jedis}
  lettuce: {kind: lettuce}
  lettuce-master-replica: {kind: lettuce-master-replica}
  redisson: {kind: redisson}
  redis-py: {kind: redis-py}
  ioredis: {kind: ioredis}
  ioredis-detector: {kind: ioredis, subscribe: all}
  node-redis: {kind: node-redis}
  haproxy: {kind: haproxy}
  haproxy-votes: {kind: haproxy, check-every: 1s, check-timeout: 2s, rise: 1, fall: 1, connect-timeout: 4s, sentinel-votes: 2}
steps:
  - {at: 3s, pause: m1, for: 25s}
