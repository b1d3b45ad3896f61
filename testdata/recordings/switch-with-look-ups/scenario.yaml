name: switch-with-look-ups
duration: 15s
cluster: {replicas: 3, sentinels: 1}
sentinel: {quorum: 1, parallel-syncs: 3}
dns: {}
steps:
  - {at: 1s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 1500ms, dns: {lookup-time: 300ms}}
