# Among replicas of equal priority, the leader takes the one with the highest replication offset.
# r1 loses its link 3 s before the crash, so r2 has more of the stream and is promoted.
name: select-by-offset
description: At equal priority, the replica that has received the most is promoted.
duration: 30s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 2s, cut: [m1, r1]}
  - {at: 5s, crash: m1}

expect:
  master: r2
  lost-writes: {max: 1}
