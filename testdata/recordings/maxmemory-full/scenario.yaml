name: maxmemory-full
description: A full master refuses writes and is not failed over, until it is given more memory.
duration: 15s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
steps:
  - {at: 2s, command: CONFIG SET maxmemory 1, node: m1}
  - {at: 10s, command: CONFIG SET maxmemory 100mb, node: m1}
