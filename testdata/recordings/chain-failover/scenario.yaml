name: chain-failover
duration: 40s
cluster: {replicas: 3, clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {min-replicas-to-write: 2}
steps:
  - {at: 1s, command: REPLICAOF r1 6379, node: r3}
  - {at: 4s, restart: r1}
  - {at: 7s, crash: m1}
