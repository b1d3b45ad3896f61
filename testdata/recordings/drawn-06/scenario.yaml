name: drawn-06
seed: 6
duration: 30s
cluster: {replicas: 3, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
nodes:
  c2: {kind: pinned}
  r1: {replica-priority: 0}
steps:
  - {at: 1.724s, busy: m1, for: 167ms}
  - {at: 5.282s, clock-jump: r3, by: 974ms}
