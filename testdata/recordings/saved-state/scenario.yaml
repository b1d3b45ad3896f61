name: saved-state
description: Sentinels start with the master gone, and fail over from what their files list.
duration: 20s
start: cold
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000, known-replica: [r1, r2]}
nodes:
  s1: {known-sentinel: [s2, s3]}
  s2: {known-sentinel: [s1, s3]}
  s3: {known-sentinel: [s1, s2]}
steps:
  - {at: 0s, power-off: m1}
