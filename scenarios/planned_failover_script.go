package scenarios

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// SecretName stands for what a command is renamed to, in lines to paste.
func SecretName(command string) string { return "YOUR-NAME-FOR-" + command }

// Script does it on real servers. The lines are for sh or bash, and need the variable SENTINELS:
// the URL of each sentinel, with spaces between.
func (f PlannedFailover) Script() []string {
	group := shellescape.Quote(f.Group)
	if f.coordinated() {
		return []string{`valkey-cli -u "${SENTINELS%% *}" ` + f.failover(group)}
	}
	catchUp := "synced '" + fenceMaster + "' 'PUBLISH planned-failover now'"
	unfence := "old " + setMinReplicas + `"$usual"`
	if f.scriptsPassFence() {
		catchUp += " && synced '" + pauseScripts + "'"
		unfence += "; old " + resumeScripts
	}
	script := fmt.Sprintf(plannedFailoverScript, group, unfence, catchUp, f.failover(group), closeClients, saveRole)
	for _, command := range f.Renamed {
		script = strings.NewReplacer("old "+command+" ", "old "+SecretName(command)+" ",
			"'"+command+" ", "'"+SecretName(command)+" ", `"`+command+" ", `"`+SecretName(command)+" ").Replace(script)
	}
	return strings.Split(script, "\n")
}

// scriptCommands are those that the script sends to the master.
var scriptCommands = []string{"CONFIG", "REPLICAOF", "CLIENT", "PUBLISH", "WAIT"}

// WAIT waits for the last write of its own connection. PUBLISH counts as one, and passes the fence.
// The old master takes writes again only if no failover is under way or has happened, or they would be lost.
// That is asked in this order because a sentinel names the new master before it ends its failover.
const plannedFailoverScript = `(
  master() { redis-cli -u "$1" SENTINEL GET-MASTER-ADDR-BY-NAME %[1]s | xargs; }
  field() { redis-cli -u "$1" SENTINEL MASTER %[1]s | grep -A 1 -x "$2" | tail -n 1; }
  each() { for s in $SENTINELS; do "$1" "$s" "${2-}"; done; }
  first=${SENTINELS%%%% *}; was=$(master "${first:?set SENTINELS}"); replicas=$(field "$first" num-slaves)
  old() { redis-cli -h "${was%% *}" -p "${was#* }" "$@"; }
  new() { each master | grep -vxF "$was" | grep -m 1 ' [0-9][0-9]*$'; }
  get() { old CONFIG GET "$1" | tail -n 1; }
  stop() { echo "No failover: $1" >&2; exit 1; }
  undo() { old REPLICAOF NO ONE; stop "$1; the old master takes writes again"; }
  synced() { printf '%%s\n' "$@" "WAIT $replicas 10000" | old | xargs | grep -qx "OK[0-9 ]* $replicas"; }
  usual=$(get min-replicas-to-write); unfence() { %[2]s; }
  [ "$(get replica-read-only)" = yes ] && [ "$(get min-replicas-max-lag)" != 0 ] ||
    stop "the master must answer, with replica-read-only yes and min-replicas-max-lag above 0"
  limit=$(($(field "$first" failover-timeout) / 1000 + 30))
  %[3]s &&
    old REPLICAOF $was | grep -qx OK || { unfence; stop "a replica is down or lags, or a command was refused"; }
  unfence; end=$(($(date +%%s) + limit))
  redis-cli -u "$first" %[4]s | grep NOGOODSLAVE && undo "no replica can be promoted"
  while { [ -z "$(new)" ] || each master | grep -qxF "$was"; } && [ "$(date +%%s)" -lt "$end" ]; do
    each field flags | grep -q failover_in_progress || [ "$(new)" ] || [ "$(master "$first")" != "$was" ] ||
      undo "the sentinels refused it or gave up"
    sleep 0.1
  done
  to=$(new) || { echo "Not finished in $limit s: the old master stays read-only, as a replica may be promoted" >&2; exit 1; }
  old REPLICAOF $to; old %[5]s; old %[6]s
)`
