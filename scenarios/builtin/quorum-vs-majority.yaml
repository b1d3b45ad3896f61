# The quorum decides when the master is down. Leading a failover also takes a majority of all
# sentinels, dead ones included. Two of five meet a quorum of 2 and still lose the election; once a
# third is back, the next attempt succeeds.
name: quorum-vs-majority
description: Two of five sentinels meet the quorum, but the failover waits for a majority.
duration: 60s

cluster: {replicas: 2, sentinels: 5, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 2s, crash: [s3, s4, s5]}
  - {at: 5s, crash: m1}
  - {at: 20s, command: SENTINEL CKQUORUM mymaster, node: s1}
  - {at: 30s, restart: s3}

expect:
  failovers: 1
  events:
    - {event: +odown, before: 30s}
    - {event: +elected-leader, before: 30s, never: true}
  replies:
    - {command: SENTINEL CKQUORUM, contains: NOQUORUM}
