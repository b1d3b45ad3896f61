# The master restarts as a replica of its own replica, so every link is down. Sentinel takes
# down-after plus 20 s to mark a master down for its role, but promotes no replica that had by then
# been without a master for 10 times down-after. With a down-after of 2 s or less, that is all of them.
#
# Way out: REPLICAOF NO ONE on the node that the sentinels name.
name: trap-no-replica
description: By the time the master counts as down, every replica is too stale to promote.
duration: 120s

sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}

steps:
  - {at: 1s, restart: m1, set: {replicaof: r1}}

expect:
  failovers: 0
  no-master: {min: 118s}
  events:
    - {event: -failover-abort-no-good-slave, after: 100s}
