name: client-one-way
description: One-way cuts between patient clients and the master.
duration: 35s
cluster: {clients: 3}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {write-every: 100ms, timeout: 20s}
nodes: {c3: {timeout: 1s, connect-timeout: 20s, kind: pinned}}
steps:
  - {at: 2s, cut-one-way: [m1, c1]}
  - {at: 2s, cut-one-way: [m1, c3]}
  - {at: 2s, cut-one-way: [c2, m1]}
  - {at: 15s, heal: all}
