name: edited-restarts
description: After a failover the old master returns at a new address as a replica, and a sentinel returns with a new id.
duration: 45s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
steps:
  - {at: 1s, crash: m1}
  - {at: 8s, restart: m1, address: new, set: {replicaof: current-master, replica-priority: 1}}
  - {at: 10s, restart: s3, myid: new, set: {down-after-milliseconds: 1000}}
  - {at: 30s, power-off: current-master}
