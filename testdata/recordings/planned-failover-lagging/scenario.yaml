name: planned-failover-lagging
description: A planned failover waits for replicas that lag for longer than down-after-milliseconds.
duration: 30s
cluster: {clients: 3}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}
nodes: {c2: {kind: go-redis}, c3: {kind: pinned, timeout: 60s}}
steps:
  - {at: 1s, partition: [[m1], [r1, r2]]}
  - {at: 3s, command: CONFIG SET min-replicas-to-write 99, node: m1}
  - {at: 12s, heal: all}
  - {at: 17s, command: REPLICAOF m1 6379, node: m1}
  - {at: 17s, command: CONFIG SET min-replicas-to-write 0, node: m1}
  - {at: 17s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 17s, when: {event: +switch-master, after: 200ms}, command: REPLICAOF current-master 6379, node: m1}
  - {at: 17s, when: {event: +switch-master, after: 200ms}, command: CLIENT KILL TYPE normal, node: m1}
  - {at: 17s, when: {event: +switch-master, after: 200ms}, command: CONFIG REWRITE, node: m1}
