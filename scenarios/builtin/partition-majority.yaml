# Five sentinels split 3 + 2, with the master on the larger side. The two reach the quorum of 2, so
# they mark the master objectively down and start an election. But a leader needs a majority of
# all five, and nothing is promoted.
name: partition-majority
description: Two of five sentinels lose the master; they agree that it is down, but cannot act.
duration: 50s

cluster: {replicas: 2, sentinels: 5, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, partition: [[m1, r1, s1, s2, s3, c1], [r2, s4, s5]]}
  - {at: 35s, heal: all}

expect:
  failovers: 0
  master: m1
  lost-writes: 0
  events:
    - +odown
    - -failover-abort-not-elected
