# What the Sentinel test suites of Redis and Valkey (tests/sentinel/tests) check, as scenarios.
# Each runs on 1 master, 4 replicas and 5 sentinels, with quorum 3, down-after-milliseconds 2000,
# failover-timeout 10000 and parallel-syncs 10. There is time for a second election where one is needed.
---
name: sentinels told only the master find every peer and replica
duration: 16s
start: cold
steps: [{at: 15s, command: SENTINEL MASTER mymaster, node: all-sentinels}]
expect:
  replies: [{contains: num-slaves 4}, {contains: num-other-sentinels 4}]
---
name: the reading commands answer
duration: 2s
steps:
  - {at: 1s, command: SENTINEL MASTERS, node: s1}
  - {at: 1s, command: SENTINEL SENTINELS mymaster, node: s1}
  - {at: 1s, command: SENTINEL SLAVES mymaster, node: s1}
  - {at: 1s, command: SENTINEL INFO-CACHE mymaster, node: s1}
  - {at: 1s, command: INFO sentinel, node: s1}
expect:
  replies:
    - {command: SENTINEL MASTERS, contains: name mymaster}
    - {command: SENTINEL SENTINELS, contains: flags sentinel}
    - {command: SENTINEL SLAVES, contains: master-link-status ok}
    - {command: SENTINEL INFO-CACHE, contains: "role:master"}
    - {command: INFO, contains: "sentinel_masters:1"}
---
name: a stopped master is replaced, and all follow the new one
duration: 70s
steps: [{at: 1s, stop: m1}]
expect: {failovers: 1, master: [r1, r2, r3, r4], converges: 60s}
---
name: the old master follows the new one when it returns
duration: 100s
steps:
  - {at: 1s, stop: m1}
  - {at: 55s, restart: m1}
  - {at: 90s, command: INFO replication, node: m1}
expect:
  converges: 1s
  replies: [{contains: "master_link_status:up"}]
---
name: no ODOWN without the quorum
duration: 30s
sentinel: {quorum: 6}
steps: [{at: 1s, stop: m1}]
expect: {master: m1, events: [+sdown, {event: +odown, never: true}]}
---
name: no ODOWN with three sentinels stopped
duration: 30s
steps: [{at: 1s, stop: [s1, s2, s3, m1]}]
expect: {master: m1, events: [{event: +odown, never: true}]}
---
name: no leader without a majority
duration: 60s
sentinel: {quorum: 2}
steps: [{at: 1s, stop: [s1, s2, s3, m1]}]
expect: {master: m1, events: [+odown, {event: +elected-leader, never: true}]}
---
name: a quorum of all sentinels can be met
duration: 100s
sentinel: {quorum: 5}
steps: [{at: 1s, stop: m1}]
expect: {failovers: 1}
---
name: RESET forgets peers and replicas
duration: 20s
steps:
  - {at: 1s, command: SENTINEL RESET mymaster, node: s1}
  - {at: 1s, command: SENTINEL MASTER mymaster, node: s1}
  - {at: 19s, command: SENTINEL MASTER mymaster, node: s1}
expect:
  replies:
    - {command: SENTINEL RESET, contains: "1"}
    - {command: SENTINEL MASTER, before: 2s, contains: num-slaves 0 num-other-sentinels 0}
    - {command: SENTINEL MASTER, after: 2s, contains: num-slaves 4 num-other-sentinels 4}
---
name: four sentinels fail over, and the fifth learns of it when it returns
duration: 80s
steps:
  - {at: 1s, stop: s1}
  - {at: 2s, stop: m1}
  - {at: 60s, restart: s1}
expect:
  failovers: 1
  converges: 10s
  events: [{event: +switch-master, node: s1, after: 60s}]
---
name: a replica that misses a second failover is redirected later
duration: 190s
nodes: {r4: {replica-priority: 200}}
steps:
  - {at: 1s, stop: m1}
  - {at: 55s, restart: m1}
  - {at: 80s, stop: r4}
  - {at: 81s, stop: current-master}
  - {at: 140s, restart: r4}
expect:
  failovers: 2
  converges: 40s
  events: [{event: +fix-slave-config, subject: r4, after: 140s}]
---
name: a new password locks out only the sentinel that reconnects without it
duration: 40s
steps:
  - {at: 1s, stop: s1}
  - {at: 2s, command: CONFIG SET requirepass secret masterauth secret, node: [m1, r1, r2, r3, r4]}
  - {at: 3s, command: SENTINEL SET mymaster auth-pass secret, node: s2}
  - {at: 4s, restart: s1}
  - {at: 20s, command: SENTINEL SET mymaster auth-pass secret, node: s1}
  - {at: 39s, command: SENTINEL MASTER mymaster, node: all-sentinels}
expect:
  events:
    - {event: +sdown, subject: m1, node: s1}
    - {event: +sdown, subject: m1, count: 1}
  replies: [{command: SENTINEL MASTER, contains: "flags master link"}]
---
name: SET changes the quorum and down-after
duration: 3s
steps:
  - {at: 1s, command: SENTINEL SET mymaster quorum 2 down-after-milliseconds 30000, node: s1}
  - {at: 2s, command: SENTINEL MASTER mymaster, node: s1}
expect:
  replies:
    - {command: SENTINEL MASTER, contains: quorum 2}
    - {command: SENTINEL MASTER, contains: down-after-milliseconds 30000}
---
name: SET reports a config file that cannot be saved
duration: 3s
steps:
  - {at: 1s, fail-disk: s1, for: 5s}
  - {at: 2s, command: SENTINEL SET mymaster quorum 2, node: s1}
expect:
  replies: [{contains: ERR Failed to save config}]
---
name: no failover without a suitable replica
duration: 60s
redis: {replica-priority: 0}
steps: [{at: 1s, stop: m1}]
expect: {failovers: 0, events: [-failover-abort-no-good-slave]}
---
name: the highest offset wins
duration: 70s
cluster: {clients: 1}
steps:
  - {at: 1s, partition: [[m1], [r1, r2, r4]]}
  - {at: 2s, crash: m1}
expect: {master: r3}
---
name: a manual failover, with a second request refused
duration: 50s
steps:
  - {at: 1s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 1.01s, command: SENTINEL FAILOVER mymaster, node: s1}
expect:
  failovers: 1
  converges: 40s
  events: [{event: +switch-master, count: 5}]
  replies: [{before: 1.005s, contains: OK}, {after: 1.005s, contains: INPROG}]
---
name: a simulated crash after the election
duration: 10s
steps:
  - {at: 1s, command: SENTINEL SIMULATE-FAILURE crash-after-election, node: s1}
  - {at: 2s, command: SENTINEL FAILOVER mymaster, node: s1}
expect:
  failovers: 0
  events: [{event: +elected-leader, node: s1}, {event: +sdown, subject: s1, count: 4}]
---
name: a simulated crash after the promotion
duration: 10s
steps:
  - {at: 1s, command: SENTINEL SIMULATE-FAILURE crash-after-promotion, node: s1}
  - {at: 2s, command: SENTINEL FAILOVER mymaster, node: s1}
expect:
  failovers: 1
  events: [{event: +switch-master, never: true}, {event: +sdown, subject: s1, count: 4}]
---
name: CKQUORUM counts the usable sentinels
duration: 12s
steps:
  - {at: 1s, command: SENTINEL CKQUORUM mymaster, node: s1}
  - {at: 2s, command: SENTINEL SET mymaster quorum 6, node: s1}
  - {at: 3s, command: SENTINEL CKQUORUM mymaster, node: s1}
  - {at: 4s, command: SENTINEL SET mymaster quorum 1, node: s1}
  - {at: 5s, stop: [s3, s4, s5]}
  - {at: 10s, command: SENTINEL CKQUORUM mymaster, node: s1}
expect:
  replies:
    - {command: SENTINEL CKQUORUM, before: 2s, contains: OK 5 usable}
    - {command: SENTINEL CKQUORUM, after: 2s, before: 4s, contains: NOQUORUM 5 usable}
    - {command: SENTINEL CKQUORUM, after: 4s, contains: NOQUORUM 2 usable}
---
name: a paused master is down, then up
duration: 20s
steps:
  - {at: 1s, stop: [s3, s4, s5]}
  - {at: 2s, pause: m1, for: 8s}
expect:
  events: [{event: +sdown, subject: m1, count: 2}, {event: -sdown, subject: m1, after: 10s, count: 2}]
---
name: a stopped master is down, then up
duration: 20s
steps:
  - {at: 1s, stop: [s3, s4, s5]}
  - {at: 2s, stop: m1}
  - {at: 10s, restart: m1}
expect:
  events: [{event: +sdown, subject: m1, count: 2}, {event: -sdown, subject: m1, after: 10s, count: 2}]
---
name: a master that claims to be a replica is down, then up
duration: 60s
steps:
  - {at: 1s, stop: [s3, s4, s5]}
  - {at: 2s, command: REPLICAOF 192.0.2.1 34567, node: m1}
  - {at: 40s, command: REPLICAOF NO ONE, node: m1}
expect:
  events: [{event: +sdown, subject: m1, after: 24s, count: 2}, {event: -sdown, subject: m1, after: 40s, count: 2}]
---
name: a master that cannot save is down, then up
duration: 30s
redis: {save: 3600 1}
steps:
  - {at: 1s, stop: [s3, s4, s5]}
  - {at: 2s, fail-disk: m1, for: 10s}
  - {at: 3s, command: BGSAVE, node: m1}
  - {at: 15s, command: BGSAVE, node: m1}
expect:
  events: [{event: +sdown, subject: m1, count: 2}, {event: -sdown, subject: m1, after: 15s, count: 2}]
---
name: a master is down while PING is renamed
duration: 20s
steps:
  - {at: 1s, stop: [s3, s4, s5]}
  - {at: 2s, command: SENTINEL SET mymaster rename-command PING PONG, node: s1}
  - {at: 10s, command: SENTINEL SET mymaster rename-command PING PING, node: s1}
expect:
  events: [{event: +sdown, subject: m1, count: 1}, {event: -sdown, subject: m1, node: s1, after: 10s}]
---
name: names are reported, then IP addresses
duration: 5s
dns: {}
steps:
  - {at: 1s, command: SENTINEL GET-MASTER-ADDR-BY-NAME mymaster, node: s1}
  - {at: 2s, command: SENTINEL CONFIG SET announce-hostnames no, node: s1}
  - {at: 3s, command: SENTINEL GET-MASTER-ADDR-BY-NAME mymaster, node: s1}
expect:
  replies:
    - {command: SENTINEL GET-MASTER-ADDR-BY-NAME, before: 2s, contains: m1}
    - {command: SENTINEL GET-MASTER-ADDR-BY-NAME, after: 2s, contains: "10."}
---
# Upstream locks the sentinels with an ACL user; a wrong password has the same effect.
name: sentinels that cannot authenticate to each other are unusable
duration: 20s
sentinel: {requirepass: secret, sentinel-pass: wrong}
steps:
  - {at: 5s, command: SENTINEL CKQUORUM mymaster, node: s1}
  - {at: 6s, command: SENTINEL CONFIG SET sentinel-pass secret, node: all-sentinels}
  - {at: 15s, command: SENTINEL CKQUORUM mymaster, node: s1}
expect:
  replies:
    - {command: SENTINEL CKQUORUM, before: 6s, contains: NOQUORUM 1 usable}
    - {command: SENTINEL CKQUORUM, after: 6s, contains: OK 5 usable}
---
name: a sentinel that returns with a new id replaces its old record
duration: 20s
steps:
  - {at: 1s, restart: s1, myid: new}
  - {at: 15s, command: SENTINEL MASTER mymaster, node: all-sentinels}
expect:
  events: [{event: +sentinel-invalid-addr, count: 4}]
  replies: [{contains: num-other-sentinels 4}]
---
name: a rebooted master that is still loading is failed over
duration: 150s
sentinel: {master-reboot-down-after-period: 5000}
redis: {appendonly: yes, data-size: 2500mb, sync-rate: 1gb}
steps: [{at: 1s, restart: m1}]
expect: {failovers: 1, converges: 140s, events: [{event: +reboot, subject: m1}]}
---
name: DEBUG sets a period
duration: 3s
steps:
  - {at: 1s, command: SENTINEL DEBUG info-period 8765, node: s1}
  - {at: 2s, command: SENTINEL DEBUG, node: s1}
expect:
  replies: [{after: 1.5s, contains: INFO-PERIOD 8765}]
---
name: CONFIG SET is read back
duration: 3s
steps:
  - {at: 1s, command: SENTINEL CONFIG SET resolve-hostnames yes announce-port 1234, node: s1}
  - {at: 2s, command: SENTINEL CONFIG GET announce-p* resolve-hostnames, node: s1}
expect:
  replies: [{after: 1.5s, contains: announce-port 1234}, {after: 1.5s, contains: resolve-hostnames yes}]
---
name: the log level is read back
duration: 3s
steps:
  - {at: 1s, command: SENTINEL CONFIG SET loglevel warning, node: s1}
  - {at: 2s, command: SENTINEL CONFIG GET loglevel, node: s1}
expect:
  replies: [{after: 1.5s, contains: loglevel warning}]
---
name: Valkey takes the old command names and the new
duration: 2s
version: valkey
steps:
  - {at: 1s, command: SENTINEL MASTER mymaster, node: s1}
  - {at: 1s, command: SENTINEL PRIMARY mymaster, node: s1}
  - {at: 1s, command: SENTINEL PRIMARIES, node: s1}
expect:
  replies: [{contains: name mymaster}]
---
name: a coordinated failover loses no write
duration: 30s
version: valkey
cluster: {clients: 1}
client: {write-every: 10ms}
steps: [{at: 1s, command: SENTINEL FAILOVER mymaster COORDINATED, node: s1}]
expect:
  failovers: 1
  lost-writes: 0
  no-dual-master: true
  converges: 20s
  events: [{event: +convert-to-slave, never: true}]
---
# Upstream has the replicas refuse PSYNC; here they never catch up.
name: a coordinated failover that cannot finish changes nothing
duration: 40s
version: valkey
cluster: {clients: 1}
steps:
  - {at: 1s, partition: [[m1], [r1, r2, r3, r4]]}
  - {at: 2s, command: SENTINEL FAILOVER mymaster COORDINATED, node: s1}
  - {at: 3s, command: SENTINEL FAILOVER mymaster COORDINATED, node: s1}
  - {at: 35s, command: ROLE, node: m1}
expect:
  failovers: 0
  master: m1
  two-masters: 0
  replies: [{command: SENTINEL, after: 2.5s, contains: INPROG}, {command: ROLE, contains: master}]
---
name: a simulated crash after a coordinated election
duration: 10s
version: valkey
steps:
  - {at: 1s, command: SENTINEL SIMULATE-FAILURE crash-after-election, node: s1}
  - {at: 2s, command: SENTINEL FAILOVER mymaster COORDINATED, node: s1}
expect:
  events: [{event: +elected-leader, node: s1}, {event: +sdown, subject: s1, count: 4}]
---
name: a simulated crash after a coordinated promotion
duration: 10s
version: valkey
steps:
  - {at: 1s, command: SENTINEL SIMULATE-FAILURE crash-after-promotion, node: s1}
  - {at: 2s, command: SENTINEL FAILOVER mymaster COORDINATED, node: s1}
expect:
  events: [{event: +promoted-slave, node: s1}, {event: +sdown, subject: s1, count: 4}]
