name: cut-during-full-sync
description: A cut and a pause, each while a replica waits for its snapshot.
duration: 45s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {min-replicas-to-write: 2, repl-timeout: 8, repl-ping-replica-period: 2}
steps:
  - {at: 2s, restart: r1}
  - {at: 4s, cut: [m1, r1]}
  - {at: 10s, heal: all}
  - {at: 24s, restart: r2}
  - {at: 25s, pause: r2, for: 12s}
