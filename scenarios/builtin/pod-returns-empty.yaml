# Reported at https://github.com/bitnami/charts/issues/31068
#
# Bitnami's valkey chart, with persistence off. The master's pod goes without a failover, and its
# successor starts long before down-after-milliseconds has passed. The start script asks the
# sentinels, which still name that pod, so it starts as an empty master and the replicas copy it.
# The report's log shows that start, but not why the preStop hook had not failed over: here it has none.
#
# Fix: keep the data: --set workloads.valkey-node.redis.storage=claim
name: pod-returns-empty
description: A new pod starts empty as the master, since the sentinels still name it.
duration: 120s
version: valkey

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 60000, failover-timeout: 180000}
redis: {appendonly: yes}
dns: {}
workloads:
  valkey-node:
    chart: bitnami-valkey
    redis: {storage: emptyDir, preStop: none}
    sentinel: {preStop: none}

steps:
  - {at: 20s, delete-pod: valkey-node-0}

expect:
  failovers: 0
  lost-writes: {min: 195}
