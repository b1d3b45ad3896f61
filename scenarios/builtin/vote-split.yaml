# A sentinel that reaches ODOWN votes for itself and asks the others at once. When the requests take
# longer to arrive than the sentinels' timers are apart, all three stand and nobody wins. There is
# no quick second round: each waits twice the failover-timeout. Not every seed splits; this one does.
name: vote-split
description: On a slow network every sentinel votes for itself, and the retry comes 2 failover-timeouts later.
seed: 2
duration: 60s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 3000, failover-timeout: 10000}
network: {latency: 60ms}

steps:
  - {at: 3s, crash: m1}

expect:
  failovers: 1
  events:
    - {event: +try-failover, before: 10s, count: 3}
    - {event: +elected-leader, before: 25s, never: true}
