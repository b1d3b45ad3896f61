name: far-crash-min-replicas
duration: 25s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
network: {latency: 120ms}
redis: {min-replicas-to-write: 1}
steps:
  - {at: 2s, crash: m1}
  - {at: 18s, command: CLIENT KILL TYPE replica, node: current-master}
