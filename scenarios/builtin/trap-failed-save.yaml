# After a failed background save, Redis answers MISCONF to writes and to PING until a save works. Here the
# disk of m1 is full just when it saves a snapshot for r1. The disk recovers, but nothing is written, so
# no save point comes due. The sentinels replace m1, keep it marked down, and would never promote it.
#
# Way out: BGSAVE on that node, or restart it.
name: trap-failed-save
description: A node could not save once, and refuses PING for ever after.
duration: 120s

sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}
redis: {save: 3600 1, repl-diskless-sync: no}

steps:
  - {at: 1s, fail-disk: m1, for: 5s}
  - {at: 2s, restart: r1, disk: wiped}

expect:
  events:
    - {event: +sdown, subject: m1}
    - {event: -sdown, subject: m1, never: true}
