name: paused-master-replicas-time-out
description: The master sleeps for longer than repl-timeout, with no failover.
duration: 45s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 20000}
redis: {repl-timeout: 4, repl-ping-replica-period: 1, min-replicas-to-write: 2, replica-serve-stale-data: no}
nodes: {c2: {wait-replicas: 2, wait-timeout: 500ms}}
steps:
  - {at: 2s, pause: m1, for: 15s}
  - {at: 25s, pause: [m1, r1], for: 8s}
