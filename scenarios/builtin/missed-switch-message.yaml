# Reported at https://github.com/redis/jedis/pull/1566
#
# The client asks for the master once, and from then on relies on +switch-master messages. Pub/sub
# keeps nothing for an absent subscriber, and the failover happens while the client is cut off. It
# subscribes again, hears nothing, and sends every write to m1, which is now a read-only replica.
#
# Fix: ask again with each new subscription, as Jedis now does: --set client.ask-on-subscribe=yes
name: missed-switch-message
description: A client that is cut off during the failover never learns of it.
duration: 120s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
client: {kind: jedis, ask-on-subscribe: no, keepalive: 5s 1s 3}

steps:
  - {at: 5s, partition: [[c1], [others]]}
  - {at: 20s, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 45s, heal: all}

expect:
  failovers: 1
  write-outage: {min: 114s}
