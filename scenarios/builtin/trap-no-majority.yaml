# A leader needs a majority of all the sentinels that it has ever met. Three of those are long gone,
# so three votes of six are not enough. That goes unnoticed until the master moves to a new address.
#
# Way out: SENTINEL FAILOVER, which needs no votes. SENTINEL RESET would now forget the replicas too.
name: trap-no-majority
description: The master's address is gone, and dead sentinels leave the live ones without a majority.
duration: 120s

sentinel: {quorum: 2, stale-sentinels: 3, down-after-milliseconds: 1000, failover-timeout: 3000}

steps:
  - {at: 1s, restart: m1, address: new}

expect:
  failovers: 0
  events:
    - {event: -failover-abort-not-elected, after: 100s}
