name: graceful-restart
description: A master that saves snapshots is stopped and started in time, and later killed and started from its old snapshot.
duration: 30s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {save: 3600 1}
client: {wait-replicas: 1, wait-timeout: 300ms}
steps:
  - {at: 2s, stop: m1}
  - {at: 3s, restart: m1}
  - {at: 12s, restart: m1}
