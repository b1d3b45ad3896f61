# A quorum of 1 lets the surviving sentinel mark the master down. It does not let it lead: that takes
# a majority of all the sentinels that it knows, and the majority of two is two.
name: two-sentinels
description: With two sentinels, losing one along with the master leaves nobody who can be elected.
duration: 40s

cluster: {replicas: 1, sentinels: 2, clients: 1}
sentinel: {quorum: 1, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, crash: [m1, s1]}

expect:
  failovers: 0
  events:
    - {event: +odown, node: s2}
    - {event: -failover-abort-not-elected, node: s2}
