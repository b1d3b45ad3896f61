# Five sentinels split 2 + 3, with the master on the smaller side. The three are a majority and
# promote a replica. The two still see m1 and keep sending c1 to it, so all that c1 writes is lost
# when the partition heals and m1 is demoted.
name: partition-minority
description: The master is cut off with two of five sentinels; the other three fail over.
duration: 70s

cluster: {replicas: 2, sentinels: 5, clients: 2}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, partition: [[m1, s1, s2, c1], [r1, r2, s3, s4, s5, c2]]}
  - {at: 25s, heal: all}

expect:
  failovers: 1
  master: [r1, r2]
  clients:
    c1: {lost-writes: {min: 150}}
