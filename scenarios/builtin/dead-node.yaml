# Reported at https://github.com/bitnami/charts/issues/6320
#
# The master's Kubernetes node dies. A StatefulSet does not replace a pod on a dead node, so an
# operator deletes it by force, as a comment on the report does. In version 14.1 of Bitnami's chart,
# the new pod's start script resets the other sentinels. They forget the replicas, and could learn of
# them again only from the dead master. The script then finds that master silent and exits, and each
# restart resets them anew. The time of the deletion is chosen.
#
# Fix: no reset, as in later versions: --set workloads.redis-node.scripts.resetPeers=false
name: dead-node
description: After a node dies, the new pod's start script makes the sentinels forget every replica.
duration: 320s
version: redis-6.2

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 60000, failover-timeout: 18000}
hosts: {worker1: [redis-node-0], worker2: [redis-node-1], worker3: [redis-node-2]}
workloads:
  redis-node:
    redis:
      livenessProbe: {check: ping-or-loading, initialDelaySeconds: 5, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 5}
      readinessProbe: {initialDelaySeconds: 5, periodSeconds: 5, failureThreshold: 5}
    sentinel:
      livenessProbe: {initialDelaySeconds: 5, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 5}
      readinessProbe: {initialDelaySeconds: 5, periodSeconds: 5, failureThreshold: 5}
    scripts: {master: ask-or-exit, resetPeers: true}

steps:
  - {at: 10s, power-off: worker1}
  - {at: 40s, force-delete: redis-node-0}

expect:
  failovers: 0
  write-outage: {min: 305s}
  events:
    - {event: +reset-master, count: {min: 4}}
