# s2 and s3 start from copies of one config file, myid line included. Each takes the other's hellos for
# its own. s1 keeps one entry for that id, and moves it with every hello from either. So nobody counts
# three sentinels, and the quorum of 3 is never met.
#
# The entry is new each time, and a new entry is sent no hello for 2 s. So a twin that knows no replica
# also never hears of a failover that the others make.
#
# Way out: remove the myid line from one of the two config files, and restart that sentinel.
name: trap-shared-id
description: Two sentinels have one id, so they count as one and the quorum is never met.
duration: 120s

sentinel: {quorum: 3, down-after-milliseconds: 1000, failover-timeout: 3000}
nodes:
  s2: {myid: copied}
  s3: {myid: copied}

steps:
  - {at: 1s, leave: m1}

expect:
  failovers: 0
  events:
    - {event: +sentinel-address-switch, node: s1, after: 100s}
