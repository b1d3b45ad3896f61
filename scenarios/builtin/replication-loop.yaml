# Reported at https://github.com/redis/redis/issues/3837
#
# r2 has been promoted, but its config file still makes it a replica of m1. Two of three hosts then
# go down, and r2 comes back from that file: r2 follows m1, m1 follows r2, and nobody takes writes.
# After down-after plus 20 s the sentinels mark r2 down for claiming to be a replica. m1 has been
# without a master for too long to be promoted. Up to Redis 6.2.1 the restarted r1 could not be
# promoted either, and the loop lasted for ever; now r1 ends it.
#
# Fix: let r2 restart from a file that records its promotion: --set steps.4.config=rewritten
name: replication-loop
description: A promoted master restarts from its old config file, and follows its own replica.
duration: 240s

cluster: {replicas: 2, sentinels: 3, clients: 1}
hosts:
  h1: [m1, s1]
  h2: [r1, s2]
  h3: [r2, s3]
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
redis: {appendonly: yes}
nodes:
  r2: {replica-priority: 10}

steps:
  - {at: 1s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 30s, power-off: h2}
  - {at: 35s, power-off: h3}
  - {at: 160s, restart: [r1, s2, s3]}
  - {at: 160s, restart: r2, config: original}
  - {at: 175s, command: INFO replication, node: [m1, r2]}

expect:
  master: r1
  events:
    - {event: +odown, subject: r2, after: 180s}
  replies:
    - {command: INFO, contains: "role:slave"}
