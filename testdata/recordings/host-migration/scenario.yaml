# Moves a cluster to three new hosts. Every new server is added, and the clients are given the new
# sentinels, before any old one is retired: Jedis, Lettuce and redis-py never learn of a sentinel by themselves.
# A sentinel that is gone counts as a voter until SENTINEL RESET, so each retirement is followed by resets.
#
# For your own cluster: sentsim audit CONFIGS --runbook host-migration
name: host-migration
description: A move to new hosts that loses no write, and leaves nothing that names the old ones.
duration: 160s

cluster:
  replicas: [r1, r2, new-m1, new-r1, new-r2]
  sentinels: [s1, s2, s3, new-s1, new-s2, new-s3]
  clients: 1
hosts:
  a: [m1, s1]
  b: [r1, s2]
  c: [r2, s3]
  new-a: [new-m1, new-s1]
  new-b: [new-r1, new-s2]
  new-c: [new-r2, new-s3]
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
redis: {appendonly: yes}

steps:
  # Add the new servers, one at a time.
  - {at: 5s, wait-for: settled, join: new-m1, set: {replicaof: current-master}}
  - {wait-for: settled, join: new-r1, set: {replicaof: current-master}}
  - {wait-for: settled, join: new-r2, set: {replicaof: current-master}}
  - {wait-for: [settled, is-master m1], join: new-s1}
  - {wait-for: [settled, is-master m1], join: new-s2}
  - {wait-for: [settled, is-master m1], join: new-s3}
  # Deploy the application with the new sentinels.
  - {wait-for: settled, restart: all-clients, set: {sentinels: new-s1 new-s2 new-s3}}
  # Retire the old replicas, so that only a new one can be promoted.
  - {wait-for: [settled, is-replica r1], stop: r1}
  - {wait-for: [settled, is-replica r2], stop: r2}
  # Retire the old sentinels. Reset one sentinel at a time: for a moment it knows no replica and no peer.
  - {wait-for: settled, stop: s1}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s1}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s2}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s3}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: s2}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: s3}
  - {wait-for: settled, stop: s2}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s1}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s2}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s3}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: s3}
  - {wait-for: settled, stop: s3}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s1}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s2}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s3}
  # The planned failover: "sentsim scenarios planned-failover" has it as a shell script.
  - {wait-for: [settled, is-master m1], command: CONFIG SET min-replicas-to-write 99, node: m1}
  - {wait-for: caught-up, command: REPLICAOF m1 6379, node: m1}
  - {after: 0s, command: CONFIG SET min-replicas-to-write 0, node: m1}
  - {wait-for: is-master m1, command: SENTINEL FAILOVER mymaster, node: new-s1}
  - {wait-for: is-replica m1, command: REPLICAOF current-master 6379, node: m1}
  - {after: 0s, command: CLIENT KILL TYPE normal, node: m1}
  - {after: 0s, command: CONFIG REWRITE, node: m1}
  # Retire the old master, and let the sentinels forget it.
  - {wait-for: [settled, is-replica m1], stop: m1}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s1}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s2}
  - {wait-for: settled, command: SENTINEL RESET mymaster, node: new-s3}
  - {wait-for: settled}

expect:
  failovers: 1
  master: [new-m1, new-r1, new-r2]
  lost-writes: 0
  no-dual-master: true
  write-outage: {max: 3s}
