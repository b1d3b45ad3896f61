# Sentinels meet through the data nodes that they share. s3 is added with a config file that still
# names m1, after m1 has been replaced and forgotten. It finds m1 a healthy master, and nothing there
# of r1, r2, s1 or s2. There are now two clusters under one name.
#
# Way out: REPLICAOF on m1, which brings the others' hellos to s3.
name: trap-strangers
description: A new sentinel starts from the old master's address, and never meets the others.
duration: 120s

sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}

steps:
  - {at: 1s, crash: m1}
  - {at: 20s, command: SENTINEL RESET mymaster, node: [s1, s2]}
  - {at: 25s, restart: m1}
  - {at: 30s, join: s3}

expect:
  two-masters: {min: 94s}
  events:
    - {event: +sentinel, node: s3, never: true}
