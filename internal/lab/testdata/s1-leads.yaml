# Only s1 has a quorum that can be reached, so only s1 stands. It needs the votes of both others.
duration: 20s
cluster: {clients: 1}
sentinel: {quorum: 4, down-after-milliseconds: 2000, failover-timeout: 10000}
nodes:
  s1: {quorum: 3}
  r2: {replica-priority: 10}
steps:
  - {at: 1s, crash: m1}
  - {at: 18s, command: INFO replication, node: r1}
expect:
  master: r2
  failovers: 1
  events:
    - {event: +vote-for-leader, subject: s1, count: 3}
    - {event: +promoted-slave, node: s1, subject: r2}
    - {event: +config-update-from, count: 2}
    - {event: +switch-master, subject: r2, count: 3}
  replies:
    - {command: INFO, contains: "master_host:10.0.0.3"}
    - {command: INFO, contains: "master_link_status:up"}
