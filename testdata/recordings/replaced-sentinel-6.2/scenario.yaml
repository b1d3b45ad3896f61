name: replaced-sentinel-6.2
description: On Redis 6.2 a sentinel's old id still counts after it returns with a new one, and a full sync starts at once.
version: redis-6.2
duration: 45s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000}
steps:
  - {at: 1s, restart: s3, disk: wiped}
  - {at: 14s, crash: m1}
  - {at: 22s, restart: m1}
