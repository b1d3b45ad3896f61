# r1 restarts with the master's address as its replica-announce-ip, as when both are given the address
# of one load balancer. The sentinels find that address in the master's INFO, and list it as a replica.
# This "replica" says that it is a master, so they tell it to follow m1, which is itself. They then fail
# over to the same entry, and it all starts again.
#
# Way out: correct replica-announce-ip, then SENTINEL RESET on every sentinel and REPLICAOF NO ONE on m1.
name: trap-own-replica
description: A replica announces the master's address, and the master is told to follow itself.
duration: 120s

cluster: {replicas: 1}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}
nodes:
  r1: {replica-priority: 0}   # a failover to r1 would end it

steps:
  - {at: 1s, restart: r1, set: {replica-announce-ip: m1}}

expect:
  events:
    - {event: +slave, subject: m1}
    - {event: +convert-to-slave, subject: m1}
