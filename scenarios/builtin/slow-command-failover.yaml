# Reported at https://github.com/redis/redis/issues/12968
#
# A job runs a command that blocks the master for 9 s, once a minute. Each run is longer than
# down-after-milliseconds and costs a failover. The client waits until the stall ends, then
# writes to the old master until that is demoted, and loses those writes.
#
# Fix: a down-after above the longest stall: --set sentinel.down-after-milliseconds=15000
name: slow-command-failover
description: A periodic slow command causes a failover, and lost writes, each time that it runs.
duration: 170s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
client: {timeout: 30s}

steps:
  - {at: 5s, every: 60s, pause: current-master, for: 9s}

expect:
  failovers: 3
  lost-writes: {min: 150}
