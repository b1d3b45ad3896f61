# A vote for another sentinel delays one's own attempt for twice failover-timeout. s1 and s2 come
# back with empty disks while the master is gone, so they learn of no replica, nor of each other.
# Each starts elections on its own schedule, wins, and finds nothing to promote. s3 knows the replicas, but is
# asked for a vote before each of its waits is over. Only if the two schedules drift together, which
# can take hours, does it get a turn.
#
# Way out: SENTINEL FAILOVER on s3.
name: trap-starved
description: The one sentinel that could fail over keeps voting for two that cannot.
duration: 120s

sentinel: {down-after-milliseconds: 1000, failover-timeout: 10000}
nodes:
  s3: {quorum: 3}   # so that it is not the first candidate

steps:
  - {at: 1s, crash: [s1, s2]}
  - {at: 1s, restart: m1, address: new}
  - {at: 5s, restart: s1, disk: wiped}
  - {at: 15s, restart: s2, disk: wiped}

expect:
  failovers: 0
  events:
    - {event: +odown, node: s3}
    - {event: +try-failover, node: s3, never: true}
    - {event: -failover-abort-no-good-slave, after: 100s}
