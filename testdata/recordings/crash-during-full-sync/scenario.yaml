name: crash-during-full-sync
duration: 35s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {min-replicas-to-write: 1}
steps:
  - {at: 2s, restart: r1}
  - {at: 4s, crash: m1}
  - {at: 11s, crash: r2}
