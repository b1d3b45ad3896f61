# A sentinel looks a name up only when it dials, and keeps the old IP address if that fails. While
# r1's name does not resolve, r2 takes over its address, and the sentinels' links for r1 connect to
# r2. Those links are healthy, so they are never dialled again. r1 returns elsewhere as a master, and
# the sentinels go on seeing a good replica in its place.
#
# Way out: REPLICAOF on r1, and SENTINEL RESET to fix the links.
name: trap-stale-name
description: The links for one name lead to another node, which has taken over its IP address.
duration: 120s

dns: {}
sentinel: {resolve-hostnames: yes, announce-hostnames: yes, down-after-milliseconds: 1000, failover-timeout: 3000}

steps:
  - {at: 1s, restart: r2, address: r1}
  - {at: 25s, restart: r1, set: {replicaof: no one}}

expect:
  two-masters: {min: 94s}
  events:
    - {event: +convert-to-slave, never: true}
