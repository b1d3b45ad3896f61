name: passwords
description: Everything has a password, one sentinel has the wrong one, and CONFIG is renamed for all.
duration: 30s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000, auth-pass: data word, requirepass: peers, rename-command: CONFIG SETUP}
redis: {requirepass: data word, masterauth: data word, rename-command: CONFIG SETUP}
nodes:
  s3: {auth-pass: wrong}
steps:
  - {at: 2s, crash: m1}
  - {at: 10s, command: SENTINEL SET mymaster auth-pass "data word", node: s3}
  - {at: 12s, command: INFO replication, node: current-master}
