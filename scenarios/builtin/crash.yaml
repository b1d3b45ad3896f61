# The plain case. The master's process dies but its host lives, so every connection is reset at
# once. Even so nothing happens for down-after-milliseconds: that wait is most of the outage.
name: crash
description: The master is killed, and a replica takes over.
duration: 30s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, crash: m1}

expect:
  failovers: 1
  master: [r1, r2]
  write-outage: {min: 5s, max: 8s}
