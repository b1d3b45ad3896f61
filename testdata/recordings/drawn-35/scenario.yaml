name: drawn-35
seed: 35
duration: 45s
cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 5000}
nodes:
  c2: {kind: pinned}
steps:
  - {at: 1.559s, stop: m1}
  - {at: 11.328s, command: SENTINEL FAILOVER mymaster, node: s2}
  - {at: 13.504s, stop: m1}
  - {at: 21.947s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 30s, stop: m1}
