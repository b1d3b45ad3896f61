name: drawn-14
seed: 14
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 10000}
nodes:
  r1: {replica-priority: 10}
steps:
  - {at: 1.962s, clock-jump: s2, by: 2.097s}
  - {at: 4.865s, clock-jump: m1, by: -2.484s}
  - {at: 8.029s, clock-jump: r1, by: -13.226s}
  - {at: 8.964s, clock-jump: s2, by: -13.948s}
  - {at: 9.125s, crash: m1}
  - {at: 9.249s, restart: m1}
