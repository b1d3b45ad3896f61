name: master-client-pause-failover
description: A write and the order to step down both wait for the end of CLIENT PAUSE.
duration: 35s
cluster: {clients: 2}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
nodes: {c2: {kind: pinned, timeout: 30s}}
steps:
  - {at: 2s, command: CLIENT PAUSE 20000 WRITE, node: m1}
  - {at: 2500ms, command: SENTINEL FAILOVER mymaster, node: s1}
