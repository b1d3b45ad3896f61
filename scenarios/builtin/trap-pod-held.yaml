# After a failover, every pod is deleted at once. A StatefulSet creates its pods in order, and the
# first now holds a replica, which is ready only when it is in sync. Its master is in the next pod,
# which is not created until the first is ready.
#
# The way out is podManagementPolicy: Parallel, or a readiness probe that does not need the master.
name: trap-pod-held
description: The first pod waits for its master, whose pod waits for the first.
duration: 3m

cluster: {replicas: 2, sentinels: 3}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
redis: {appendonly: yes}
workloads:
  redis:
    stableAddress: true
    redis: {storage: claim, readinessProbe: synced}
    sentinel: {storage: claim}

steps:
  - {at: 5s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 60s, delete-pod: redis}

expect:
  failovers: 1
  no-master: {min: 115s}
