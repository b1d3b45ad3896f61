# A sentinel dials a node at most once a second, and that wait carries over to the new master at a
# switch. Its count towards down-after starts at once. Every order to change role also closes the other
# sentinels' connections to that node. So with a down-after well below 1 s, a sentinel marks the new
# master down before it has asked it anything. With a quorum of 1 that starts the next failover.
#
# Way out: SENTINEL SET down-after-milliseconds above 1000, on every sentinel.
name: trap-false-alarm
description: With a very short down-after, each failover sets off the next.
seed: 1   # on some seeds it ends by luck after a few rounds
duration: 120s

cluster: {sentinels: 5}
sentinel: {quorum: 1, down-after-milliseconds: 100, failover-timeout: 3000}

steps:
  - {at: 1s, crash: m1}
  - {at: 3s, restart: m1}

expect:
  failovers: {min: 20}
  events:
    - {event: +promoted-slave, after: 100s}
