# Reported at https://aphyr.com/posts/283-jepsen-redis
#
# Five hosts each run a data node, a sentinel and a client. The master's host and one other are cut
# off. The larger side promotes a replica, while m1 goes on acknowledging writes that are all
# discarded after the heal.
#
# Fix: --set redis.min-replicas-to-write=2 bounds the loss to about min-replicas-max-lag, 10 s.
# A value of 1 does nothing here, since m1 keeps r1.
name: minority-master
description: A master on the smaller side of a partition acknowledges writes that are later lost.
duration: 100s

cluster: {replicas: 4, sentinels: 5, clients: 5}
hosts:
  n1: [m1, s1, c1]
  n2: [r1, s2, c2]
  n3: [r2, s3, c3]
  n4: [r3, s4, c4]
  n5: [r4, s5, c5]
sentinel: {quorum: 3, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, partition: [[n1, n2], [n3, n4, n5]]}
  - {at: 45s, heal: all}

expect:
  master: [r2, r3, r4]
  clients:
    c1: {lost-writes: {min: 390}}
