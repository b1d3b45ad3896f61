name: save-point-before-crash
description: The master crashes just after a save point is reached.
duration: 15s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
redis: {save: 60 100 10 30}
steps:
  - {at: 3.2s, crash: m1}
  - {at: 4s, restart: m1}
