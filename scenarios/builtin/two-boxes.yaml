# Reported at https://github.com/redis/redis/issues/2284
#
# Two machines, each with a data node and a sentinel. When the master's machine dies, s2 starts an
# election again and again, and never gets the second vote that a majority of two needs.
#
# Fix: a third sentinel on a third host: --set cluster.sentinels=3 --set sentinel.quorum=2
name: two-boxes
description: Two hosts cannot survive the loss of the master's, whatever the quorum.
duration: 110s

cluster: {replicas: 1, sentinels: 2, clients: 1}
hosts:
  box1: [m1, s1]
  box2: [r1, s2]
sentinel: {quorum: 1, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, power-off: box1}

expect:
  failovers: 0
  events:
    - {event: -failover-abort-not-elected, node: s2, count: 3}
