name: busy-replica-wait
description: WAIT does not count a replica that is running a script.
duration: 20s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 10000}
redis: {busy-reply-threshold: 300}
client: {wait-replicas: 2}
steps:
  - {at: 2s, busy: r2, for: 2s}
