# A sentinel adopts only a configuration with a higher epoch. Behind a partition, an operator forces
# a failover on s1, which needs no votes, while the majority elects a leader in the same epoch. Both
# sides now hold config epoch 1, with different masters. The majority demotes r1, and s1 goes on
# sending clients there: no other sentinel marks r1 down, so it never fails over.
#
# No operator is needed if a leader hears of a newer configuration between its promotion and its
# switch: it takes the new epoch and keeps its own choice of master.
#
# Way out: SENTINEL FAILOVER on a sentinel of the majority, which makes a higher epoch.
name: trap-epoch-tie
description: Two failovers share a config epoch, and one sentinel names a replica for ever.
duration: 120s

sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}
nodes:
  s3: {down-after-milliseconds: 1500}   # so that s2 and s3 do not split the vote

steps:
  - {at: 1s, partition: [[s1, r1], [s2, s3, r2]]}
  - {at: 4s, crash: m1}
  - {at: 4s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 12s, crash: s1}
  - {at: 12s, heal: all}
  - {at: 12s, restart: m1}
  - {at: 45s, restart: s1}
  - {at: 119s, command: SENTINEL GET-MASTER-ADDR-BY-NAME mymaster, node: all-sentinels}

expect:
  failovers: 2
  events:
    - {event: +sdown, node: s1, subject: r1, after: 45s}
    - {event: +switch-master, after: 45s, never: true}
