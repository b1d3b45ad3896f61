name: disk-resyncs
description: Full syncs through the disk, each of which ends at a tick of the master.
duration: 20s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {write-every: 50ms}
redis: {repl-diskless-sync: no, min-replicas-to-write: 2}
steps:
  - {at: 2s, every: 1530ms, command: REPLICAOF NO ONE, node: r1}
  - {at: 2s, every: 1530ms, command: REPLICAOF m1 6379, node: r1}
