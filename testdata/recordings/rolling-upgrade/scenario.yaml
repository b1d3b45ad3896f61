# Restarts every server, one at a time, and each only when the cluster has settled. The master hands over
# first, and is restarted as a replica. A step that finds the roles changed stops the runbook.
#
# For your own cluster: sentsim audit CONFIGS --runbook rolling-upgrade
name: rolling-upgrade
description: A rolling upgrade that loses no write, and takes down one server at a time.
duration: 100s

cluster: {replicas: 2, sentinels: 3, clients: 1}
hosts:
  a: [m1, s1]
  b: [r1, s2]
  c: [r2, s3]
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
redis: {appendonly: yes}

steps:
  # The sentinels. The 5 s are for installing the new version.
  - {at: 5s, wait-for: settled, stop: s1}
  - {after: 5s, restart: taken-down}
  - {wait-for: settled, stop: s2}
  - {after: 5s, restart: taken-down}
  - {wait-for: settled, stop: s3}
  - {after: 5s, restart: taken-down}
  # The replicas.
  - {wait-for: [settled, is-replica r1], stop: r1}
  - {after: 5s, restart: taken-down, set: {replicaof: current-master}}
  - {wait-for: [settled, is-replica r2], stop: r2}
  - {after: 5s, restart: taken-down, set: {replicaof: current-master}}
  # The planned failover: "sentsim scenarios planned-failover" has it as a shell script.
  - {wait-for: [settled, is-master m1], command: CONFIG SET min-replicas-to-write 99, node: m1}
  - {wait-for: caught-up, command: REPLICAOF m1 6379, node: m1}
  - {after: 0s, command: CONFIG SET min-replicas-to-write 0, node: m1}
  - {wait-for: is-master m1, command: SENTINEL FAILOVER mymaster, node: s1}
  - {wait-for: is-replica m1, command: REPLICAOF current-master 6379, node: m1}
  - {after: 0s, command: CLIENT KILL TYPE normal, node: m1}
  - {after: 0s, command: CONFIG REWRITE, node: m1}
  # The old master.
  - {wait-for: [settled, is-replica m1], stop: m1}
  - {after: 5s, restart: taken-down, set: {replicaof: current-master}}
  - {wait-for: settled}

expect:
  failovers: 1
  lost-writes: 0
  no-dual-master: true
  write-outage: {max: 3s}
