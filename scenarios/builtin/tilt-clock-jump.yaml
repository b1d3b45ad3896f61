# Sentinel measures time by the wall clock. A step back, or one of over 2 s forward, puts it in TILT
# for 30 s. With two of three in TILT, the quorum is out of reach until then.
name: tilt-clock-jump
description: Stepping the clocks of two sentinels puts them in TILT and delays a failover.
duration: 55s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 3s, clock-jump: s1, by: -10s}
  - {at: 3s, clock-jump: s2, by: 10s}
  - {at: 10s, crash: m1}

expect:
  failovers: 1
  events:
    - {event: +tilt, count: 2}
    - {event: +odown, before: 33s, never: true}
