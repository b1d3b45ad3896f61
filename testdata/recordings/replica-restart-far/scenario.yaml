name: replica-restart-far
description: On a slow network, each round trip of a full or partial sync shows in the refused writes.
duration: 25s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
network: {latency: 40ms, jitter: 5ms}
redis: {min-replicas-to-write: 2, repl-diskless-sync-delay: 0}
nodes: {c1: {write-every: 50ms}}
steps:
  - {at: 2s, restart: r1}
  - {at: 8s, restart: [r1, r2]}
  - {at: 15s, command: CLIENT KILL TYPE replica, node: m1}
