# Reported at https://github.com/redis/redis/issues/6062
#
# SENTINEL FAILOVER promotes a replica and leaves the old master alone for some 10 s. A client that
# holds its connection keeps writing there, sees no error, and loses every one of those writes.
#
# CLIENT PAUSE does not cure it: when the pause ends, the old master takes writes again.
#
# Fix: the steps of planned-failover, or Valkey's coordinated failover
# (https://github.com/valkey-io/valkey/pull/1292):
#   --set version=valkey --set 'steps.0.command=SENTINEL FAILOVER mymaster COORDINATED'
name: manual-failover-loses-writes
description: A planned failover of a healthy master loses about 10 s of acknowledged writes.
duration: 45s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, command: SENTINEL FAILOVER mymaster, node: s1}

expect:
  failovers: 1
  lost-writes: {min: 80}
  events:
    - {event: +convert-to-slave, subject: m1}
