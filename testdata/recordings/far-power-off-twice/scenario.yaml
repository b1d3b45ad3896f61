name: far-power-off-twice
description: Two failovers with min-replicas-to-write on a slow network.
duration: 55s
cluster: {replicas: 3, clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
network: {latency: 25ms, jitter: 5ms}
redis: {min-replicas-to-write: 1, min-replicas-max-lag: 2, repl-diskless-sync-delay: 1}
steps:
  - {at: 2s, power-off: m1}
  - {at: 15s, restart: m1, set: {replicaof: current-master}}
  - {at: 30s, partition: [[current-master, c1], [others]]}
  - {at: 42s, heal: all}
