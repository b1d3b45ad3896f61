name: hour
description: Twenty nodes for an hour, with a failover every two minutes and a partition every ten.
duration: 1h

cluster: {replicas: 6, sentinels: 9, clients: 4}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}
network: {latency: 1ms, jitter: 1ms}

steps:
  - {at: 30s, every: 2m, crash: current-master}
  - {when: {event: +promoted-slave, after: 20s}, times: 100, restart: current-replicas}
  - {at: 90s, every: 10m, partition: [[current-master, s1, s2, c1], [others]]}
  - {at: 120s, every: 10m, heal: all}
