# The built-in clusters-merge, with a password for one of the clusters.
name: clusters-merge-cured
duration: 60s

cluster: {sentinels: 6, clients: 1}
groups:
  shop: {master-name: mymaster, watched-by: [s1, s2, s3]}
  blog: {master-name: mymaster, watched-by: [s4, s5, s6], redis: {requirepass: blog, masterauth: blog}, sentinel: {auth-pass: blog}}
sentinel: {quorum: 2, down-after-milliseconds: 3000, failover-timeout: 10000}

steps:
  - {at: 2s, leave: shop-m1}
  - {at: 30s, restart: blog-r1, address: shop-m1}

expect:
  groups:
    blog: {master: blog-m1, lost-writes: 0}
  events:
    - {event: +sentinel, node: s4, subject: s1, never: true}
