# Reported at https://github.com/redis/redis/issues/2241
# with the fix discussed in https://github.com/redis/redis/pull/2068
#
# The data nodes have CONFIG renamed, for safety. Sentinel promotes a replica with one transaction
# that includes CONFIG REWRITE, so the replica refuses all of it. Sentinel never reads the reply: it
# waits a whole failover-timeout, gives up, and later tries the same again.
#
# Fix: tell the sentinels: --set 'sentinel.rename-command=CONFIG renamed-1'
name: renamed-config-command
description: With CONFIG renamed on the data nodes, every promotion is silently refused.
duration: 90s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
redis: {rename-command: CONFIG renamed-1}

steps:
  - {at: 5s, crash: m1}

expect:
  failovers: 0
  events:
    - +selected-slave
    - {event: -failover-abort-slave-timeout, count: 2}
