name: drawn-33
seed: 33
duration: 30s
cluster: {replicas: 2, sentinels: 5, clients: 2}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 10000}
nodes:
  c2: {kind: pinned}
  r1: {replica-priority: 0}
steps:
  - {at: 2.85s, leave: m1}
  - {at: 5.975s, leave: s5}
  - {at: 6.255s, leave: s1}
