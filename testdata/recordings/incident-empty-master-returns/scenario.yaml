# Reported at https://github.com/apecloud/kubeblocks/issues/10753
#
# The master loses its disk and is back, empty, before down-after-milliseconds has passed. To the
# sentinels it has only rebooted. The replica syncs from it and discards the only copy of the data.
# master-reboot-down-after-period does not help, since an empty master answers PONG at once.
#
# Fix: keep it down until the failover is over: --set steps.1.at=45s
name: empty-master-returns
description: A master that restarts empty, too soon for a failover, wipes its replica.
duration: 90s

cluster: {replicas: 1, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 20000, failover-timeout: 20000}
redis: {appendonly: yes}

steps:
  - {at: 15s, crash: m1}
  - {at: 29s, restart: m1, disk: wiped}

expect:
  failovers: 0
  lost-writes: {min: 145}
  events:
    - {event: +reboot, subject: m1}
    - {event: +sdown, never: true}
