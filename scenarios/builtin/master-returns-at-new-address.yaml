# Reported at https://github.com/bitnami/charts/issues/5418
#
# The first pod is set up to start as a master, with a sentinel beside it. It is deleted, a replica
# is promoted, and the pod comes back at another address. The old sentinels know only the old one,
# so nobody demotes it: there are two masters for ever, and what c2 writes to it is never replicated.
#
# Fix: a stable address (--set steps.1.address=null), or a start-up script that asks the sentinels
# for the master (--set steps.1.set.replicaof=current-master).
name: master-returns-at-new-address
description: The old master's pod returns at a new address, and nobody ever demotes it.
duration: 120s

cluster: {replicas: 2, sentinels: 3, clients: 2}
hosts:
  pod0: [m1, s1]
  pod1: [r1, s2]
  pod2: [r2, s3]
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
nodes:
  c2: {kind: pinned}

steps:
  - {at: 5s, leave: pod0}
  - {at: 30s, join: pod0, disk: wiped, address: new}

expect:
  failovers: 1
  two-masters: {min: 89s}
  events:
    - {event: +convert-to-slave, never: true}
