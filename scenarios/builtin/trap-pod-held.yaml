# The master's container crashes, and loading its data takes 80 s. Its liveness probe wants PONG, and
# allows 30 s. Each restart begins the load again. LOADING counts as an answer, so the sentinels see no
# reason for a failover, and the first waits between restarts are shorter than down-after-milliseconds.
#
# The way out is a probe that passes on LOADING, or a start-up probe that allows for the load.
name: trap-pod-held
description: A liveness probe kills the master again and again, before it has loaded its data.
duration: 3m

cluster: {replicas: 2, sentinels: 3}
sentinel: {quorum: 2, down-after-milliseconds: 60000}
redis: {appendonly: yes, data-size: 8gb}
workloads:
  redis: {stableAddress: true, redis: {storage: claim, livenessProbe: ping}}

steps:
  - {at: 5s, crash: m1}

expect:
  failovers: 0
  redundancy-time: {min: 170s}
