name: flaps-min-replicas
description: Short cuts in each direction between a master and its replicas.
duration: 40s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 8000, failover-timeout: 10000}
client: {write-every: 100ms}
redis: {min-replicas-to-write: 1, min-replicas-max-lag: 1}
nodes: {c2: {wait-replicas: 1, wait-timeout: 200ms}}
steps:
  - {at: 2s, cut: [m1, r1]}
  - {at: 2s, cut: [m1, r2]}
  - {at: 6s, heal: all}
  - {at: 14s, cut-one-way: [r1, m1]}
  - {at: 14s, cut-one-way: [r2, m1]}
  - {at: 18s, heal: all}
  - {at: 26s, cut-one-way: [m1, r1]}
  - {at: 26s, cut-one-way: [m1, r2]}
  - {at: 30s, heal: all}
