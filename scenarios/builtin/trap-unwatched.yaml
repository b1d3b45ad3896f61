# After a failover the group is removed from every sentinel, say by a script that meant to add it
# again. All looks well until the old master returns: there is nobody left to demote it.
#
# Way out: SENTINEL MONITOR with the new master's address, and REPLICAOF on the old one.
name: trap-unwatched
description: No sentinel monitors the group any more, so the old master stays one.
duration: 120s

sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}

steps:
  - {at: 1s, crash: m1}
  - {at: 20s, command: SENTINEL REMOVE mymaster, node: all-sentinels}
  - {at: 25s, restart: m1}

expect:
  two-masters: {min: 94s}
