# Reported at https://github.com/bitnami/charts/issues/12598
#
# In version 17.1 of Bitnami's chart, the preStop hook of the master's pod asks for a failover and
# waits for it. Nobody tells the master, so it acknowledges writes until it is stopped, and they
# reach no other node. Later versions pause the writes first.
#
# Fix: --set workloads.redis-node.redis.preStop=pause-and-failover --set workloads.redis-node.sentinel.preStop=wait
name: prestop-loses-writes
description: A preStop hook fails over while the master still takes writes.
duration: 60s
version: redis-7

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 60000, failover-timeout: 18000}
redis: {appendonly: yes}
dns: {}
workloads:
  redis-node:
    chart: bitnami-redis
    redis: {preStop: wait}
    sentinel: {preStop: failover}

steps:
  - {at: 10s, delete-pod: redis-node-0}

expect:
  failovers: 1
  lost-writes: {min: 1}
