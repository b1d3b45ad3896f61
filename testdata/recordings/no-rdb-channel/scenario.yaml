name: no-rdb-channel
description: A full sync over one connection, in a version that would use two.
duration: 20s
cluster: {replicas: 1, clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {repl-rdb-channel: no, repl-diskless-sync-delay: 2, min-replicas-to-write: 1}
steps:
  - {at: 2s, restart: r1}
  - {at: 10s, crash: m1}
