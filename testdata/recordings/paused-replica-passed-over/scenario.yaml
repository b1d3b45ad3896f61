name: paused-replica-passed-over
description: A replica under CLIENT PAUSE falls behind, loses the selection and needs a full sync.
duration: 20s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
client: {wait-replicas: 2, wait-timeout: 250ms}
steps:
  - {at: 2s, command: CLIENT PAUSE 2000 WRITE, node: r1}
  - {at: 6s, command: CLIENT PAUSE 2500 WRITE, node: r2}
  - {at: 8s, crash: m1}
