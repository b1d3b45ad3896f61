# Reported at https://github.com/redis/redis/issues/4561
# and fixed by https://github.com/redis/redis/pull/9438
#
# The master is killed and restarted at once, and needs 200 s to load its data. Sentinel takes a
# LOADING reply as a sign of life, so writes fail for all that time beside a healthy replica.
#
# Fix, from Redis 7.0: --set sentinel.master-reboot-down-after-period=5000
name: loading-master
description: A master that is loading its data refuses writes for minutes, and is never failed over.
duration: 240s

cluster: {replicas: 1, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
redis: {appendonly: yes, data-size: 20000mb, load-rate: 100mb}

steps:
  - {at: 5s, restart: m1}

expect:
  failovers: 0
  write-outage: {min: 199s}
  events:
    - {event: +reboot, subject: m1}
