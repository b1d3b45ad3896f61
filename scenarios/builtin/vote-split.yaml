# A sentinel that reaches ODOWN votes for itself and asks the others at once. When the requests take
# longer to arrive than the sentinels' timers are apart, all three are candidates and nobody wins. There is
# no quick second round: each waits twice the failover-timeout. Not every seed splits; this one does.
#
# This is the smallest case, for learning. split-vote is a reported incident of the same kind.
name: vote-split
description: The small lesson. On a slow network, each of 3 sentinels votes for itself and nobody wins.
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
