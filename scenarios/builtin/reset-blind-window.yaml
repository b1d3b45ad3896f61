# Reported at https://github.com/OT-CONTAINER-KIT/redis-operator/issues/1883
#
# An operator's reconcile loop sets the group up again and resets it, on all sentinels together. They
# learn replicas only from the master's INFO, every 10 s, and the master dies before the next one.
# A leader is elected, knows no replica, and gives up, for ever.
#
# Fix: no needless reset (--set steps.3=null), or resets at least 30 s apart.
name: reset-blind-window
description: The master dies just after SENTINEL RESET, and no sentinel knows a replica to promote.
duration: 15m

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 30000, failover-timeout: 180000}

steps:
  - {at: 70s, command: SENTINEL REMOVE mymaster, node: all-sentinels}
  - {at: 70.1s, command: SENTINEL MONITOR mymaster m1 6379 2, node: all-sentinels}
  - {at: 70.2s, command: SENTINEL SET mymaster down-after-milliseconds 30000 failover-timeout 180000, node: all-sentinels}
  - {at: 71s, command: SENTINEL RESET mymaster, node: all-sentinels}
  - {at: 75s, power-off: m1}

expect:
  failovers: 0
  events:
    - {event: -failover-abort-no-good-slave, count: {min: 2}}
