# A master that was down during its failover restarts as a master: nobody could rewrite its config.
# A sentinel demotes it only after seeing it in that role for 8 s, which takes two INFO replies 10 s
# apart. A client that still has its address writes to it meanwhile, and loses those writes.
name: old-master-returns
description: The crashed master comes back as a master, and stays one for about 10 s.
duration: 50s

cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
nodes:
  c1: {kind: pinned}

steps:
  - {at: 5s, crash: m1}
  - {at: 20s, restart: m1}

expect:
  failovers: 1
  two-masters: {min: 8s, max: 12s}
  clients:
    c1: {lost-writes: {min: 80}}
  events:
    - {event: +convert-to-slave, subject: m1}
