# Sentinel cannot tell slow from dead. A stall below down-after-milliseconds passes unnoticed. A
# longer one costs the master its role, and when it wakes it takes writes for some 10 s more.
name: slow-master
description: A master that stalls for 3 s keeps its role; one that stalls for 9 s loses it.
duration: 55s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, pause: m1, for: 3s}
  - {at: 15s, pause: m1, for: 9s}

expect:
  failovers: 1
  master: [r1, r2]
  events:
    - {event: +sdown, before: 20s, never: true}
    - {event: +convert-to-slave, subject: m1}
