name: drawn-36
seed: 36
duration: 30s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 10000}
nodes:
  c2: {kind: pinned}
steps:
  - {at: 2.052s, restart: s1, disk: wiped}
  - {at: 4.545s, restart: r2, disk: wiped, address: new}
