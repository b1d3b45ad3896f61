# A sentinel has one link to each peer, which all groups share. s3 stops watching one group, and s1 and
# s2 go on listing it there. When s3 comes back at a new address they have just been reset, so they take
# it for a new peer, and leave the old address in the other group. The group that a sentinel visits first
# dials the link, and that order is a matter of chance. If it is the other group, s3 is down for good.
#
# Way out: SENTINEL RESET for the other group.
name: trap-shared-link
description: Another group keeps a peer's old address, and the link that both groups share is dialled there.
seed: 2
duration: 60s

groups: {mymaster: {}, other: {}}
sentinel: {down-after-milliseconds: 5000}

steps:
  - {at: 1s, command: SENTINEL REMOVE other, node: s3}
  - {at: 2s, stop: s3}
  - {at: 5s, command: SENTINEL RESET mymaster, node: [s1, s2]}
  - {at: 10s, restart: s3, address: new}

expect:
  events:
    - {event: +sdown, subject: s3, after: 12s}
    - {event: -sdown, node: s2, subject: s3, never: true}
