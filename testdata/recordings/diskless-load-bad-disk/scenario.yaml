name: diskless-load-bad-disk
description: Two replicas need a full sync with a failing disk. Only r1, which loads from the socket, gets it.
duration: 25s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {repl-diskless-sync-delay: 1, min-replicas-to-write: 1}
nodes:
  r1: {repl-diskless-load: swapdb}
steps:
  - {at: 1s, fail-disk: [r1, r2], for: 24s}
  - {at: 2s, restart: [r1, r2]}
  - {at: 12s, crash: r1}
