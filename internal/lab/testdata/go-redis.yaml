duration: 15s
cluster: {clients: 1}
sentinel: {quorum: 4, down-after-milliseconds: 2000, failover-timeout: 10000}
client: {kind: go-redis}
nodes:
  s1: {quorum: 2} # the only candidate, so that no vote is split
  r2: {replica-priority: 10}
steps:
  - {at: 1s, crash: m1}
expect:
  master: r2
  write-outage: {max: 8s}
