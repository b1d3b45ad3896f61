# A sentinel sends a hello in every tick until one is answered, and sends nothing more, not even a
# PING, while 100 commands are unanswered. Here a paused master holds back the hellos, and the reply to
# an earlier PING arrives late, when the link is already full. No PING is then waiting, so the sentinel
# neither counts the silence nor replaces the connection. When the master's host vanishes, nothing tells it.
#
# Way out: SENTINEL FAILOVER on any sentinel, or restart the sentinels.
name: trap-jammed-link
description: The master is gone, and no sentinel ever marks it down.
duration: 120s

steps:
  - {at: 1s, network: {latency: 4s}}
  - {at: 1s, command: CLIENT PAUSE 60000 WRITE, node: m1}
  - {at: 20s, network: {latency: 200us}}
  - {at: 40s, power-off: m1}
  - {at: 41s, restart: m1, address: new}

expect:
  failovers: 0
  events:
    - {event: +odown, never: true}
