name: drawn-19
seed: 19
duration: 31s
cluster: {replicas: 3, sentinels: 3, clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 5000}
nodes:
  r1: {replica-priority: 10}
steps:
  - {at: 1.765s, power-off: m1}
  - {at: 11.467s, restart: m1}
