name: far-passwords-failover
duration: 35s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000, auth-pass: a}
network: {latency: 100ms}
redis: {requirepass: a, masterauth: a, min-replicas-to-write: 1, repl-diskless-sync-delay: 0}
steps:
  - {at: 2s, restart: [r1, r2]}
  - {at: 14s, command: SENTINEL FAILOVER mymaster, node: s1}
