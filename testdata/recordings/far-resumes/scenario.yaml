name: far-resumes
description: A distant replica resumes again and again, and writes are refused during each handshake.
duration: 15s
cluster: {clients: 1}
network: {links: [{between: [m1, r1], latency: 100ms}]}
redis: {min-replicas-to-write: 2}
steps:
  - {at: 2s, every: 3s, command: CLIENT KILL TYPE replica, node: m1}
