name: planned-failover-pause-only
description: When CLIENT PAUSE ends, the old master is still a master, and takes writes that are then lost.
duration: 40s
cluster: {clients: 3}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}
nodes: {c2: {kind: go-redis}, c3: {kind: pinned, timeout: 60s}}
steps:
  - {at: 3s, command: CLIENT PAUSE 15000 WRITE, node: m1}
  - {at: 3200ms, command: SENTINEL FAILOVER mymaster, node: s1}
