name: busy-master
description: A script keeps the master busy, first for too short a time to matter and then until it is killed.
duration: 40s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {busy-reply-threshold: 1000}
steps:
  - {at: 2s, busy: m1, for: 1500ms}
  - {at: 8s, busy: m1, for: 15s}
