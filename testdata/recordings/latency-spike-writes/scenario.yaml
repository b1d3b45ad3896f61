name: latency-spike-writes
duration: 35s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 10000}
redis: {min-replicas-to-write: 1, min-replicas-max-lag: 2}
nodes: {c1: {wait-replicas: 1, wait-timeout: 1s, timeout: 3s}}
steps:
  - {at: 2s, network: {latency: 400ms}}
  - {at: 12s, network: {latency: 1ms}}
  - {at: 16s, network: {latency: 800ms, between: [m1, r1]}}
  - {at: 16s, network: {loss: 30%, between: [m1, r2]}}
  - {at: 24s, power-off: m1}
