duration: 12s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 10000}
steps:
  - {at: 1s, crash: m1}
