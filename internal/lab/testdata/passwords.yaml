duration: 12s
cluster: {clients: 1}
sentinel: {quorum: 4, down-after-milliseconds: 2000, auth-pass: open sesame, requirepass: sesame2, sentinel-pass: sesame2}
redis: {requirepass: open sesame, masterauth: open sesame}
nodes:
  s2: {quorum: 3}
steps:
  - {at: 1s, crash: m1}
  - {at: 10s, command: SENTINEL CONFIG GET *, node: s1}
  - {at: 10s, command: CONFIG SET requirepass sesame3, node: r1}
  - {at: 11s, command: PING, node: r1}
expect:
  failovers: 1
  write-outage: {max: 8s}
  replies:
    - {command: SENTINEL CONFIG, contains: sentinel-pass}
    - {command: PING, contains: PONG}
