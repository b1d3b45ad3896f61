name: checkout-sessions.production.eu-west-1
description: Names as long as those of a real deployment.
duration: 60s

cluster:
  master: redis-node-1.prod.svc
  replicas: [redis-node-2.prod.svc, redis-node-3.prod.svc]
  sentinels: [redis-sentinel-1.prod.svc, redis-sentinel-2.prod.svc, redis-sentinel-3.prod.svc]
  clients: [checkout-api-7d9f8b6c5d-x2x4k]
zones:
  eu-west-1a.production: [redis-node-1.prod.svc, redis-sentinel-1.prod.svc, checkout-api-7d9f8b6c5d-x2x4k]
  eu-west-1b.production: [redis-node-2.prod.svc, redis-sentinel-2.prod.svc]
  eu-west-1c.production: [redis-node-3.prod.svc, redis-sentinel-3.prod.svc]
sentinel: {down-after-milliseconds: 5000, notification-script: /usr/local/bin/page-the-operator-on-call.sh}

steps:
  - {at: 2s, command: SENTINEL GET-MASTER-ADDR-BY-NAME mymaster, node: redis-sentinel-2.prod.svc}
  - {at: 5s, partition: [[eu-west-1a.production], [others]]}
  - {at: 30s, heal: all}
  - {at: 55s, crash: redis-sentinel-3.prod.svc}

expect: {lost-writes: 0}
