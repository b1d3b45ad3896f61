# Reported at https://github.com/redis/redis/issues/11642
#
# A script deletes the master's pod every two minutes. Writes should resume in 5 s, and take
# up to a minute. The chart gives each new pod's sentinel a new id, at a new address, so the other sentinels
# count every old one as a voter for ever. Elections then fail until the newest sentinel, which knows
# fewest of the dead, is the candidate. The report gives the symptom; this cause follows from its
# chart's staticID: false. It ran Redis 5, and the time that a pod takes to start is chosen.
#
# Fix: ids that go with the pod's name (staticID: true): --set workloads.redis.scripts.sentinelId=fixed
name: master-pod-deleted-often
description: Each deleted pod leaves a dead voter behind, so elections begin to fail.
duration: 10m
version: redis-6.2

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 4000, failover-timeout: 3000}
redis: {appendonly: yes}
workloads:
  redis:
    startTime: 60s
    redis: {storage: claim}
    scripts: {master: ask}

steps:
  - {at: 10s, every: 2m, delete-pod: current-master}

expect:
  write-outage: {min: 10s}
  events: [-failover-abort-not-elected]
