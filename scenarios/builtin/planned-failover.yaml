# A failover by command that loses no acknowledged write. On Valkey 9 and later, use
# SENTINEL FAILOVER mymaster COORDINATED. Elsewhere:
#
# 1. Refuse writes on the master, and WAIT until every replica has every write.
# 2. Make the master a replica of itself: it is read-only, and sends its replicas nothing more.
#    The pause is for Redis 6.2, where Lua scripts ignore min-replicas-to-write.
# 3. Send SENTINEL FAILOVER.
# 4. When every sentinel names the new master, point the old one at it and close its clients.
#
# For real servers, set SENTINELS="redis://HOST:26379 redis://HOST:26379 ..." and run this in sh or bash:
#
# (
#   master() { redis-cli -u "$1" SENTINEL GET-MASTER-ADDR-BY-NAME mymaster | xargs; }
#   field() { redis-cli -u "$1" SENTINEL MASTER mymaster | grep -A 1 -x "$2" | tail -n 1; }
#   each() { for s in $SENTINELS; do "$1" "$s" "${2-}"; done; }
#   first=${SENTINELS%% *}; was=$(master "${first:?set SENTINELS}"); replicas=$(field "$first" num-slaves)
#   old() { redis-cli -h "${was% *}" -p "${was#* }" "$@"; }
#   new() { each master | grep -vxF "$was" | grep -m 1 ' [0-9][0-9]*$'; }
#   get() { old CONFIG GET "$1" | tail -n 1; }
#   stop() { echo "No failover: $1" >&2; exit 1; }
#   undo() { old REPLICAOF NO ONE; stop "$1; the old master takes writes again"; }
#   synced() { printf '%s\n' "$@" "WAIT $replicas 10000" | old | xargs | grep -qx "OK[0-9 ]* $replicas"; }
#   usual=$(get min-replicas-to-write); unfence() { old CONFIG SET min-replicas-to-write "$usual"; old CLIENT UNPAUSE; }
#   [ "$(get replica-read-only)" = yes ] && [ "$(get min-replicas-max-lag)" != 0 ] ||
#     stop "the master must answer, with replica-read-only yes and min-replicas-max-lag above 0"
#   limit=$(($(field "$first" failover-timeout) / 1000 + 30))
#   synced 'CONFIG SET min-replicas-to-write 99' 'PUBLISH planned-failover now' && synced 'CLIENT PAUSE 60000 WRITE' &&
#     old REPLICAOF $was | grep -qx OK || { unfence; stop "a replica is down or lags, or a command was refused"; }
#   unfence; end=$(($(date +%s) + limit))
#   redis-cli -u "$first" SENTINEL FAILOVER mymaster | grep NOGOODSLAVE && undo "no replica can be promoted"
#   while { [ -z "$(new)" ] || each master | grep -qxF "$was"; } && [ "$(date +%s)" -lt "$end" ]; do
#     each field flags | grep -q failover_in_progress || [ "$(new)" ] || [ "$(master "$first")" != "$was" ] ||
#       undo "the sentinels refused it or gave up"
#     sleep 0.1
#   done
#   to=$(new) || { echo "Not finished in $limit s: the old master stays read-only, as a replica may be promoted" >&2; exit 1; }
#   old REPLICAOF $to; old CLIENT KILL TYPE normal; old CONFIG REWRITE
# )
name: planned-failover
description: A planned failover that loses no write, with about 1.5 s of refused ones.
duration: 25s

cluster: {replicas: 2, sentinels: 3, clients: 2}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}
nodes: {c2: {kind: lettuce}}

steps:
  - {at: 5s, command: CONFIG SET min-replicas-to-write 99, node: m1}
  - {at: 5200ms, command: CLIENT PAUSE 60000 WRITE, node: m1}
  - {at: 5200ms, command: REPLICAOF m1 6379, node: m1}
  - {at: 5200ms, command: CONFIG SET min-replicas-to-write 0, node: m1}
  - {at: 5200ms, command: CLIENT UNPAUSE, node: m1}
  - {at: 5200ms, command: SENTINEL FAILOVER mymaster, node: s1}
  - {at: 5200ms, when: {event: +switch-master, after: 200ms}, command: REPLICAOF current-master 6379, node: m1}
  - {at: 5200ms, when: {event: +switch-master, after: 200ms}, command: CLIENT KILL TYPE normal, node: m1}
  - {at: 5200ms, when: {event: +switch-master, after: 200ms}, command: CONFIG REWRITE, node: m1}

expect:
  failovers: 1
  lost-writes: 0
  no-dual-master: true
  write-outage: {max: 2s}
