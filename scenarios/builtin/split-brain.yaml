# Nothing fences an old master. Cut off with one client, m1 acknowledges writes while the others
# promote a replica, and for some 10 s after the heal, until a sentinel demotes it. Its full sync
# then discards them all. split-brain-fenced limits the loss.
name: split-brain
description: The old master keeps taking writes behind a partition.
duration: 60s

cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
nodes:
  c1: {kind: pinned}

steps:
  - {at: 5s, partition: [[m1, c1], [r1, r2, s1, s2, s3, c2]]}
  - {at: 25s, heal: all}

expect:
  failovers: 1
  master: [r1, r2]
  two-masters: {min: 20s}
  lost-writes: {min: 250}
