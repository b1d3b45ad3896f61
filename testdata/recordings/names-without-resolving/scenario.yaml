name: names-without-resolving
duration: 10s
cluster: {replicas: 1, sentinels: 2}
sentinel: {down-after-milliseconds: 2000}
dns: {}
steps:
  - {at: 1s, restart: s1, set: {resolve-hostnames: no}}
  - {at: 3s, crash: m1}
