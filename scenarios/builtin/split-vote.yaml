# Reported at https://github.com/redis/redis/issues/4334
#
# Seventeen sentinels in nine data centres. Several reach ODOWN before the first request for votes
# reaches them, each votes for itself, and none gets nine. With the default failover-timeout the
# next round comes six minutes later. Only some seeds split; this one does.
# vote-split shows the same with only three sentinels.
#
# Fix: fewer and closer sentinels make it rare (--set network.cross-zone.latency=1ms), and a shorter
# failover-timeout makes it cheap (--set sentinel.failover-timeout=20000).
name: split-vote
description: The reported incident. 17 distant sentinels split the vote, and retry six minutes later.
seed: 3
duration: 400s

cluster: {replicas: 2, sentinels: 17, clients: 1}
zones:
  dc1: [m1, s1, s2, c1]
  dc2: [r1, s3, s4]
  dc3: [r2, s5, s6]
  dc4: [s7, s8]
  dc5: [s9, s10]
  dc6: [s11, s12]
  dc7: [s13, s14]
  dc8: [s15, s16]
  dc9: [s17]
sentinel: {quorum: 9, down-after-milliseconds: 5000, failover-timeout: 180000}
network:
  cross-zone: {latency: 40ms}

steps:
  - {at: 5s, crash: m1}

expect:
  failovers: 1
  events:
    - {event: -failover-abort-not-elected, before: 30s, count: {min: 2}}
    - {event: +elected-leader, before: 6m, never: true}
