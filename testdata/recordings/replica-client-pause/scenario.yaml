name: replica-client-pause
duration: 22s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 10000}
client: {write-every: 100ms, wait-replicas: 2, wait-timeout: 200ms}
steps:
  - {at: 2s, command: CLIENT PAUSE 2000 WRITE, node: r1}
  - {at: 8s, command: CLIENT PAUSE 3000 ALL, node: r2}
