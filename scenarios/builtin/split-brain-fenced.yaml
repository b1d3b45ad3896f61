# The partition of split-brain, with min-replicas-to-write. Once its replicas have been silent for
# min-replicas-max-lag seconds, m1 refuses writes. What it took until then is still lost: the
# setting bounds the loss, and never removes it.
name: split-brain-fenced
description: With min-replicas-to-write, a cut-off master stops taking writes after about 10 s.
duration: 60s

cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
redis: {min-replicas-to-write: 1, min-replicas-max-lag: 10}
nodes:
  c1: {kind: pinned}

steps:
  - {at: 5s, partition: [[m1, c1], [r1, r2, s1, s2, s3, c2]]}
  - {at: 25s, heal: all}

expect:
  failovers: 1
  master: [r1, r2]
  clients:
    c1: {lost-writes: {min: 85, max: 125}}
