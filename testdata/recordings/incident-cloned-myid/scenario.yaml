# Reported at https://github.com/redis/redis/issues/5742
# and, for two of three, https://github.com/redis/redis/issues/4652
#
# Every sentinel starts from a copy of one rewritten config file, myid line included. Each takes the
# others' hellos for its own, so each believes that it is alone and never reaches the quorum.
#
# Fix: delete the line, so that each draws an id: --set sentinel.myid=null
name: cloned-myid
description: Sentinels that share an id never find each other, and never fail over.
duration: 60s
start: cold

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000, myid: copied}

steps:
  - {at: 30s, crash: m1}

expect:
  failovers: 0
  events:
    - {event: +sentinel, never: true}
    - {event: +sdown, subject: m1, count: 3}
    - {event: +odown, never: true}
