name: drawn-31
seed: 31
duration: 34s
cluster: {replicas: 3, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 5000}
steps:
  - {at: 2.351s, restart: m1, disk: wiped}
  - {at: 4.158s, stop: s2}
  - {at: 14.178s, crash: s1}
