# Reported at https://github.com/redis/redis/issues/12865
#
# A sentinel has one current epoch for all its groups, and counts only votes of that epoch. When a
# hundred masters fail together, each new election raises the epoch and cancels votes already cast for
# other groups. Those candidates give up, and their groups wait two failover-timeouts.
#
# It takes elections that overlap. The 8 ms for a config rewrite are read from the reporter's log; the
# jitter is chosen. Without them the sentinels handle all groups in step, and the votes mostly hold.
#
# The report has no fix. It does not happen when one master fails, and is rarer with fewer groups.
name: many-groups-one-epoch
description: When 100 masters fail at once, elections cancel each other's votes and groups recover late.
seed: 1
duration: 120s

cluster: {sentinels: 5}
groups:
  shard: {count: 100, replicas: 1}
zones:
  rack: [
    shard1-m1, shard2-m1, shard3-m1, shard4-m1, shard5-m1, shard6-m1, shard7-m1, shard8-m1,
    shard9-m1, shard10-m1, shard11-m1, shard12-m1, shard13-m1, shard14-m1, shard15-m1, shard16-m1,
    shard17-m1, shard18-m1, shard19-m1, shard20-m1, shard21-m1, shard22-m1, shard23-m1, shard24-m1,
    shard25-m1, shard26-m1, shard27-m1, shard28-m1, shard29-m1, shard30-m1, shard31-m1, shard32-m1,
    shard33-m1, shard34-m1, shard35-m1, shard36-m1, shard37-m1, shard38-m1, shard39-m1, shard40-m1,
    shard41-m1, shard42-m1, shard43-m1, shard44-m1, shard45-m1, shard46-m1, shard47-m1, shard48-m1,
    shard49-m1, shard50-m1, shard51-m1, shard52-m1, shard53-m1, shard54-m1, shard55-m1, shard56-m1,
    shard57-m1, shard58-m1, shard59-m1, shard60-m1, shard61-m1, shard62-m1, shard63-m1, shard64-m1,
    shard65-m1, shard66-m1, shard67-m1, shard68-m1, shard69-m1, shard70-m1, shard71-m1, shard72-m1,
    shard73-m1, shard74-m1, shard75-m1, shard76-m1, shard77-m1, shard78-m1, shard79-m1, shard80-m1,
    shard81-m1, shard82-m1, shard83-m1, shard84-m1, shard85-m1, shard86-m1, shard87-m1, shard88-m1,
    shard89-m1, shard90-m1, shard91-m1, shard92-m1, shard93-m1, shard94-m1, shard95-m1, shard96-m1,
    shard97-m1, shard98-m1, shard99-m1, shard100-m1]
sentinel: {quorum: 3, down-after-milliseconds: 30000, failover-timeout: 30000, save-time: 8ms}
network: {jitter: 10ms}

steps:
  - {at: 2s, power-off: rack}

expect:
  events:
    - -failover-abort-not-elected
    - {event: +promoted-slave, after: 90s}
