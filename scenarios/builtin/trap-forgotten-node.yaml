# A sentinel repairs only the nodes on its list, and adds to that list only from its master's INFO.
# Here SENTINEL RESET removes the dead old master from the lists. It returns as a master, attached to
# nobody, and is never found again. So is a node that returns at a new address, or a replica that
# first attaches to a master that has just been replaced.
#
# Way out: REPLICAOF on the stray node.
name: trap-forgotten-node
description: The old master returns after SENTINEL RESET, and no sentinel remembers it.
duration: 120s

sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}

steps:
  - {at: 1s, crash: m1}
  - {at: 20s, command: SENTINEL RESET mymaster, node: all-sentinels}
  - {at: 25s, restart: m1}

expect:
  two-masters: {min: 94s}
  events:
    - {event: +convert-to-slave, subject: m1, never: true}
