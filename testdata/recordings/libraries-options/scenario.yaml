name: libraries-options
description: The options that the audit advises, with passwords and WAIT, when the master and the first sentinel are frozen.
duration: 45s
cluster: {clients: [go-redis, valkey-go, jedis, lettuce, lettuce-master-replica, redisson, redis-py, ioredis, ioredis-command-timeout, node-redis, haproxy]}
redis: {requirepass: data, masterauth: data}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 10000, auth-pass: data, requirepass: watch}
client: {timeout: 1s, connect-timeout: 1s}
nodes:
  go-redis: {kind: go-redis, pool-size: 4, wait-replicas: 1, wait-timeout: 500ms}
  valkey-go: {kind: valkey-go, wait-replicas: 1, wait-timeout: 500ms}
  jedis: {kind: jedis, wait-replicas: 1, wait-timeout: 500ms}
  lettuce: {kind: lettuce, max-backoff: 500ms, wait-replicas: 1, wait-timeout: 500ms}
  lettuce-master-replica: {kind: lettuce-master-replica}
  redisson: {kind: redisson, ask-every: 200ms, backoff: 200ms, max-backoff: 200ms, retries: 40, wait-replicas: 1, wait-timeout: 500ms}
  redis-py: {kind: redis-py, sentinel-retries: 0, wait-replicas: 1, wait-timeout: 500ms}
  ioredis: {kind: ioredis, close-on-timeout: yes, sentinel-timeout: 1s, max-backoff: 500ms, on-readonly: reconnect, wait-replicas: 1, wait-timeout: 500ms}
  ioredis-command-timeout: {kind: ioredis, close-on-timeout: yes}
  node-redis: {kind: node-redis, sentinel-timeout: 1s, wait-replicas: 1, wait-timeout: 500ms}
  haproxy: {kind: haproxy, check-every: 500ms, rise: 1, shutdown-sessions: yes}
steps:
  - {at: 2s, pause: s1, for: 2m}
  - {at: 3s, pause: m1, for: 25s}
