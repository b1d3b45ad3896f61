name: stop-replica-with-chain
description: A replica that is told to stop waits for a replica of its own.
duration: 30s
cluster: {replicas: 3, clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {min-replicas-to-write: 2}
steps:
  - {at: 1s, command: REPLICAOF r1 6379, node: r3}
  - {at: 3s, pause: r3, for: 20s}
  - {at: 5s, stop: r1}
