name: chained-replica
description: The sentinels never learn of a replica's replica, which follows the promoted one.
duration: 20s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {min-replicas-to-write: 1}
nodes:
  r2: {replicaof: r1}
steps:
  - {at: 2s, crash: m1}
