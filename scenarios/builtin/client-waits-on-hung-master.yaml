# Reported at https://github.com/redis/ioredis/issues/1314
#
# The master freezes, and the sentinels replace it within seconds. But the client has no reply
# time-out and asks for the master only when its connection closes, so it waits until m1 wakes, and
# then writes to m1 until that is demoted.
#
# Fix: subscribe to +switch-master (--set client.subscribe=all), or give up on a silent connection
# (--set client.timeout=1s --set client.close-on-timeout=yes).
name: client-waits-on-hung-master
description: The failover takes seconds, but a client without a time-out keeps waiting for the frozen master.
duration: 95s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
client: {kind: ioredis}

steps:
  - {at: 5s, pause: m1, for: 60s}

expect:
  failovers: 1
  write-outage: {min: 59s}
  events:
    - {event: +switch-master, before: 15s}
