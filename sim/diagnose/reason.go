package diagnose

import (
	"cmp"
	"slices"
	"time"
)

// reason is why something happened, or did not, in a form that several findings can use.
type reason struct {
	interval // in which it held
	cause    Cause
	// text is a clause. Said of a node it has no subject, so that it fits one or several: "crashed at 5s".
	text    string
	details []string
	nodes   []string
	fix     fix
	Evidence
	Numbers

	// The rest is for why one node got no answer from another.
	cut    bool          // only that observer is affected
	lag    time.Duration // how long PING may go on being answered
	closes bool          // its connections were closed, which tells the other end
}

// fix is a setting, and how it would change things.
type fix struct{ setting, advice string }

func (f *Finding) suggest(fix fix) { f.Setting, f.Advice = fix.setting, fix.advice }

// because takes over a reason's cause and evidence, and its fix if it has one.
func (f *Finding) because(why reason) {
	f.Cause = why.cause
	f.merge(why.Evidence)
	if why.fix.setting != "" {
		f.suggest(why.fix)
	}
}

func (e *Evidence) merge(more Evidence) {
	e.Certainty = max(e.Certainty, more.Certainty)
	e.Steps, e.Settings = union(e.Steps, more.Steps), union(e.Settings, more.Settings)
	e.Missing = cmp.Or(e.Missing, more.Missing)
	for _, line := range more.Lines {
		if !slices.Contains(e.Lines, line) {
			e.Lines = append(slices.Clip(e.Lines), line)
		}
	}
}

func union[T cmp.Ordered](a, b []T) []T {
	if len(b) == 0 {
		return a
	}
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func blameSetting(names ...string) Evidence { return Evidence{Settings: names} }

var inferred = Evidence{Certainty: Inferred}

// The fixes that several findings share.
var (
	announceFix        = fix{"announce-ip", "A sentinel tells its peers this address, which must lead to it."}
	replicaAnnounceFix = fix{"replica-announce-ip", "A replica's master lists it under this address, which must lead the sentinels to it."}
	renameFix          = fix{"rename-command", "Give the sentinels the same renames as the data nodes, or rename nothing."}
	retryFix           = fix{"failover-timeout", "A sentinel that started an election, or voted in one, waits twice this before it starts another."}
	placeFix           = fix{"cluster.sentinels", "A majority of the sentinels must run, watch the same master and reach each other. It takes three, on separate hosts, to survive one failure."}
	myIDFix            = fix{"myid", "Give each sentinel its own id: remove the myid line before copying a config file."}
	staleFix           = fix{"SENTINEL RESET", "Run it on each sentinel, 30s apart, after one is replaced; or keep ids across restarts."}
	resetFix           = fix{"SENTINEL RESET", "Reset one sentinel at a time, at least 30s apart, and only while the master is up."}
	monitorFix         = fix{"SENTINEL MONITOR", "It must name the master's address, and so must the monitor line of the config file."}
	authPassFix        = fix{"auth-pass", "It must be the data nodes' requirepass, or the password of auth-user there."}
	clientPasswordFix  = fix{"password", "The client's must be the data nodes' requirepass, or its user's password there."}
	maxMemoryFix       = fix{"maxmemory", "Raise it, or let maxmemory-policy evict keys. The model takes each write for a new key."}
	knownReplicaFix    = fix{"known-replica", "Remove the line while that sentinel is stopped. A sentinel orders every node on this list to follow the master."}
	meetFix            = fix{"cluster.sentinels", "Sentinels meet only through the data nodes. Each must have reached the master before it fails."}
	peerPasswordFix    = fix{"sentinel-pass", "It must be the other sentinels' requirepass, or the password of sentinel-user there."}
	masterAuthFix      = fix{"masterauth", "On every data node, the first master too, it must be the others' requirepass, or the password of masteruser there."}
	saveErrorFix       = fix{"stop-writes-on-bgsave-error", "With no, a failed save stops neither writes nor PING."}
	unlistedFix        = fix{"replicaof", "Give the node a stable address or name, or start it as a replica of the master that the sentinels name."}
	keepConfigFix      = fix{"config: original", "Restart from the file that Redis rewrites, not from the one that was first deployed."}
	waitFix            = fix{"wait-replicas", "A client that asks with WAIT learns which writes no replica has yet."}
	clockFix           = fix{"clock-jump", "Let NTP slew the clock, and never step it back. A restart frees a sentinel whose clock has gone back."}
	jamFix             = fix{downAfter, "Lower, a slow connection is more often replaced before it fills. A sentinel's restart frees one that has."}
	durationFix        = fix{"duration", "A longer run would show how it ends."}
)

const forcedSetting = "SENTINEL FAILOVER"

func (r *run) forcedFix(g *group) fix {
	return fix{forcedSetting, r.plan.PlannedFailover(g.data[0].Group).Summary()}
}
