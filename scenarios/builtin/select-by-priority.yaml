# The leader ranks replicas by priority first: the lowest number wins, and 0 means never. Priority
# comes before data, so r3 is promoted although it missed the last 2 s of writes, which r2 has.
name: select-by-priority
description: The replica with the lowest priority number is promoted, even if it is behind.
duration: 30s

cluster: {replicas: 3, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
nodes:
  r1: {replica-priority: 0}
  r3: {replica-priority: 10}

steps:
  - {at: 3s, cut: [m1, r3]}
  - {at: 5s, crash: m1}

expect:
  master: r3
  lost-writes: {min: 15, max: 25}
