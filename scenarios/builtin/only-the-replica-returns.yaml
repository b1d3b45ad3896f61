# Reported at https://github.com/redis/redis/issues/6751
#
# Both data nodes stop, and only the replica comes back. Up to Redis 6.2.1 a replica that had not
# reached its master since starting could not be promoted; later versions promote it themselves, so
# here a priority of 0 takes the place of that rule. The operator promotes r1 by hand, points c2 at it,
# and does not tell the sentinels. When m1 returns they make r1 its replica, and c2's writes are lost.
#
# Fix: Redis 6.2.2 or later (--set nodes.r1.replica-priority=100), or after promoting by hand,
# SENTINEL REMOVE and SENTINEL MONITOR with r1's address on each sentinel.
name: only-the-replica-returns
description: A replica promoted by hand is demoted again when the old master returns.
duration: 130s

cluster: {replicas: 1, sentinels: 3, clients: 2}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
redis: {appendonly: yes}
nodes:
  r1: {replica-priority: 0}
  c2: {pinned-to: r1}

steps:
  - {at: 5s, stop: [m1, r1]}
  - {at: 20s, restart: r1}
  - {at: 30s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 60s, command: REPLICAOF NO ONE, node: r1}
  - {at: 90s, restart: m1}

expect:
  failovers: 0
  master: m1
  clients:
    c2: {lost-writes: {min: 300}}
  events:
    - {event: +convert-to-slave, subject: r1, after: 90s}
  replies:
    - {command: SENTINEL FAILOVER, contains: NOGOODSLAVE}
