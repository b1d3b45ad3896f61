# The scripts of Bitnami's redis chart 23.1.1, with sentinel.enabled=true: a rollout replaces every pod.
# docs/kubernetes.md tells how this was recorded. sentsim verify cannot record it.
name: chart-bitnami-redis-rollout
duration: 100s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 60000, failover-timeout: 180000}
redis: {appendonly: yes}
dns: {}
workloads:
  node: {chart: bitnami-redis}

steps:
  - {at: 5s, rollout: node}
