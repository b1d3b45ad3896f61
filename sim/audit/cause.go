package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/layout"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Cause is why a failure costs what it does.
type Cause string

// Weaknesses: causes that another layout or setting avoids.
const (
	FewSentinels     Cause = "few-sentinels"
	CrowdedSentinels Cause = "crowded-sentinels" // one host or zone holds too many of them
	QuorumTooHigh    Cause = "quorum-too-high"
	QuorumTooLow     Cause = "quorum-too-low"
	SharedID         Cause = "shared-id"
	StaleSentinels   Cause = "stale-sentinels"
	NoReplica        Cause = "no-replica"
	CrowdedData      Cause = "crowded-data" // one host or zone holds every copy
	PriorityZero     Cause = "priority-zero"
	Unreachable      Cause = "unreachable" // a password, an announced address or a renamed command
	NoPersistence    Cause = "no-persistence"
	SnapshotsOnly    Cause = "snapshots-only"
	SlowLoading      Cause = "slow-loading"
	Unfenced         Cause = "no-min-replicas"
	FenceTooLow      Cause = "min-replicas-too-low"
	FenceTooHigh     Cause = "min-replicas-too-high"
	SerialSyncs      Cause = "parallel-syncs-too-low"
	FalseAlarm       Cause = "false-alarm"
	StuckClient      Cause = "stuck-client"
	Blocked          Cause = "blocked" // no failover, for the reason that the row gives
)

// Limits: causes that no Sentinel deployment is free of.
const (
	TwoHosts    Cause = "two-hosts"
	LagWindow   Cause = "lag-window"
	NoHandOver  Cause = "no-hand-over"
	Detection   Cause = "detection"
	Resync      Cause = "resync"
	SharedEpoch Cause = "shared-epoch"
	Harmless    Cause = "harmless"
)

// Avoidable reports whether the cause is a weakness of the deployment, and not a limit of Sentinel.
func (c Cause) Avoidable() bool {
	return !slices.Contains([]Cause{TwoHosts, LagWindow, NoHandOver, Detection, Resync, SharedEpoch, Harmless}, c)
}

// diagnosis is a cause with its words for one deployment.
type diagnosis struct {
	cause  Cause
	text   string
	detail string // the run's own account of why there was no failover
}

func because(cause Cause, format string, args ...any) diagnosis {
	return diagnosis{cause: cause, text: fmt.Sprintf(format, args...)}
}

// causeOf finds what in the deployment led to the runs of a failure. The blocker, if there is one,
// is the explanation of why a typical one had no failover.
func causeOf(d *deployment, o *outcome, blocker *diagnose.Finding) diagnosis {
	f, runs := o.failure, o.runs
	if len(d.Groups) > 1 {
		return because(SharedEpoch, "%d masters fail at once. Their elections share one epoch, and each lost round costs twice failover-timeout", f.hits(layout.Master))
	}
	if runs.count(func(r run) bool { return r.starved && r.failovers > 0 }) > 0 && d.heldUp(f) {
		return because(SerialSyncs, "with parallel-syncs %d, a silent replica can hold up the rest, and the new master refuses writes", d.parallelSyncs)
	}
	if runs.stuck() && runs.typical().starved {
		return starved(d, f)
	}
	if found, ok := needless(d, f, runs); ok {
		return found
	}
	if !runs.stuck() && !runs.declined(f) {
		return costOf(d, f, runs, blocker)
	}
	// Sentinels that are cut off together with the master see no need for a failover.
	if blocker != nil && (blocker.Cause != diagnose.NotNeeded || f.hits(layout.Master) > 0) {
		found := blockedBy(d, f, blocker)
		found.detail = blocker.Text
		return found
	}
	switch typical := runs.typical(); {
	case len(mismatches(d)) > 0:
		return because(Unreachable, "%s", mismatches(d)[0].what)
	case typical.unrecovered && typical.outage != Forever:
		return because(Blocked, "the old master is never demoted, so there are two for good")
	}
	return because(StuckClient, "the group has a working master, but the client does not find it")
}

// blockedBy traces a missing failover back to the layout.
func blockedBy(d *deployment, f failure, blocker *diagnose.Finding) diagnosis {
	left := slices.DeleteFunc(slices.Clone(d.replicas), func(n *layout.Node) bool { return slices.Contains(f.nodes, n) })
	if len(f.nodes) == len(servers(d.Layout)) && len(d.replicas) > 0 && f.fault != Pair {
		return because(CrowdedData, "%s %s holds everything", f.place, f.targets[0])
	}
	if found, ok := shortOfVotes(d, f); ok {
		return found
	}
	mayLead := func(n *layout.Node) bool { return d.data(n).ReplicaPriority > 0 }
	switch {
	case len(d.replicas) == 0:
		return because(NoReplica, "there is no replica to promote")
	case len(left) == 0 && f.fault == Pair:
		return because(TwoHosts, twoHosts)
	case len(left) == 0:
		return because(CrowdedData, "%s %s holds the master and every replica", f.place, f.targets[0])
	case !slices.ContainsFunc(left, mayLead):
		if !slices.ContainsFunc(d.replicas, mayLead) {
			return because(PriorityZero, "every replica has replica-priority 0, so none may be promoted")
		} else if f.fault == Pair {
			return because(TwoHosts, twoHosts)
		}
		return because(PriorityZero, "the replicas that are left have replica-priority 0, so none may be promoted")
	case blocker.Cause == diagnose.SharedID:
		return sharedID(d)
	case blocker.Cause == diagnose.StaleSentinels:
		return staleSentinels(d)
	case len(mismatches(d)) > 0:
		return because(Unreachable, "%s", mismatches(d)[0].what)
	}
	return because(Blocked, "%s", blocker.Text)
}

const twoHosts = "with two hosts gone, too few sentinels or replicas are left"

// shortOfVotes says which trait of the layout leaves too few sentinels to elect a leader, if one does.
func shortOfVotes(d *deployment, f failure) (diagnosis, bool) {
	all := len(d.sentinels)
	left := all - f.hits(layout.Sentinel)
	switch {
	case d.quorum > all:
		return because(QuorumTooHigh, "quorum %d is above the number of sentinels (%d), so it is never met", d.quorum, all), true
	case left < majorityOf(all) && all == 2:
		return because(FewSentinels, "there are only two sentinels, and a failover needs the votes of both"), true
	case left < majorityOf(all) && all < 2:
		return because(FewSentinels, "no other sentinel is there to take over"), true
	case left < majorityOf(all):
		if found, ok := crowded(d, f); ok {
			return found, true
		}
		return because(TwoHosts, twoHosts), true
	case len(d.sharedID) > 0:
		return sharedID(d), true
	case left < d.quorum:
		return because(QuorumTooHigh, "quorum %d of %d sentinels is more than a majority, and those left cannot meet it", d.quorum, all), true
	case left < majorityOf(all+d.stale):
		return staleSentinels(d), true
	}
	return diagnosis{}, false
}

func sharedID(d *deployment) diagnosis {
	return because(SharedID, "%s have the same myid, so they ignore each other", strings.Join(d.sharedID, ", "))
}

func staleSentinels(d *deployment) diagnosis {
	live := len(d.sentinels)
	return because(StaleSentinels, "stale known-sentinel lines still count as voters: a majority is %d of %d, and only %d run",
		majorityOf(live+d.stale), live+d.stale, live)
}

// crowded finds a place, among those that fail, with so many sentinels that the rest have no majority.
func crowded(d *deployment, f failure) (diagnosis, bool) {
	places := layout.ByHost(f.nodes)
	if f.place == "zone" {
		places = layout.ByZone(f.nodes)
	}
	for _, place := range places {
		part := failure{nodes: place.Nodes}
		held, all := part.hits(layout.Sentinel), len(d.sentinels)
		if held < 2 || all-held >= majorityOf(all) {
			continue
		}
		where := f.place + " " + place.Name
		if part.hits(layout.Master) > 0 {
			where = "the master's " + f.place
		}
		return because(CrowdedSentinels, "%s has %d of the %d sentinels, so the rest are no majority", where, held, all), true
	}
	return diagnosis{}, false
}

// heldUp reports whether the failed replicas can take every slot of parallel-syncs, while enough
// others for min-replicas-to-write wait for their turn.
func (d *deployment) heldUp(f failure) bool {
	gone := f.hits(layout.Replica)
	return gone >= d.parallelSyncs && len(d.replicas)-gone-1 >= fence(d.data(d.master))
}

// starved explains a master that refuses writes for want of replicas.
func starved(d *deployment, f failure) diagnosis {
	needed := 0
	for _, node := range d.WithRole(layout.Master, layout.Replica) {
		needed = max(needed, fence(d.data(node)))
	}
	switch {
	case len(d.replicas) == 1 && needed == 1 && f.fault != None:
		return because(FenceTooHigh, "min-replicas-to-write 1 with a single replica: when either node is gone, the other refuses writes")
	case needed > len(d.replicas):
		return because(FenceTooHigh, "min-replicas-to-write %d is above the number of replicas (%d), so writes are refused", needed, len(d.replicas))
	case len(mismatches(d)) > 0:
		return because(Unreachable, "%s", mismatches(d)[0].what)
	case needed == len(d.replicas):
		return because(FenceTooHigh, "min-replicas-to-write %d needs every replica: when any node is gone, writes are refused", needed)
	case f.fault == Pair:
		return because(TwoHosts, twoHosts)
	}
	return because(FenceTooHigh, "%s takes so many replicas with it that min-replicas-to-write %d is not met", f.subject(), needed)
}

// needless explains failovers from a master that was well, and several where one would do.
func needless(d *deployment, f failure, runs runs) (diagnosis, bool) {
	due, byChance := 0, 0.0
	if f.hits(layout.Master) > 0 || f.fault == Manual {
		due, byChance = 1, 0.25 // two leaders of different epochs now and then overlap
	}
	if runs.share(func(r run) bool { return r.failovers > due }) <= byChance {
		return diagnosis{}, false
	}
	if len(d.sharedID) > 0 {
		return sharedID(d), true
	}
	if found, ok := crowded(d, f); ok {
		return found, true
	}
	switch {
	case len(d.sentinels) == 1 && f.hits(layout.Sentinel) == 1:
		return because(FewSentinels, "a single sentinel cannot tell its own isolation from the master's failure"), true
	case f.heals() && f.hits(layout.Sentinel) >= d.quorum && d.quorum < majorityOf(len(d.sentinels)):
		return because(QuorumTooLow, "with quorum %d, cut-off sentinels hold a healthy master down, and can win the election after the heal", d.quorum), true
	case len(mismatches(d)) > 0:
		return because(Unreachable, "%s", mismatches(d)[0].what), true
	}
	return because(FalseAlarm, "the sentinels replace a master that is well (down-after-milliseconds %d)", d.downAfter.Milliseconds()), true
}

// costOf explains the outage and the loss of a failure that the group recovers from.
func costOf(d *deployment, f failure, runs runs, blocker *diagnose.Finding) diagnosis {
	config, figures := d.data(d.master), runs.figures()
	switch {
	case figures.LostFromStart && f.fault == Restart && !config.AppendOnly && len(config.Save) == 0:
		return because(NoPersistence, "no persistence: the master is back, empty, before any failover; its replicas copy that")
	case figures.LostFromStart && f.fault == Restart && !config.AppendOnly:
		return because(SnapshotsOnly, "no appendonly: the master is back with an old snapshot, and its replicas copy it")
	case blocker != nil && blocker.Cause == diagnose.StillLoading && figures.OutageP50 > d.downAfter+resyncTime:
		return because(SlowLoading, "a master that is loading its data counts as alive, so there is no failover")
	case figures.Lost > 0 && f.fault == Manual:
		return because(NoHandOver, "the old master takes writes until it is demoted; pause them first (CLIENT PAUSE)")
	case figures.Lost > 0 && f.fault == Cut && f.hits(layout.Master) > 0:
		return cutOff(d, f)
	case runs.share(func(r run) bool { return r.failovers > 0 }) >= 0.5 && f.fault != Manual:
		return because(Detection, "a failover waits for down-after-milliseconds, and a split vote for twice failover-timeout")
	case figures.Lost > 0:
		return because(Resync, "what the master had neither saved nor passed on is lost")
	case figures.OutageP50 > d.unnoticed():
		return because(Resync, "writes wait for a node to start, load or sync")
	}
	return because(Harmless, "writes go on")
}

// resyncTime is about what a full sync of a small data set takes, with the default delay before it.
const resyncTime = 10 * time.Second

// unnoticed is the longest outage that counts as none: a reconnect and the writes around it.
func (d *deployment) unnoticed() time.Duration { return time.Second/2 + 2*d.writeEvery }

// cutOff explains the writes that a master accepted behind a partition.
func cutOff(d *deployment, f failure) diagnosis {
	needed := fence(d.data(d.master))
	switch kept := f.hits(layout.Replica); {
	case needed == 0:
		return because(Unfenced, "no min-replicas-to-write: all that the master takes while it is cut off is lost")
	case kept >= needed:
		return because(FenceTooLow, "the master is cut off together with enough replicas for min-replicas-to-write %d, so it goes on taking writes", needed)
	}
	return because(LagWindow, "a cut-off master takes writes for min-replicas-max-lag (%v) before it stops", d.data(d.master).MinReplicasMaxLag)
}
