name: aof-rolling
duration: 40s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {write-every: 100ms}
redis: {appendonly: yes, min-replicas-to-write: 1}
steps:
  - {at: 2s, restart: m1}
  - {at: 12s, restart: r1}
  - {at: 13s, command: SENTINEL FAILOVER mymaster, node: s1}
