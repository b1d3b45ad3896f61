# Uses every key of the format.
name: everything
description: "Every key: once"
seed: 18446744073709551615
duration: 2h
version: valkey
start: cold
cluster: {replicas: 1, sentinels: [s1, s2, watch.example], clients: 1}
groups:
  cache: {count: 2, sentinel: {quorum: 1}}
  queue:
    master: q.0
    replicas: [q.1, q.2]
    clients: [app]
    redis: {appendonly: yes, save: [3600 1, 300 100]}
    client: {write-every: 10ms}
    overrides: {s1: {failover-timeout: 9000}}
    watched-by: [s1, s2]
hosts: {box: [q.0, s1], spare: q.2}
zones: {east: [box, q.1], west: [s2, spare]}
sentinel: {down-after-milliseconds: 5000, rename-command: {CONFIG: renamed-1}}
redis: {repl-backlog-size: 64mb, rename-command: CONFIG renamed-1, save: ""}
client: {timeout: 2s}
nodes:
  q.1: {replica-priority: 0}
  s2: {down-after-milliseconds: 2000, announce-port: 26380}
network:
  latency: 300us
  jitter: 0
  loss: 1%
  cross-zone: {latency: 2ms}
  links: [{between: [east, app], latency: 1.5ms, jitter: 1ms, loss: 0.001}]
  tcp-syn-linear-timeouts: 0
dns: {lookup-time: 1ms, failure-time: 5s, fail: []}
steps:
  - {at: 0s, crash: q.0}
  - {at: 1s, stop: [q.1, s1]}
  - {at: 2s, power-off: east}
  - {at: 3s, restart: q.0, disk: wiped, config: original, set: {replicaof: current-master}, address: new, group: queue}
  - {at: 4s, join: watch.example, myid: s1}
  - {at: 5s, leave: s2}
  - {at: 6s, every: 1m, times: 3, pause: current-master, for: 3s}
  - {every: 10m, busy: q.1, for: 6s}
  - {when: +elected-leader, fail-disk: event-node, for: 1m}
  - {at: 1m, when: {event: +sdown, node: s1, subject: q.0, after: 1s}, times: 2, clock-jump: leader, by: -1d}
  - {at: 7s, partition: [[box], [others]]}
  - {at: 8s, cut: [east, west]}
  - {at: 9s, cut-one-way: [s1, all-sentinels]}
  - {at: 10s, heal: all}
  - {at: 11s, network: {latency: 50ms}, between: [s1, s2]}
  - {at: 12s, dns: {fail: q.0}}
  - {at: 13s, command: SENTINEL FAILOVER queue COORDINATED, node: s1}
  - {at: 14s, reseed: 7}
expect:
  failovers: 1
  elections: {min: 1}
  master: cache1-r1
  failover-time: {min: 1s, max: 10s}
  two-masters: 0
  no-master: {max: 1m}
  write-outage: {max: 1m}
  lost-writes: 0
  no-dual-master: true
  converges: 30s
  groups: {queue: {master: [q.1, q.2]}}
  clients: {app: {lost-writes: {max: 5}}}
  events:
    - +odown
    - {event: -tilt, never: true}
    - {event: +sdown, node: s1, subject: q.0, group: queue, after: 1s, before: 1m, count: {min: 1, max: 2}}
  replies: [{command: sentinel failover, node: s1, after: 1s, before: 1m, contains: OK}]
replay: {model: 1, digest: "0123"}
