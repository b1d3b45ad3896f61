- seed: 1
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1}
    sentinel: {bind: '* -::*', protected-mode: "no", requirepass: peer, sentinel-pass: peer}
    client: {sentinel-password: peer}
    nodes: {m1: {port: "0", tls-port: "6379"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 2
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: wrong, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -replconf\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 3
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +@all"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +@all"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +@all resetchannels &news"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 4
  server: redis-7.0.15
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}, s2: {user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}, s3: {user: "app on >app +@all\ndefault off\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 5
  server: redis-8.8.0
  cluster:
    redis: {bind: '127.0.0.1 -::1', masterauth: copy, masteruser: replica, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 6
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: self other, port: "0", tls-port: "26379", tls-replication: "yes"}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 7
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: default on >another ~* &* +@all}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 8
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", tls-port: "26379"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill nopass"}, r2: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill nopass"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 9
  server: redis-8.8.0
  cluster:
    redis: {tls-port: "6380"}
    sentinel: {bind: self, tls-port: "26380", tls-replication: "no"}
    nodes: {m1: {bind: self, tls-replication: "no"}, r1: {bind: self, tls-replication: "no"}, r2: {bind: 127.0.0.1 self, tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 10
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 11
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, tls-port: "6380", tls-replication: "yes"}
    sentinel: {bind: self, tls-port: "26380", tls-replication: "yes", user: default on nopass ~* &* +@all -sentinel}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 12
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', masterauth: data, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: 0.0.0.0, protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26380", tls-replication: "yes"}
    client: {password: data, sentinel-password: peer}
    nodes: {r2: {user: default on >data ~* &* +@all off}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 13
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379"}
    sentinel: {auth-pass: data, bind: '* -::*', port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {m1: {tls-replication: "no"}, r1: {tls-replication: "yes"}, r2: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 14
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', user: default on nopass ~* &* +@all -@connection}
    sentinel: {bind: 0.0.0.0, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 2+2, down 2+2, down 2+2', promoted: false, fails-over: false}
- seed: 15
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: data, protected-mode: "yes", requirepass: data, tls-port: "6380", tls-replication: "no"}
    sentinel: {auth-pass: data, bind: self, protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26380", tls-replication: "no"}
    client: {password: data, sentinel-password: peer}
    nodes: {r1: {user: default on >data ~* &* +@all -@fast}, r2: {user: default on >data ~* &* +@all -@fast}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 16
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 17
  server: redis-8.8.0
  cluster:
    redis: {user: default on nopass ~* &* +@all -info}
    sentinel: {bind: self}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 18
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -subscribe"}, r1: {protected-mode: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {protected-mode: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 19
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {port: "0", tls-port: "6379", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {port: "0", tls-port: "6379", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {tls-port: "6380", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -client +client|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 20
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, port: "0", protected-mode: "no", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-user: watcher, bind: self 127.0.0.1, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -slaveof"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -slaveof"}, s1: {auth-pass: wrong}, s2: {auth-pass: watch}, s3: {auth-pass: watch}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, up 0+1, up 0+1', promoted: false, fails-over: false}
- seed: 21
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -replconf\nwatcher on >old >watch &* +@all -@write -multi"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 22
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-user: watcher, bind: self, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {bind: '* -::*'}, r1: {bind: '* -::*'}, r2: {bind: 127.0.0.1}, s1: {auth-pass: watch}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 23
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: data, protected-mode: "yes", requirepass: data, tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: '* -::*', port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {m1: {bind: self, port: "0", tls-port: "6379"}, r1: {bind: 127.0.0.1 self, port: "0", tls-port: "6379"}, r2: {bind: 127.0.0.1 self, tls-port: "6380"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 24
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -info"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", protected-mode: "no", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 25
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "no", requirepass: data, user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >old >watch &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 127.0.0.1}
    client: {password: app, username: app}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 26
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 27
  server: valkey-9.1.0
  cluster:
    redis: {bind: 127.0.0.1 self, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 28
  server: redis-7.0.15
  cluster:
    redis: {bind: self 127.0.0.1, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all -psync\nwatcher on >old >watch allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, user: default on nopass ~* &* +@all -sentinel}
    client: {password: app, username: app}
    nodes: {m1: {masterauth: wrong}, r1: {masterauth: copy}, r2: {masterauth: copy}}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 29
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, port: "0", protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: data, sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 30
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1}
    client: {password: app, username: app}
    nodes: {m1: {masterauth: wrong}, r1: {masterauth: copy}, r2: {masterauth: copy}, s1: {port: "0", tls-port: "26379"}, s2: {user: default on nopass ~* &* +@all}, s3: {user: default on nopass ~* &* +@all}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 31
  server: valkey-9.1.0
  cluster:
    redis: {tls-replication: "yes"}
    sentinel: {bind: 0.0.0.0}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 32
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', protected-mode: "yes", user: default on nopass ~* &* +@all -ping}
    sentinel: {protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 33
  server: redis-8.8.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {bind: self other}, r1: {bind: self other}, r2: {bind: other self}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 34
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379"}
    sentinel: {auth-pass: data, bind: '* -::*', port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {m1: {tls-replication: "yes"}, r1: {tls-replication: "no"}, r2: {tls-replication: "no"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 35
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {protected-mode: "yes"}, s2: {protected-mode: "no"}, s3: {protected-mode: "no"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 36
  server: redis-7.0.15
  cluster:
    redis: {masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self other, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {m1: {user: default on >data ~* &* +@all -@pubsub}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 37
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting off"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 38
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 39
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", tls-port: "26380", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {protected-mode: "yes"}, s2: {requirepass: peer}, s3: {requirepass: peer}}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 40
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 41
  server: redis-8.8.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {tls-replication: "no"}, r1: {tls-replication: "no"}, r2: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 42
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {s2: {requirepass: peer}, s3: {requirepass: peer}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 43
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: self 127.0.0.1, port: "0", protected-mode: "no", requirepass: peer, sentinel-pass: peer, tls-port: "26379"}
    client: {sentinel-password: peer}
    nodes: {m1: {user: default on nopass ~* &* +@all -info}, s1: {tls-replication: "yes"}, s2: {tls-replication: "no"}, s3: {tls-replication: "no"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 44
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@all -@write"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@all -@write -replicaof"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@all -@write -replicaof"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 45
  server: redis-8.8.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {s3: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 46
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {bind: self other, user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {bind: 127.0.0.1, user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {bind: 127.0.0.1, user: "app on >app ~* +@all\ndefault off\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 47
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill resetchannels &__sentinel__:*"}
    sentinel: {auth-pass: watch, bind: self other, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {auth-user: watcher}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 48
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: '127.0.0.1 -::1', port: "0", tls-port: "26379", tls-replication: "yes"}
    nodes: {s2: {user: default off}, s3: {user: default off}}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 49
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@all -@write -info"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 50
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, protected-mode: "yes", sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 51
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*'}
    sentinel: {bind: self 127.0.0.1}
    nodes: {m1: {user: default on >another ~* &* +@all}, r1: {port: "0", tls-port: "6379", tls-replication: "yes"}, r2: {port: "0", tls-port: "6379", tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 52
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting nopass"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 53
  server: redis-8.8.0
  cluster:
    redis: {masterauth: wrong, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 54
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, port: "0", tls-port: "26379", tls-replication: "no", user: default on nopass ~* &* +@all -publish}
    client: {password: data}
    nodes: {r1: {user: default on >data ~* &* +@all -info}, r2: {user: default on >data ~* &* +@all -info}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 55
  server: valkey-9.1.0
  cluster:
    redis: {user: default on nopass ~* &* +@all -psync +sync}
    sentinel: {bind: '* -::*', protected-mode: "yes", requirepass: peer}
    client: {sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 56
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping -@admin -@dangerous\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping -@admin -@dangerous\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@pubsub"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping -@admin -@dangerous\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@pubsub"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 57
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >old >watch allchannels +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, protected-mode: "yes", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 58
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {r1: {requirepass: data}, r2: {requirepass: data}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 59
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, port: "0", protected-mode: "yes", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 60
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: 0.0.0.0}
    client: {password: data}
    nodes: {r1: {tls-replication: "yes"}, r2: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 61
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch allchannels +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other}
    client: {password: app, username: app}
    nodes: {s3: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+1, up 2+1, down 0+0', promoted: true, fails-over: true, redundant: true}
- seed: 62
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -@keyspace"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 63
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", protected-mode: "yes", sentinel-pass: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -client +client|kill"}, r2: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -client +client|kill"}, s1: {sentinel-user: peer}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 64
  server: redis-7.0.15
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch &* +@all -@write -publish"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, up 2+0, up 2+0', promoted: false, fails-over: false}
- seed: 65
  server: redis-8.8.0
  cluster:
    sentinel: {bind: self, protected-mode: "yes", requirepass: peer}
    client: {sentinel-password: peer}
    nodes: {r2: {user: default on nopass ~* &* +@all off}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 66
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch allchannels +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", protected-mode: "yes", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 67
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, user: default on >data ~* &* +@all -@dangerous}
    client: {password: app, username: app}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 68
  server: redis-7.0.15
  cluster:
    redis: {bind: other, masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all off\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "no", requirepass: peer, sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 69
  server: redis-8.8.0
  cluster:
    sentinel: {bind: self, protected-mode: "yes", requirepass: peer}
    client: {sentinel-password: peer}
    nodes: {r1: {protected-mode: "yes"}, r2: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 70
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", requirepass: peer, sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all -@dangerous\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all -@dangerous\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all -@dangerous off\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 71
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, masteruser: replica, protected-mode: "no", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@keyspace"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other}
    client: {password: app, username: app}
    nodes: {m1: {masterauth: copy}, r1: {masterauth: wrong}, r2: {masterauth: wrong}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 72
  server: redis-7.0.15
  cluster:
    redis: {tls-port: "6380", tls-replication: "no"}
    sentinel: {bind: '* -::*', port: "0", tls-port: "26379", tls-replication: "no"}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 73
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch allchannels +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, protected-mode: "no", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 74
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: data, protected-mode: "yes", requirepass: data, user: default off}
    sentinel: {auth-pass: data, bind: self}
    client: {password: data}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 75
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 127.0.0.1 self, user: default on nopass ~* &* +@all -ping}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 76
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {masterauth: wrong}, r1: {masterauth: copy}, r2: {masterauth: copy}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 77
  server: redis-8.8.0
  cluster:
    redis: {bind: 0.0.0.0, port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: self other, protected-mode: "yes", requirepass: peer, tls-replication: "yes"}
    client: {sentinel-password: peer}
    nodes: {s1: {port: "0", tls-port: "26379"}, s2: {port: "0", tls-port: "26379"}, s3: {tls-port: "26380"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 78
  server: redis-6.2.6
  cluster:
    redis: {masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: 127.0.0.1 self, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
    nodes: {m1: {bind: self 127.0.0.1}, r1: {bind: '127.0.0.1 -::1'}, r2: {bind: '127.0.0.1 -::1'}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 79
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping -ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 80
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: default on >data ~* &* +@all -client}
    sentinel: {auth-pass: data, bind: '* -::*', port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 81
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@connection"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 2+2, down 2+2, down 2+2', promoted: false, fails-over: false}
- seed: 82
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 83
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "yes", tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
    nodes: {m1: {tls-replication: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -client"}}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 84
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, tls-port: "26380", tls-replication: "yes", user: default on >data ~* &* +@all -@dangerous}
    client: {password: app, username: app}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 85
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, protected-mode: "no", requirepass: data}
    sentinel: {auth-pass: data, bind: 0.0.0.0, protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {password: data, sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 86
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 87
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all -@admin\nwatcher on >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {s3: {bind: '127.0.0.1 -::1'}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 88
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, tls-port: "6380", tls-replication: "no"}
    sentinel: {bind: self other, tls-port: "26380", tls-replication: "yes"}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 89
  server: redis-8.8.0
  cluster:
    redis: {port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, port: "0", protected-mode: "yes", requirepass: peer, tls-port: "26379", tls-replication: "yes", user: default on >peer ~* &* +@all -@admin}
    client: {password: data, sentinel-password: peer}
    nodes: {m1: {masterauth: data}, r1: {masterauth: data, user: default on >data ~* &* +@all -ping}, r2: {user: default on >data ~* &* +@all -ping}}
  outcome: {stays: true, writes: false, in-sync: r1, sentinels: 'up 1+2, up 1+2, up 1+2', promoted: false, fails-over: false}
- seed: 90
  server: redis-6.2.6
  cluster:
    redis: {bind: self, port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: '* -::*', port: "0", protected-mode: "yes", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {sentinel-password: peer}
    nodes: {r1: {user: default on nopass ~* &* +@all -@dangerous}, r2: {user: default on nopass ~* &* +@all -@dangerous}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 91
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: data, protected-mode: "no", requirepass: data}
    sentinel: {auth-pass: data, bind: self}
    client: {password: data}
    nodes: {s2: {user: default on nopass ~* &* +@all -ping}, s3: {user: default on nopass ~* &* +@all -ping}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 92
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {s2: {user: default on nopass ~* &* +@all -sentinel}, s3: {user: default on nopass ~* &* +@all -sentinel}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 93
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', tls-replication: "yes"}
    sentinel: {protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {sentinel-password: app, sentinel-username: app}
    nodes: {s2: {tls-port: "26380"}, s3: {tls-port: "26380"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 94
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self other}
    client: {password: data}
    nodes: {m1: {port: "0", tls-port: "6379"}, r2: {user: default on >data ~* &* +@all -@slow}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 95
  server: valkey-9.1.0
  cluster:
    redis: {port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: '* -::*', port: "0", tls-port: "26379", tls-replication: "yes"}
    nodes: {s2: {user: default on >another ~* &* +@all}, s3: {user: default on >another ~* &* +@all}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 96
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {bind: 0.0.0.0}, r1: {bind: other}, r2: {bind: other}, s1: {user: default on nopass ~* &* +@all resetchannels}, s2: {user: default on nopass ~* &* +@all -publish}, s3: {user: default on nopass ~* &* +@all -publish}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 97
  server: redis-8.8.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: data, protected-mode: "no"}
    sentinel: {auth-pass: data, bind: '* -::*'}
    client: {password: data}
    nodes: {m1: {requirepass: data, user: default on >data ~* &* +@all -subscribe}, r1: {requirepass: another, user: default on >another ~* &* +@all -subscribe}, r2: {requirepass: another, user: default on >another ~* &* +@all -subscribe}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, up 2+0, up 2+0', promoted: false, fails-over: false}
- seed: 98
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all\nwatcher on >watch &* +@all -@write resetchannels &news"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 99
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", requirepass: another, sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 100
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0}
    sentinel: {requirepass: peer}
    client: {sentinel-password: peer}
    nodes: {s1: {bind: 127.0.0.1 self, protected-mode: "no"}, s2: {bind: self other, protected-mode: "yes"}, s3: {bind: self other, protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 101
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@all -@pubsub -@pubsub"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, up 2+0, up 2+0', promoted: false, fails-over: false}
- seed: 102
  server: redis-6.2.6
  cluster:
    redis: {masterauth: data, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, protected-mode: "no", requirepass: peer, sentinel-pass: peer, tls-port: "26380", tls-replication: "yes"}
    client: {password: data, sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 103
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', masterauth: data, protected-mode: "yes", requirepass: data, tls-port: "6380", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: '127.0.0.1 -::1', tls-port: "26380", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 104
  server: redis-7.0.15
  cluster:
    redis: {masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: 0.0.0.0}
    client: {password: data}
    nodes: {r1: {user: default on >data ~* &* +@all off}, r2: {user: default on >data ~* &* +@all off}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 105
  server: redis-8.8.0
  cluster:
    redis: {bind: 0.0.0.0}
    sentinel: {bind: 0.0.0.0}
    nodes: {m1: {user: default on nopass ~* &* +@all -config +config|get}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 106
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", protected-mode: "no", sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {sentinel-pass: peer}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 107
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 108
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
    nodes: {s2: {protected-mode: "yes"}, s3: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 109
  server: redis-8.8.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping -psync +sync\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all -sentinel"}, s2: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}, s3: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 110
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 111
  server: valkey-9.1.0
  cluster:
    redis: {user: default on nopass ~* &* +@all -publish}
    sentinel: {protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, up 2+0, up 2+0', promoted: false, fails-over: false}
- seed: 112
  server: redis-7.0.15
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all -replconf\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 113
  server: redis-8.8.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", requirepass: data, user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*'}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 114
  server: redis-6.2.6
  cluster:
    redis: {bind: self, tls-port: "6380", tls-replication: "yes"}
    sentinel: {bind: 0.0.0.0, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 115
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "no"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -@transaction"}, r1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r2: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 116
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping -psync +sync\nwatcher on >watch allchannels +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", requirepass: peer, tls-port: "26380", tls-replication: "no"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 117
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@transaction"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 118
  server: redis-6.2.6
  cluster:
    redis: {tls-port: "6380", tls-replication: "no"}
    sentinel: {bind: '* -::*', sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {sentinel-password: app, sentinel-username: app}
    nodes: {s1: {protected-mode: "yes"}, s2: {protected-mode: "no"}, s3: {protected-mode: "no"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 119
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 120
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', masterauth: copy, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", protected-mode: "yes", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -exec"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -exec"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 121
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: data, protected-mode: "yes", requirepass: data, tls-port: "6380", tls-replication: "yes"}
    sentinel: {auth-pass: data, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 122
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', protected-mode: "yes", tls-replication: "yes"}
    sentinel: {bind: self, protected-mode: "no", requirepass: peer}
    client: {sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 123
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill resetpass"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill resetpass"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 124
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', tls-port: "6380", tls-replication: "yes"}
    sentinel: {bind: self 127.0.0.1, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 125
  server: redis-8.8.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@admin"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {tls-replication: "yes"}, r1: {tls-replication: "yes"}, r2: {tls-replication: "no"}}
  outcome: {stays: true, writes: true, in-sync: r1, sentinels: 'up 1+2, up 1+2, up 1+2', promoted: false, fails-over: false}
- seed: 126
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {bind: self 127.0.0.1}, r1: {bind: self 127.0.0.1}, r2: {bind: 127.0.0.1}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 127
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -config"}, r1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r2: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 128
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self other, port: "0", protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {s1: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all -@admin"}, s2: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}, s3: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 129
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 130
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: self other, port: "0", tls-port: "26379", tls-replication: "yes"}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 131
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 132
  server: redis-7.0.15
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data}
    client: {password: data}
    nodes: {m1: {user: default on >data ~* &* +@all -@dangerous}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 133
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}, s2: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client -client"}, s3: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client -client"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 134
  server: redis-6.2.6
  cluster:
    redis: {bind: self, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
    nodes: {m1: {user: default on >data ~* &* +@all -script}, r1: {user: default on >data ~* &* +@all -@slow}, r2: {user: default on >data ~* &* +@all -@slow}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 135
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 136
  server: redis-7.0.15
  cluster:
    redis: {masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, protected-mode: "yes", requirepass: peer, tls-replication: "yes"}
    client: {password: data, sentinel-password: peer}
    nodes: {r2: {user: default on >data ~* &* +@all -@dangerous}, s1: {port: "0", tls-port: "26379"}, s2: {port: "0", tls-port: "26379"}, s3: {tls-port: "26380"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 137
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", protected-mode: "yes", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {r1: {masterauth: copy}, r2: {masterauth: copy}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 138
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", tls-port: "26379", tls-replication: "no"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 139
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', tls-port: "6380"}
    nodes: {m1: {user: default on nopass ~* &* +@all off}, r1: {user: default on nopass ~* &* +@all off}, r2: {user: default on nopass ~* &* +@all -@transaction}}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 140
  server: redis-7.0.15
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 141
  server: redis-8.8.0
  cluster:
    redis: {bind: 127.0.0.1 self, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 142
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@pubsub"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, up 2+0, up 2+0', promoted: false, fails-over: false}
- seed: 143
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0, tls-port: "6380", tls-replication: "no"}
    sentinel: {bind: self other, tls-port: "26380", tls-replication: "no", user: default on nopass ~* &* +@all -client}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 144
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", protected-mode: "no", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 145
  server: redis-8.8.0
  cluster:
    redis: {masterauth: wrong, protected-mode: "yes", requirepass: data, user: default on >data ~* &* +@all -replicaof}
    sentinel: {auth-pass: data, bind: '* -::*'}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 146
  server: redis-6.2.6
  cluster:
    redis: {masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379"}
    sentinel: {auth-pass: data, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {m1: {tls-replication: "yes"}, r1: {bind: other, tls-replication: "no"}, r2: {bind: 127.0.0.1, tls-replication: "no"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 147
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -@dangerous\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -@dangerous\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 148
  server: redis-7.0.15
  cluster: {}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 149
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, tls-port: "6380"}
    sentinel: {bind: 0.0.0.0, protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 150
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, port: "0", protected-mode: "yes", requirepass: peer, tls-port: "26379", tls-replication: "yes", user: default on >peer ~* &* +@all -client}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >old >watch allchannels +@all"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >old >watch allchannels +@all"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >old >watch allchannels +@all -@connection -client +client|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 151
  server: valkey-9.1.0
  cluster:
    sentinel: {bind: self 127.0.0.1}
    nodes: {m1: {bind: other self}, r1: {bind: self other}, r2: {bind: self other, user: default on nopass ~* &* +@all -config}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
  others: [{stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}]
- seed: 152
  server: redis-7.0.15
  cluster:
    redis: {bind: self, masterauth: wrong, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: default on >data ~* &* +@all -replicaof}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 153
  server: redis-8.8.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all -ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes", user: default on >peer ~* &* +@all resetchannels}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 154
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, protected-mode: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, protected-mode: "yes", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all"}, r1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all -slaveof"}, r2: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all -slaveof"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 155
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: '* -::*', port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +@all"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 156
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, sentinel-pass: wrong}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 157
  server: redis-8.8.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '127.0.0.1 -::1', protected-mode: "yes", requirepass: peer, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 158
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r1: {user: "app on >app ~* +@all\ndefault on nopass ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r2: {user: "app on >app ~* +@all\ndefault on nopass ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 159
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, port: "0", tls-port: "6379"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -@admin\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -@admin\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 160
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@all -@write nopass"}, r1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@all -@write"}, r2: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@all -@write"}, s2: {protected-mode: "yes"}, s3: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 161
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping -ping\nwatcher on >old >watch &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, requirepass: another, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 162
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, protected-mode: "yes"}
    sentinel: {protected-mode: "yes", requirepass: peer}
    client: {sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 163
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {tls-replication: "yes"}, r1: {tls-replication: "no"}, r2: {tls-replication: "no"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 164
  server: redis-7.0.15
  cluster:
    redis: {bind: other, masterauth: copy, masteruser: replica, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {user: "app on >app +@all\ndefault on >data ~* &* +@all -@dangerous\npeer on >peer allchannels +@all"}, s2: {user: "app on >app +@all\ndefault on >data ~* &* +@all -@dangerous\npeer on >peer allchannels +@all -sentinel"}, s3: {user: "app on >app +@all\ndefault on >data ~* &* +@all -@dangerous\npeer on >peer allchannels +@all -sentinel"}}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 165
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: 0.0.0.0}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 166
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379"}
    sentinel: {auth-pass: data, bind: self, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {m1: {tls-replication: "no", user: default on >data ~* &* +@all -@slow}, r1: {tls-replication: "yes"}, r2: {tls-replication: "yes"}}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'up 0+0, up 0+0, up 0+0', promoted: false, fails-over: false}
- seed: 167
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy ~* +@all -replconf\nwatcher on >old >watch &* +@all -@write"}, r1: {user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch &* +@all -@write"}, r2: {user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch &* +@all -@write"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 168
  server: redis-7.0.15
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "no", requirepass: peer, tls-port: "26380", tls-replication: "no"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 169
  server: redis-8.8.0
  cluster:
    redis: {bind: self, port: "0", tls-port: "6379"}
    sentinel: {bind: self 127.0.0.1, port: "0", tls-port: "26379", tls-replication: "yes"}
    nodes: {m1: {tls-replication: "yes"}, r1: {tls-replication: "no"}, r2: {tls-replication: "no"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 170
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", tls-port: "26379", tls-replication: "yes", user: default on nopass ~* &* +@all -client}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 171
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all -replconf\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all -replconf\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, s1: {user: default on nopass ~* &* +@all resetchannels}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 172
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-user: watcher, bind: 0.0.0.0, tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {tls-replication: "no"}, r1: {tls-replication: "yes"}, r2: {tls-replication: "yes"}, s1: {auth-pass: watch, port: "0", tls-port: "26379"}, s2: {port: "0", tls-port: "26379"}, s3: {tls-port: "26380"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 173
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 174
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {bind: self other}, r1: {bind: self other}, r2: {bind: 127.0.0.1 self}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 175
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-user: watcher, bind: self 127.0.0.1, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {auth-pass: wrong}, s2: {auth-pass: watch}, s3: {auth-pass: watch}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, up 2+1, up 2+1', promoted: true, fails-over: false}
- seed: 176
  server: redis-7.0.15
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, tls-port: "6380", tls-replication: "no"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all -@dangerous\nreplica on >old >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 177
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch allchannels +@all -config +config|get"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 178
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -exec"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 179
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@connection nopass"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 2+2, down 2+2, down 2+2', promoted: false, fails-over: false}
- seed: 180
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: '* -::*', port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 181
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, protected-mode: "no", requirepass: data}
    sentinel: {auth-pass: data, bind: self other, port: "0", tls-port: "26379"}
    client: {password: data}
    nodes: {r1: {bind: other self}, r2: {bind: other self}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 182
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, tls-port: "6380", tls-replication: "yes", user: default on nopass ~* &* +@all resetchannels &news}
    sentinel: {bind: 0.0.0.0, protected-mode: "no", requirepass: peer, tls-port: "26380", tls-replication: "yes"}
    client: {sentinel-password: peer}
    nodes: {s3: {user: default on >peer ~* &* +@all -@admin}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, up 2+0, up 2+0', promoted: false, fails-over: false}
- seed: 183
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', tls-port: "6380", tls-replication: "yes"}
    sentinel: {tls-port: "26380", tls-replication: "yes"}
    nodes: {r1: {masterauth: wrong}, r2: {masterauth: wrong, protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 184
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch &* +@all -exec"}, r1: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch &* +@all"}, r2: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >watch &* +@all"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 185
  server: redis-8.8.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, user: default on nopass ~* &* +@all -client}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 186
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
    nodes: {r1: {masterauth: copy}, r2: {masterauth: copy}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 187
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-user: watcher, bind: self other, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 188
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: wrong, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, protected-mode: "yes", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 189
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
    nodes: {s2: {user: default off}, s3: {user: default off}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 190
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, port: "0", tls-port: "6379"}
    sentinel: {bind: '* -::*', protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {sentinel-password: app, sentinel-username: app}
    nodes: {r2: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 191
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "no", requirepass: data, user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: other self, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 192
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, bind: self other, port: "0", protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {auth-user: watcher}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 193
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -ping"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 2+2, down 2+2, down 2+2', promoted: false, fails-over: false}
- seed: 194
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 195
  server: valkey-9.1.0
  cluster:
    redis: {bind: self}
    sentinel: {bind: self other, protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 196
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {r2: {user: default on >data ~* &* +@all -psync +sync}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 197
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "no"}
    sentinel: {auth-pass: data, protected-mode: "no", requirepass: peer, sentinel-pass: peer, tls-port: "26380", tls-replication: "no"}
    client: {password: data, sentinel-password: peer}
    nodes: {m1: {user: default off}}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 198
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: other, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 199
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill off -role"}
    sentinel: {auth-pass: watch, auth-user: watcher, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 200
  server: redis-7.0.15
  cluster:
    redis: {bind: self}
    sentinel: {bind: 0.0.0.0}
    nodes: {s2: {tls-replication: "yes"}, s3: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 201
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*'}
    sentinel: {bind: 0.0.0.0, protected-mode: "yes", sentinel-pass: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 202
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all -@write -@connection"}, r1: {user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all -@write -@connection"}, r2: {user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all -@write resetchannels -@connection"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 2+2, down 2+2, down 2+2', promoted: false, fails-over: false}
- seed: 203
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, protected-mode: "yes"}
    sentinel: {auth-user: watcher}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@all -@fast"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@all"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@all"}, s1: {auth-pass: watch, tls-replication: "yes"}, s3: {auth-pass: watch}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 2+0', promoted: false, fails-over: false}
- seed: 204
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r1: {tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r2: {tls-replication: "no", user: "app on >app ~* +@all\ndefault off\nreplica on >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting nopass"}}
  outcome: {stays: true, writes: true, in-sync: r1, sentinels: 'up 1+2, up 1+2, up 1+2', promoted: true, fails-over: true}
- seed: 205
  server: redis-8.8.0
  cluster:
    redis: {masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -subscribe"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -subscribe"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 206
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", protected-mode: "yes", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all resetchannels &news"}, r1: {user: "app on >app ~* +@all\ndefault off\nreplica on >old >copy ~* +@all -ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all"}, r2: {user: "app on >app ~* +@all\ndefault off\nreplica on >old >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 207
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0}
    sentinel: {bind: self 127.0.0.1}
    nodes: {r1: {protected-mode: "yes"}, r2: {protected-mode: "yes", tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1, sentinels: 'up 1+2, up 1+2, up 1+2', promoted: false, fails-over: false}
- seed: 208
  server: redis-7.0.15
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all -replconf\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s3: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+1, up 2+1, down 0+0', promoted: false, fails-over: false}
- seed: 209
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, port: "0", protected-mode: "no", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: data, sentinel-password: peer}
    nodes: {r2: {user: default on >data ~* &* +@all -@dangerous}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 210
  server: redis-6.2.6
  cluster:
    redis: {tls-port: "6380", tls-replication: "no"}
    sentinel: {tls-port: "26380", tls-replication: "no"}
    nodes: {s2: {user: default on nopass ~* &* +@all -sentinel}, s3: {user: default on nopass ~* &* +@all -sentinel}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 211
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1}
    client: {password: app, username: app}
    nodes: {s2: {user: default on nopass ~* &* +@all -sentinel}, s3: {user: default on nopass ~* &* +@all -sentinel}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 212
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {masterauth: wrong}, r1: {masterauth: copy}, r2: {masterauth: copy}, s1: {user: default on nopass ~* +@all}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 213
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all -@write -@pubsub"}
    sentinel: {auth-pass: watch, auth-user: watcher, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
    nodes: {m1: {masterauth: copy, requirepass: data}, r1: {masterauth: wrong}, r2: {masterauth: copy, requirepass: data}}
  outcome: {stays: true, writes: true, in-sync: r2, sentinels: 'up 1+0, up 1+0, up 1+0', promoted: false, fails-over: false}
- seed: 214
  server: redis-6.2.6
  cluster:
    redis: {bind: self, masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
    nodes: {s2: {protected-mode: "yes"}, s3: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 215
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: '* -::*'}
    client: {password: data}
    nodes: {m1: {user: default on >data ~* &* +@all off}}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 216
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, port: "0", tls-port: "26379", tls-replication: "no"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 217
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s2: {requirepass: another}, s3: {requirepass: another}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 218
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@transaction"}, r1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@transaction"}, r2: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@transaction -@admin"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 219
  server: valkey-9.1.0
  cluster:
    sentinel: {bind: 127.0.0.1 self, protected-mode: "yes", requirepass: peer}
    client: {sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 220
  server: redis-7.0.15
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, tls-replication: "yes", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", protected-mode: "no", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {port: "0", tls-port: "6379"}, r2: {port: "0", tls-port: "6379"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 221
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: 0.0.0.0}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 222
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', masterauth: copy, protected-mode: "no", tls-replication: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {masteruser: replica}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 223
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, port: "0", protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 224
  server: redis-7.0.15
  cluster:
    redis: {bind: '127.0.0.1 -::1', masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self 127.0.0.1}
    client: {password: data}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 225
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -role"}, r1: {tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill resetpass"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 226
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 227
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1}
    client: {password: app, username: app}
    nodes: {s1: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 228
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self other, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 229
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping -ping\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 230
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', tls-port: "6380", tls-replication: "yes"}
    sentinel: {protected-mode: "yes", requirepass: peer, tls-port: "26380", tls-replication: "yes"}
    client: {sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 231
  server: valkey-9.1.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off\nreplica on >old >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 232
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "no"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26380", tls-replication: "no"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@slow resetchannels &news"}, r2: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@slow -config"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 233
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*'}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 234
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on nopass ~* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {s1: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}, s2: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all -ping"}, s3: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all -ping"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 235
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, port: "0", protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: data, sentinel-password: peer}
    nodes: {m1: {user: default on >data ~* &* +@all -psync}, r1: {user: default off}, r2: {user: default off}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 236
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, port: "0", tls-port: "6379", tls-replication: "no", user: default on nopass ~* &* +@all -multi}
    sentinel: {bind: self 127.0.0.1, port: "0", protected-mode: "no", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 237
  server: redis-8.8.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 238
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all -@dangerous\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r2: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all -@dangerous\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >old >watch &* +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 239
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 240
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', tls-port: "6380", tls-replication: "no"}
    sentinel: {bind: self 127.0.0.1, requirepass: another, tls-port: "26380", tls-replication: "no"}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 241
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 242
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self other}
    client: {password: data}
    nodes: {r2: {user: default on >data ~* &* +@all -@transaction}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 243
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -exec"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 244
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {bind: self 127.0.0.1, user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@all -@write -info"}, r1: {bind: '127.0.0.1 -::1', user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@all -@write"}, r2: {bind: self 127.0.0.1, user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@all -@write resetchannels"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 245
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*'}
    sentinel: {bind: 0.0.0.0}
    nodes: {s1: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 246
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +@all"}, r1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +@all"}, r2: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +@all -client"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
  others: [{stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}]
- seed: 247
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1}
    client: {password: app, username: app}
    nodes: {s2: {user: default on nopass ~* &* +@all -publish}, s3: {user: default on nopass ~* &* +@all -publish}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 248
  server: redis-7.0.15
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self}
    client: {password: app, username: app}
    nodes: {r2: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1, sentinels: 'up 1+2, up 1+2, up 1+2', promoted: true, fails-over: true}
- seed: 249
  server: redis-8.8.0
  cluster:
    redis: {bind: '* -::*', port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {port: "0", tls-port: "26379", tls-replication: "yes", user: default on nopass ~* &* +@all -ping}
    nodes: {r2: {protected-mode: "yes", user: default on nopass ~* &* +@all -ping}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 250
  server: redis-6.2.6
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@transaction"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -@transaction"}, s3: {user: default on nopass ~* +@all}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 251
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, protected-mode: "yes", requirepass: peer}
    client: {password: data, sentinel-password: peer}
    nodes: {s2: {user: default on >peer ~* &* +@all -publish}, s3: {user: default on >peer ~* &* +@all -publish}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 252
  server: redis-7.0.15
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy ~* +@all\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: other, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 253
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch allchannels +@all -ping"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26380", tls-replication: "no"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 2+2, down 2+2, down 2+2', promoted: false, fails-over: false}
- seed: 254
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1}
    client: {password: app, username: app}
    nodes: {r1: {masterauth: copy}, r2: {masterauth: copy}, s3: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true}
- seed: 255
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {r1: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r2, sentinels: 'up 1+2, up 1+2, up 1+2', promoted: true, fails-over: true}
- seed: 256
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, port: "0", tls-port: "6379", tls-replication: "no"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379"}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch &* +@all"}, r1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -psync\nwatcher on >watch &* +@all"}, r2: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -psync\nwatcher on >watch &* +@all"}, s1: {tls-replication: "yes"}, s2: {tls-replication: "no"}, s3: {tls-replication: "no"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 257
  server: redis-8.8.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 258
  server: redis-6.2.6
  cluster:
    redis: {masterauth: data, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "no"}
    sentinel: {protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {m1: {bind: self other}, r1: {bind: self other}, r2: {bind: '127.0.0.1 -::1'}, s1: {auth-pass: data}, s2: {auth-pass: wrong}, s3: {auth-pass: data}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+1, down 0+0, up 2+1', promoted: true, fails-over: true, redundant: true}
- seed: 259
  server: valkey-9.1.0
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "yes", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all -@write resetpass"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all -@write resetpass resetchannels"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +@all -@write resetpass"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 260
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on >old >watch allchannels +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >old >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 261
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: '* -::*', user: default on nopass ~* &* +@all -sentinel}
    client: {password: data}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 262
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: data, protected-mode: "yes", requirepass: data, tls-port: "6380", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: '* -::*', tls-port: "26380", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 263
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 264
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: '127.0.0.1 -::1', port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
    nodes: {s1: {user: default on >another ~* &* +@all}}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 265
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "no"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, requirepass: peer, tls-port: "26380", tls-replication: "no"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -replconf\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -replconf\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill nopass"}, r2: {user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping -replconf\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill nopass"}, s1: {protected-mode: "no"}, s2: {protected-mode: "yes"}, s3: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 266
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: data, protected-mode: "no", requirepass: data, tls-port: "6380", tls-replication: "no"}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, tls-port: "26380", tls-replication: "no"}
    client: {password: data}
    nodes: {r1: {user: default on nopass ~* &* +@all}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: false}
- seed: 267
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", tls-port: "6379", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, port: "0", protected-mode: "yes", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {tls-replication: "no"}, r1: {tls-replication: "yes"}, r2: {tls-replication: "no"}}
  outcome: {stays: true, writes: false, in-sync: r1, sentinels: 'up 1+2, up 1+2, up 1+2', promoted: false, fails-over: false}
- seed: 268
  server: redis-7.0.15
  cluster:
    redis: {bind: self}
    sentinel: {bind: self, user: default on nopass ~* &* +@all}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 269
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "no"}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, port: "0", protected-mode: "yes", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: data, sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 270
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self other, port: "0", protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {s1: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}, s2: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}, s3: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all -sentinel"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 271
  server: valkey-9.1.0
  cluster:
    sentinel: {bind: self}
    nodes: {s1: {protected-mode: "yes"}, s3: {user: default on nopass ~* &* +@all -@admin}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 272
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {bind: self other}, r1: {bind: 127.0.0.1}, r2: {bind: 127.0.0.1}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 273
  server: redis-8.8.0
  cluster:
    redis: {port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {port: "0", protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, tls-port: "26379", tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {sentinel-password: app, sentinel-username: app}
    nodes: {r1: {bind: 127.0.0.1}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 274
  server: redis-6.2.6
  cluster:
    redis: {tls-replication: "yes"}
    sentinel: {bind: self 127.0.0.1}
    nodes: {r1: {user: default on nopass ~* &* +@all -@connection}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 275
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0, tls-replication: "no"}
    sentinel: {bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {sentinel-password: app, sentinel-username: app}
    nodes: {m1: {tls-port: "6380"}, r1: {tls-port: "6380"}, r2: {port: "0", tls-port: "6379"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 276
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy ~* +@all\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-replication: "yes", user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 277
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self other, protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {password: data, sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 278
  server: redis-6.2.6
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on nopass ~* &* +@all\nreplica on >old >copy +psync +replconf +ping -psync\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", requirepass: peer, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 279
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -client +client|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {m1: {protected-mode: "no"}, r1: {protected-mode: "yes"}, r2: {protected-mode: "no"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 280
  server: redis-7.0.15
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*'}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 281
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 282
  server: redis-6.2.6
  cluster:
    sentinel: {bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer}
    client: {sentinel-password: app, sentinel-username: app}
    nodes: {s1: {user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}, s2: {user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}, s3: {user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client -sentinel"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 283
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, tls-port: "6380", tls-replication: "no"}
    sentinel: {bind: self, tls-port: "26380", tls-replication: "no"}
    nodes: {r1: {protected-mode: "yes"}, r2: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 284
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', tls-replication: "yes"}
    sentinel: {bind: self 127.0.0.1}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+2, up 0+2, up 0+2', promoted: false, fails-over: false}
- seed: 285
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "no"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill nopass"}, r1: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 286
  server: redis-6.2.6
  cluster:
    redis: {bind: self, masterauth: data, protected-mode: "no", requirepass: data}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {r2: {user: default on >data ~* &* +@all -psync}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 287
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, protected-mode: "yes", requirepass: peer}
    client: {password: data, sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 288
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, protected-mode: "no", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {r1: {bind: other self, requirepass: data}, r2: {bind: 127.0.0.1 self, requirepass: data}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 289
  server: redis-8.8.0
  cluster:
    redis: {masterauth: data, protected-mode: "no", requirepass: data}
    sentinel: {auth-pass: data, bind: 0.0.0.0, user: default on nopass ~* &* +@all -sentinel}
    client: {password: data}
  outcome: {stays: true, writes: false, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 290
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, protected-mode: "no", requirepass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 291
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, port: "0", protected-mode: "yes", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\ndefault off resetpass\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d resetchannels &__sentinel__:hello +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 292
  server: redis-7.0.15
  cluster:
    redis: {masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self other, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
    nodes: {r1: {user: default on >data ~* &* +@all -script}, r2: {user: default on >data ~* &* +@all -script}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 293
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, tls-port: "6380", tls-replication: "no", user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch &* +@all -@write -@slow -info"}
    sentinel: {auth-pass: watch, auth-user: watcher, tls-port: "26380", tls-replication: "no"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 0+0, up 0+0, up 0+0', promoted: false, fails-over: false}
- seed: 294
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self other, protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {password: data, sentinel-password: peer}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 295
  server: valkey-9.1.0
  cluster:
    redis: {port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {port: "0", protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {sentinel-password: peer}
    nodes: {r1: {user: default on nopass ~* &* +@all -role}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 296
  server: redis-7.0.15
  cluster:
    redis: {port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: self, port: "0", tls-port: "26379", tls-replication: "yes"}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 297
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: data, protected-mode: "no", requirepass: data}
    sentinel: {auth-pass: data}
    client: {password: data}
    nodes: {r1: {user: default on >data ~* &* +@all -subscribe}, r2: {user: default on >data ~* &* +@all -subscribe}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 298
  server: redis-6.2.6
  cluster:
    redis: {bind: self other, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping -replconf\nwatcher on >watch allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault on >data ~* &* +@all -@dangerous\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 299
  server: valkey-9.1.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self other, protected-mode: "no", sentinel-pass: peer, sentinel-user: peer}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {r1: {user: default on >data ~* &* +@all off}, r2: {user: default on >data ~* &* +@all off}, s1: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}, s2: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}, s3: {user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client -client"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: false, fails-over: false}
- seed: 300
  server: redis-7.0.15
  cluster:
    redis: {masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch allchannels +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 301
  server: redis-8.8.0
  cluster:
    redis: {bind: self other, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self other, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {r2: {user: default on >data ~* &* +@all nopass}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 302
  server: redis-6.2.6
  cluster:
    redis: {tls-port: "6380", tls-replication: "no", user: default on nopass ~* &* +@all -@keyspace}
    sentinel: {bind: self other, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, tls-port: "26380", tls-replication: "no", user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +@all"}
    client: {sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 303
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "no", requirepass: data, user: "app on >app ~* +@all\nreplica on >old >copy ~* +@all\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {r1: {port: "0", tls-port: "6379"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 304
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*'}
    client: {password: app, username: app}
    nodes: {s2: {user: default on nopass ~* &* +@all}, s3: {user: default on nopass ~* &* +@all}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 305
  server: redis-8.8.0
  cluster:
    redis: {bind: self 127.0.0.1, masterauth: copy, masteruser: replica, port: "0", tls-port: "6379", tls-replication: "yes", user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -script"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 306
  server: redis-6.2.6
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy ~* +@all\nwatcher on >old >watch &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: 0.0.0.0, user: default on nopass ~* &* +@all -client}
    client: {password: app, username: app}
    nodes: {s2: {protected-mode: "yes"}, s3: {protected-mode: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 307
  server: valkey-9.1.0
  cluster:
    redis: {masterauth: copy, masteruser: replica, tls-replication: "yes", user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on #baed831623943be39ebf0ef44ae1e9c8fc3eeab51b5f89c113ca410d76a34c1d &* +@all"}
    sentinel: {auth-pass: watch, auth-user: watcher, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: app, username: app}
    nodes: {s3: {sentinel-pass: wrong}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 308
  server: redis-7.0.15
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: '* -::*', port: "0", protected-mode: "no", requirepass: peer, tls-port: "26379", tls-replication: "yes"}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r1: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, r2: {user: "app on >app ~* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd +psync +replconf +ping -ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"}, s3: {user: default on >peer ~* &* +@all -@admin}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 309
  server: redis-8.8.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch allchannels +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting resetchannels"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self}
    client: {password: app, username: app}
    nodes: {s1: {user: default off}, s3: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, up 2+0, down 0+0', promoted: false, fails-over: false}
- seed: 310
  server: redis-6.2.6
  cluster:
    redis: {bind: 127.0.0.1, masterauth: data, protected-mode: "yes", requirepass: data}
    sentinel: {auth-pass: data, bind: self 127.0.0.1, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 311
  server: valkey-9.1.0
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, protected-mode: "no", tls-port: "6380", tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on #6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd ~* +@all\nwatcher on >old >watch resetchannels &__sentinel__:hello +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, tls-port: "26380", tls-replication: "yes"}
    client: {password: app, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 312
  server: redis-7.0.15
  cluster:
    redis: {bind: 0.0.0.0, masterauth: copy, masteruser: replica, tls-port: "6380", user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch &* +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, bind: self other, protected-mode: "yes", requirepass: peer, sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 313
  server: redis-8.8.0
  cluster:
    redis: {bind: self, masterauth: copy, masteruser: replica, protected-mode: "yes"}
    sentinel: {auth-pass: watch, bind: 0.0.0.0, protected-mode: "yes", sentinel-pass: peer, sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on >peer allchannels +@all"}
    client: {password: app, sentinel-password: app, sentinel-username: app, username: app}
    nodes: {m1: {user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r1: {tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"}, r2: {tls-replication: "yes", user: "app on >app ~* +@all\ndefault on >data ~* &* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill -publish"}, s1: {auth-user: watcher}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'up 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 314
  server: redis-6.2.6
  cluster:
    redis: {masterauth: copy, masteruser: replica, protected-mode: "yes", user: "app on >app ~* +@all\nreplica on >copy +psync +replconf +ping\nwatcher on >old >watch allchannels +@all -@write"}
    sentinel: {auth-pass: watch, auth-user: watcher, protected-mode: "no", requirepass: peer, sentinel-pass: peer}
    client: {password: app, sentinel-password: peer, username: app}
    nodes: {m1: {requirepass: data}, r1: {requirepass: another}, r2: {requirepass: data}, s2: {user: default on >data ~* &* +@all -@dangerous}, s3: {user: default on >data ~* &* +@all -@dangerous}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 315
  server: valkey-9.1.0
  cluster:
    redis: {bind: self, masterauth: data, protected-mode: "no", requirepass: data}
    sentinel: {auth-pass: data, bind: 0.0.0.0, protected-mode: "yes", sentinel-user: peer, user: "app on >app +@all\ndefault off resetpass\npeer on #2ffc1d06387ef8bb7a34312b6c6c3f691550684508c3ce7ee3889375a18d6fa0 allchannels +ping +sentinel +publish +client"}
    client: {password: data, sentinel-password: app, sentinel-username: app}
    nodes: {s1: {sentinel-pass: peer}, s2: {sentinel-pass: wrong}, s3: {sentinel-pass: wrong}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 316
  server: redis-7.0.15
  cluster:
    redis: {masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self other, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
- seed: 317
  server: redis-8.8.0
  cluster:
    redis: {bind: other, masterauth: data, port: "0", protected-mode: "no", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: self, port: "0", tls-port: "26379", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: false, in-sync: "", sentinels: 'down 0+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 318
  server: redis-6.2.6
  cluster:
    redis: {bind: '* -::*', masterauth: copy, masteruser: replica, protected-mode: "yes", requirepass: data, user: "app on >app ~* +@all\nreplica on >old >copy +psync +replconf +ping\nwatcher on >watch resetchannels &__sentinel__:hello +@admin +@pubsub +@transaction +@connection +@dangerous +@scripting -ping"}
    sentinel: {auth-pass: watch, auth-user: watcher}
    client: {password: app, username: app}
    nodes: {r1: {tls-replication: "yes"}, r2: {tls-replication: "yes"}}
  outcome: {stays: true, writes: true, in-sync: "", sentinels: 'down 0+2, down 0+2, down 0+2', promoted: false, fails-over: false}
- seed: 319
  server: valkey-9.1.0
  cluster:
    redis: {port: "0", tls-port: "6379", tls-replication: "yes"}
    sentinel: {bind: self, port: "0", protected-mode: "yes", requirepass: peer, sentinel-pass: peer, tls-port: "26379"}
    client: {sentinel-password: peer}
    nodes: {m1: {bind: 127.0.0.1 self}, r1: {bind: self other}, r2: {bind: self other}, s1: {tls-replication: "yes"}, s2: {tls-replication: "no"}, s3: {tls-replication: "no"}}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+0, down 0+0, down 0+0', promoted: false, fails-over: false}
- seed: 320
  server: redis-7.0.15
  cluster:
    redis: {bind: '* -::*', masterauth: data, port: "0", protected-mode: "yes", requirepass: data, tls-port: "6379", tls-replication: "yes"}
    sentinel: {auth-pass: data, bind: '* -::*', tls-port: "26380", tls-replication: "yes"}
    client: {password: data}
  outcome: {stays: true, writes: true, in-sync: r1 r2, sentinels: 'up 2+2, up 2+2, up 2+2', promoted: true, fails-over: true, redundant: true}
