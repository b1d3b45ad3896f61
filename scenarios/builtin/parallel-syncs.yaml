# After the promotion the leader moves the other replicas over, parallel-syncs at a time, and sees
# each one finish only in its next INFO, a second later. Writes resume at the promotion either way.
# With --set sentinel.parallel-syncs=3 the failover ends two seconds sooner.
name: parallel-syncs
description: Replicas are moved to the new master one at a time.
duration: 30s

cluster: {replicas: 4, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000, parallel-syncs: 1}

steps:
  - {at: 5s, crash: m1}

expect:
  failovers: 1
  events:
    - {event: +slave-reconf-done, count: 3}
    - +failover-end
