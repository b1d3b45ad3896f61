name: two-failovers-rdb
duration: 45s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {save: 2 1, min-replicas-to-write: 1, min-replicas-max-lag: 3}
nodes: {c2: {kind: pinned}}
steps:
  - {at: 2s, stop: m1}
  - {at: 8s, restart: m1}
  - {at: 27s, power-off: current-master}
