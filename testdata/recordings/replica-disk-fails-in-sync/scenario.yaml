name: replica-disk-fails-in-sync
description: A replica that cannot create a file stalls in each attempt at a full sync.
duration: 35s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {min-replicas-to-write: 1}
steps:
  - {at: 1s, fail-disk: r1, for: 20s}
  - {at: 2s, restart: m1}
  - {at: 2s, crash: r2}
