# Reported at https://github.com/redis/redis/issues/13866
# and fixed in https://github.com/bitnami/charts/issues/9689
#
# Sentinel resolves a host name at each reconnect and hello, and blocks meanwhile. m1's pod goes
# away, and each look-up of its name now takes 10 s to fail. Every such stall starts the 30 s of
# TILT again, so the sentinels never get as far as an election.
#
# Fix: IP addresses (--set dns=null), or look-ups that fail fast (--set dns.failure-time=5ms).
name: dns-tilt
description: Slow look-ups of a dead master's name keep every sentinel in TILT.
duration: 120s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
dns: {lookup-time: 1ms, failure-time: 10s}

steps:
  - {at: 5s, leave: m1}

expect:
  failovers: 0
  events:
    - {event: +tilt, count: {min: 9}}
    - {event: +try-failover, never: true}
