# While the replica that it promoted is down, a leader neither ends its failover nor times out. Until
# it ends, it answers its peers only about the old master. Here the promoted replica moves to a new
# address just after its promotion. The other two sentinels mark it down, but the quorum is 3.
#
# Way out: SENTINEL SET a quorum of 2, which would also have avoided it.
name: trap-stuck-leader
description: The promoted replica vanishes, and its leader waits for it for ever.
duration: 120s

sentinel: {quorum: 3, down-after-milliseconds: 1000, failover-timeout: 3000}

steps:
  - {at: 1s, crash: m1}
  - {when: +slave-reconf-sent, restart: current-master, address: new}
  - {at: 25s, restart: m1}

expect:
  failovers: 1
  events:
    - {event: +failover-end, never: true}
