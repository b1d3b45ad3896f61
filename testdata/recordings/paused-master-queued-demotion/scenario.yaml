name: paused-master-queued-demotion
duration: 25s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 30000}
nodes: {c2: {kind: pinned, timeout: 30s}}
steps:
  - {at: 2s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 12800ms, pause: m1, for: 4s}
