name: monitors-a-replica
description: The sentinels start from files that name a replica as the master.
duration: 40s
start: cold
cluster: {clients: 1}
client: {sentinels: [s1, s2, s3]}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 10000, monitor: r1}
steps:
  - {at: 1s, join: [s1, s2, s3]}
