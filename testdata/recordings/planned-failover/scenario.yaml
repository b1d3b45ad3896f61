name: planned-failover
description: The old master stops taking writes and steps down before SENTINEL FAILOVER.
duration: 20s
cluster: {clients: 3}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}
nodes: {c2: {kind: go-redis}, c3: {kind: pinned, timeout: 60s}}
steps:
  - {at: 3s, command: CONFIG SET min-replicas-to-write 99, node: m1}
  - {at: 3200ms, command: REPLICAOF m1 6379, node: m1}
  - {at: 3200ms, command: CONFIG SET min-replicas-to-write 0, node: m1}
  - {at: 3200ms, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 3200ms, when: {event: +switch-master, after: 200ms}, command: REPLICAOF current-master 6379, node: m1}
  - {at: 3200ms, when: {event: +switch-master, after: 200ms}, command: CLIENT KILL TYPE normal, node: m1}
  - {at: 3200ms, when: {event: +switch-master, after: 200ms}, command: CONFIG REWRITE, node: m1}
