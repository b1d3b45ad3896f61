# After a failed save, Redis answers MISCONF to writes and to PING until a save works. Here the disk of
# r1 is full just when it is told to stop, so it stays up. The disk recovers, but nothing is written, so
# no save point comes due. The sentinels keep r1 marked down, and would not promote it.
#
# Way out: BGSAVE on that node, or restart it.
name: trap-failed-save
description: A replica could not save once, and refuses PING for ever after.
duration: 120s

sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}
redis: {save: 3600 1}

steps:
  - {at: 1s, fail-disk: r1, for: 5s}
  - {at: 2s, stop: r1}

expect:
  events:
    - {event: +sdown, subject: r1}
    - {event: -sdown, subject: r1, never: true}
