# Changes the data nodes' password. They take both passwords until the replicas, the sentinels and the
# clients all have the new one. A node that restarts between a change and its CONFIG REWRITE loses the
# change, so those changes are made twice. With an aclfile, send ACL SAVE too.
#
# For your own cluster: sentsim audit CONFIGS --runbook password-rotation
name: password-rotation
description: A change of the data nodes' password in which no login fails.
duration: 30s

cluster: {replicas: 2, sentinels: 3, clients: 1}
hosts:
  a: [m1, s1]
  b: [r1, s2]
  c: [r2, s3]
sentinel:
  auth-pass: password-1
  down-after-milliseconds: 5000
  failover-timeout: 20000
  quorum: 2
redis: {appendonly: yes, masterauth: password-1, requirepass: password-1}

steps:
  # Add the new password.
  - {at: 5s, wait-for: settled, command: ACL SETUSER default >password-2, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  - {wait-for: settled, command: ACL SETUSER default >password-2, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  # Move everyone to it.
  - {wait-for: settled, command: CONFIG SET masterauth password-2, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  - {wait-for: settled, command: SENTINEL SET mymaster auth-pass password-2, node: s1}
  - {wait-for: settled, command: SENTINEL SET mymaster auth-pass password-2, node: s2}
  - {wait-for: settled, command: SENTINEL SET mymaster auth-pass password-2, node: s3}
  - {wait-for: settled, restart: c1, set: {password: password-2}}
  - {wait-for: settled, command: CONFIG SET masterauth password-2, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  # Take the old one away.
  - {wait-for: settled, command: CONFIG SET requirepass password-2, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  - {wait-for: settled}

expect:
  failovers: 0
  lost-writes: 0
  write-outage: {max: 1s}
