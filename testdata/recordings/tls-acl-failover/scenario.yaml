name: tls-acl-failover
description: A failover and a rejoin with only TLS, the default user off, and the least rights.
duration: 35s
cluster: {clients: 1}
redis:
  port: 0
  tls-port: 6379
  tls-replication: yes
  bind: self
  protected-mode: yes
  user:
    - default off resetpass
    - app on >app ~* +@all
    - replica on >copy +psync +replconf +ping
    - watcher on >watch &* +multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill
  masteruser: replica
  masterauth: copy
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000, port: 0, tls-port: 26379, tls-replication: yes, auth-user: watcher, auth-pass: watch}
client: {kind: go-redis, username: app, password: app}
steps:
  - {at: 2s, crash: m1}
  - {at: 10s, restart: m1}
