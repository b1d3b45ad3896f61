description: The master's name fails and returns, so a replica that restarted meanwhile can sync.
duration: 9s
cluster: {replicas: 1, sentinels: 1}
sentinel: {quorum: 1, down-after-milliseconds: 30000}
dns: {}
redis: {repl-diskless-sync-delay: 0}
steps:
  - {at: 500ms, dns: {fail: [m1]}}
  - {at: 1s, restart: r1}
  - {at: 2s, dns: {fail: []}}
  - {at: 1900ms, command: INFO replication, node: r1}
  - {at: 8s, command: INFO replication, node: r1}
expect:
  replies:
    - {command: INFO, before: 2s, contains: "master_link_status:down"}
    - {command: INFO, after: 2s, contains: "master_link_status:up"}
