# SENTINEL FAILOVER needs no agreement and no election: the sentinel that receives it promotes a
# replica at once. It tells the old master nothing, so there are two masters until the usual repair
# demotes it. manual-failover-loses-writes shows what that costs.
name: manual-failover
description: An operator forces a failover while all is well.
duration: 35s

cluster: {replicas: 2, sentinels: 3}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, command: SENTINEL FAILOVER mymaster, node: s1}

expect:
  failovers: 1
  master: [r1, r2]
  two-masters: {min: 8s}
  events:
    - {event: +elected-leader, node: s1}
    - {event: +odown, never: true}
