name: libraries-frozen-sentinel
description: Every client library, with its defaults, when the first sentinel is frozen and the master is killed.
duration: 90s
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
  - {at: 2s, pause: s1, for: 2m}
  - {at: 3s, crash: m1}
