# Described at https://redis.io/docs/latest/operate/oss_and_stack/management/sentinel/
# in the section on Docker and NAT.
#
# The replicas sit behind port mapping. They replicate well, but the address that the master lists
# for them leads nowhere, and that is the one that sentinels use. All looks healthy from the data
# nodes' side until the master dies and there is no replica to promote.
#
# Fix: announce addresses that can be reached: --set nodes=null
name: unreachable-announced-address
description: Replicas announce addresses that the sentinels cannot reach, so none can be promoted.
duration: 40s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
nodes:
  r1: {replica-announce-ip: 172.17.0.2}
  r2: {replica-announce-ip: 172.17.0.3}

steps:
  - {at: 10s, crash: m1}

expect:
  failovers: 0
  events:
    - -failover-abort-no-good-slave
