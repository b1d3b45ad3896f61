name: replica-listed-twice
duration: 30s
cluster: {replicas: 1, sentinels: 1}
sentinel: {quorum: 1, announce-hostnames: no, down-after-milliseconds: 2000}
dns: {}
steps:
  - {at: 1s, restart: r1, address: new}
  - {at: 18s, command: SENTINEL REPLICAS mymaster, node: s1}
  - {at: 20s, restart: s1}
  - {at: 22s, crash: m1}
