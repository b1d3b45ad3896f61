name: lossy-full-sync
duration: 45s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 8000}
network: {links: [{between: [m1, r1], loss: 20%, latency: 10ms}]}
redis: {min-replicas-to-write: 2, repl-diskless-sync-delay: 2}
steps:
  - {at: 2s, restart: r1}
  - {at: 22s, restart: r1}
