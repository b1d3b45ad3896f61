name: demoted-master-bad-disk
description: The old master's disk fails, so it cannot sync with its successor.
duration: 45s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {repl-diskless-sync: no, min-replicas-to-write: 1}
steps:
  - {at: 1s, fail-disk: m1, for: 30s}
  - {at: 2s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 20s, crash: current-master}
