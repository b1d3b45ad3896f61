# With priority and offset equal, the smaller run id wins. Run ids are random, so the winner changes
# with the seed; --explain shows the ranking.
name: select-by-run-id
description: Between equal replicas, the one with the smaller run id is promoted.
duration: 30s

cluster: {replicas: 2, sentinels: 3}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
  - {at: 5s, crash: m1}

expect:
  failovers: 1
  master: [r1, r2]
