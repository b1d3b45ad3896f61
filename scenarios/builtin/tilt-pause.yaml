# A sentinel that finds more than 2 s between two of its timer ticks stops trusting its own sense of
# time. For 30 s it marks nobody down. Here two of three stall for 3 s, as under a VM migration,
# and a crash soon afterwards has to wait for the end of their TILT.
name: tilt-pause
description: A 3 s stall of two sentinels delays a failover by half a minute.
duration: 55s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 3s, pause: [s1, s2], for: 3s}
  - {at: 8s, crash: m1}

expect:
  failovers: 1
  events:
    - {event: +tilt, count: 2}
    - {event: +odown, before: 36s, never: true}
