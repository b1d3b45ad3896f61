# A host that loses power resets nothing, so nobody is told. Each sentinel starts counting only
# with its next PING, up to a second later, and the client learns by timing out. Compare with crash.
name: power-off
description: The master's host goes silent, with no reset and no refusal.
duration: 30s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, power-off: m1}

expect:
  failovers: 1
  master: [r1, r2]
  write-outage: {min: 5s, max: 10s}
