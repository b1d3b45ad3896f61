name: drawn-10
seed: 10
duration: 45s
cluster: {replicas: 2, sentinels: 5, clients: 1}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
nodes:
  r2: {replica-priority: 0}
steps:
  - {at: 2.489s, busy: r1, for: 741ms}
  - {at: 10.212s, cut-one-way: [s4, m1]}
  - {at: 11.881s, heal: all}
  - {at: 18.613s, busy: r2, for: 3.911s}
  - {at: 23.125s, power-off: r1}
  - {at: 26.172s, heal: all}
