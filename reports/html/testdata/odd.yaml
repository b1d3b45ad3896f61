name: odd
description: Nodes come, go and move, and sentinels stop watching.
duration: 60s
version: valkey

cluster: {sentinels: 4, clients: 1}
groups: {cache: {replicas: 2}, queue: {replicas: 0, watched-by: [s1, s2]}}
hosts: {box: [cache-m1, s1]}
sentinel: {quorum: 2, down-after-milliseconds: 2000, failover-timeout: 8000}

steps:
  - {at: 1s, command: SENTINEL FAILOVER cache COORDINATED, node: s2}
  - {at: 8s, join: s4}
  - {at: 10s, cut-one-way: [s2, others]}
  - {at: 12s, power-off: box}
  - {at: 15s, clock-jump: s3, by: -5s}
  - {at: 20s, heal: all}
  - {at: 22s, restart: cache-m1, address: new}
  - {at: 25s, command: SENTINEL REMOVE queue, node: s2}
  - {at: 30s, busy: current-master, for: 8s}
  - {at: 45s, leave: s2}
