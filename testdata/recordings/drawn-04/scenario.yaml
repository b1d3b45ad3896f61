name: drawn-04
seed: 4
duration: 41s
cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
nodes:
  r1: {replica-priority: 10}
steps:
  - {at: 2.528s, cut-one-way: [r1, m1]}
  - {at: 9.166s, crash: s3}
  - {at: 16.455s, restart: m1}
  - {at: 19.752s, crash: r1}
  - {at: 21.116s, cut-one-way: [m1, r1]}
  - {at: 21.619s, restart: s1}
