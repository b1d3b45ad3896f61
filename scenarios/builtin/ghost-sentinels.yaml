# Reported at https://github.com/redis/redis/issues/7753
# and fixed in https://github.com/redis/redis/issues/5784
#
# Sentinels never forget a peer. s3's container is replaced three times, each time with a new id at
# a new address, so s1 and s2 count six voters and need four votes, of three that exist. Only the
# newest s3, which counts three, can win. On some seeds it is the first candidate; here it is not.
#
# Fix: SENTINEL RESET on each sentinel, 30 s apart, or ids that survive: --set steps.0.disk=kept
name: ghost-sentinels
description: Replaced sentinels still count as voters, so a candidate with every live vote loses.
seed: 2
duration: 300s

cluster: {replicas: 1, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, every: 10s, times: 3, restart: s3, disk: wiped, address: new}
  - {at: 120s, crash: m1}

expect:
  failovers: 1
  events:
    - -failover-abort-not-elected
    - {event: +elected-leader, node: s3}
    - {event: +elected-leader, before: 160s, never: true}
