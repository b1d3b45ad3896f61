# The scripts of the redis-ha chart 4.39.0, with haproxy.enabled=true: a rollout replaces every pod.
# docs/kubernetes.md tells how this was recorded. sentsim verify cannot record it.
name: chart-redis-ha-rollout
duration: 380s

cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {quorum: 2, down-after-milliseconds: 10000, failover-timeout: 180000, parallel-syncs: 5}
redis: {save: 900 1, min-replicas-to-write: 1, min-replicas-max-lag: 5}
nodes:
  c2: {kind: haproxy, check-every: 1s, check-timeout: 2s, rise: 1, fall: 1, connect-timeout: 4s, sentinel-votes: 2}
workloads:
  server: {chart: redis-ha}

steps:
  - {at: 5s, rollout: server}
