# Reported at https://github.com/spotahome/redis-operator/issues/550
#
# Two clusters in one Kubernetes cluster both call their master mymaster, as the operator makes them.
# The pod of shop's master is deleted, and a replica of blog is created again at its IP address. Sentinels
# never forget a node, so shop's reconnect to that address. There both clusters' sentinels hear each
# other's hellos, under the same name. shop has failed over once, so its config epoch is the higher:
# blog's sentinels switch to shop's master, and make blog's master its replica. All of blog's data is gone.
#
# Another master name keeps the sentinels apart, but shop's still take the replica for their own.
# A password or a port for each cluster keeps them out altogether.
#
# Fix: --set groups.blog.redis.requirepass=blog --set groups.blog.redis.masterauth=blog --set groups.blog.sentinel.auth-pass=blog
# Or:  --set groups.blog.redis.port=6380
name: clusters-merge
description: Two clusters share a master name, a pod's address is reused, and one loses all its data.
duration: 70s

cluster: {sentinels: 6, clients: 1}
groups:
  shop: {master-name: mymaster, watched-by: [s1, s2, s3]}
  blog: {master-name: mymaster, watched-by: [s4, s5, s6]}
sentinel: {quorum: 2, down-after-milliseconds: 3000, failover-timeout: 10000}

steps:
  - {at: 2s, leave: shop-m1}
  - {at: 30s, restart: blog-r1, address: shop-m1}

expect:
  groups:
    blog: {master: [shop-r1, shop-r2], lost-writes: {min: 300}}
    shop: {lost-writes: {max: 1}}
  events:
    - {event: +sentinel, node: s4, subject: s1}
