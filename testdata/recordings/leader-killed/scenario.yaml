name: leader-killed
description: The leader is killed as soon as it has promoted a replica, and comes back later.
duration: 40s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
steps:
  - {at: 2s, crash: current-master}
  - {when: +promoted-slave, crash: event-node}
  - {at: 15s, restart: leader}
