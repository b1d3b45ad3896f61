# The operator gets in where nobody else does, also after a rewrite of the config and a move.
duration: 20s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 4000, port: 0, tls-port: 26379, tls-replication: yes, auth-user: admin, auth-pass: sesame}
redis:
  port: 0
  tls-port: 6379
  tls-replication: yes
  bind: self
  user: [default off resetpass, admin on >sesame ~* &* +@all]
  masteruser: admin
  masterauth: sesame
nodes:
  r1: {replica-priority: 1}
steps:
  - {at: 1s, crash: m1}
  - {at: 14s, restart: r2, address: new}
  - {at: 14s, restart: s1, set: {bind: 127.0.0.1}}
  - {at: 18s, command: ROLE, node: r2}
  - {at: 18s, command: SENTINEL MASTER mymaster, node: s1}
expect:
  master: r1
  lost-writes: {max: 2}
  write-outage: {max: 13s}
  replies:
    - {command: ROLE, contains: slave}
    - {command: SENTINEL MASTER, contains: mymaster}
