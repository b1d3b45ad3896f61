# The built-in of this name, and then a restart of every data node and a failover, which need the new password.
name: password-rotation
description: A change of the data nodes' password in which no login fails.
duration: 60s

cluster: {replicas: 2, sentinels: 3, clients: 1}
hosts:
  a: [m1, s1]
  b: [r1, s2]
  c: [r2, s3]
sentinel:
  auth-pass: old-password
  down-after-milliseconds: 5000
  failover-timeout: 20000
  quorum: 2
redis: {appendonly: yes, masterauth: old-password, requirepass: old-password}

steps:
  # Add the new password.
  - {at: 5s, wait-for: settled, command: ACL SETUSER default >new-password, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  - {wait-for: settled, command: ACL SETUSER default >new-password, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  # Move everyone to it.
  - {wait-for: settled, command: CONFIG SET masterauth new-password, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  - {wait-for: settled, command: SENTINEL SET mymaster auth-pass new-password, node: s1}
  - {wait-for: settled, command: SENTINEL SET mymaster auth-pass new-password, node: s2}
  - {wait-for: settled, command: SENTINEL SET mymaster auth-pass new-password, node: s3}
  - {wait-for: settled, restart: c1, set: {password: new-password}}
  - {wait-for: settled, command: CONFIG SET masterauth new-password, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  # Take the old one away.
  - {wait-for: settled, command: CONFIG SET requirepass new-password, node: [current-master, current-replicas]}
  - {after: 0s, command: CONFIG REWRITE, node: [current-master, current-replicas]}
  - {wait-for: settled}
  - {after: 1s, restart: current-replicas}
  - {wait-for: settled, crash: current-master}
  - {wait-for: [new-master, agreed], restart: taken-down}
  - {wait-for: in-sync}

expect:
  failovers: 1
