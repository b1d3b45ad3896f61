package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// limits are the causes that no Sentinel deployment is free of.
var limits = []diagnose.Cause{diagnose.TwoHosts, diagnose.LagWindow, diagnose.Forced, diagnose.DetectionTime, diagnose.Resync, diagnose.SharedEpoch, diagnose.Harmless}

// Avoidable reports whether a cause is a weakness of the deployment, and not a limit of Sentinel.
func Avoidable(cause diagnose.Cause) bool { return !slices.Contains(limits, cause) }

// diagnosis is a cause with its words for one deployment.
type diagnosis struct {
	cause  diagnose.Cause
	text   string
	detail string // the run's own account of why there was no failover
	// The setting and the nodes that a finding blames.
	setting string
	nodes   []string
}

func because(cause diagnose.Cause, format string, args ...any) diagnosis {
	return diagnosis{cause: cause, text: fmt.Sprintf(format, args...)}
}

func from(f *diagnose.Finding) diagnosis {
	return diagnosis{cause: f.Cause, text: strings.TrimSuffix(f.Text, "."), setting: f.Setting, nodes: f.Nodes}
}

// mismatch finds in a story the first sign that one node cannot reach or command another.
func mismatch(story *diagnose.Story) (diagnosis, bool) {
	for _, f := range story.Findings {
		if f.Cause == diagnose.SharedID && f.Kind == diagnose.Membership {
			found := because(f.Cause, "%s have the same myid, so they ignore each other", strings.Join(f.Nodes, ", "))
			found.nodes = f.Nodes
			return found, true
		} else if _, ok := matchSetting[f.Setting]; ok && f.Cause != "" {
			return from(&f), true
		}
	}
	return diagnosis{}, false
}

// causeOf finds what in the deployment led to the runs of a failure, given the story of a typical one.
func causeOf(d *deployment, o *outcome, story *diagnose.Story) diagnosis {
	f, runs, blocker := o.failure, o.runs, story.Blocker
	if len(d.Groups) > 1 {
		return because(diagnose.SharedEpoch, "%d masters fail at once. Their elections share one epoch, and each lost round costs twice failover-timeout", f.hits(d.masters))
	}
	if runs.count(func(r run) bool { return r.refused && r.failovers > 0 }) > 0 && d.heldUp(f) {
		return because(diagnose.ParallelSyncsTooLow, "with parallel-syncs %d, a silent replica can hold up the rest, and the new master refuses writes", d.parallelSyncs)
	}
	if runs.stuck() && runs.typical().refused {
		return refusesWrites(d, f, story)
	}
	if found, ok := needless(d, f, runs, story); ok {
		return found
	}
	if !runs.stuck() && !runs.declined(f) {
		return costOf(d, f, runs, blocker)
	}
	// Sentinels that are cut off together with the master see no need for a failover.
	if blocker != nil && (blocker.Cause != diagnose.NotNeeded || f.hitsMaster()) {
		found := blockedBy(d, f, story)
		found.detail = blocker.Text
		return found
	}
	if found, ok := mismatch(story); ok {
		return found
	} else if typical := runs.typical(); typical.unrecovered && typical.outage != Forever {
		return because(diagnose.StaleMaster, "the old master is never demoted, so there are two for good")
	}
	return because(diagnose.StuckClient, "the group has a working master, but the client does not find it")
}

// blockedBy traces a missing failover back to the layout.
func blockedBy(d *deployment, f failure, story *diagnose.Story) diagnosis {
	apart, mismatched := mismatch(story)
	left := d.replicas.without(f.nodes...)
	if len(f.nodes) == len(d.servers) && len(d.replicas) > 0 && f.fault != Pair {
		return because(diagnose.CrowdedData, "%s %s holds everything", f.place, f.targets[0])
	}
	if found, ok := shortOfVotes(d, f); ok {
		return found
	}
	mayLead := func(n *scenarios.Node) bool { return n.Data.ReplicaPriority > 0 }
	switch {
	case len(d.replicas) == 0:
		return because(diagnose.NoReplica, "there is no replica to promote")
	case len(left) == 0 && f.fault == Pair:
		return because(diagnose.TwoHosts, twoHosts)
	case len(left) == 0:
		return because(diagnose.CrowdedData, "%s %s holds the master and every replica", f.place, f.targets[0])
	case !slices.ContainsFunc(left, mayLead):
		if !slices.ContainsFunc(d.replicas, mayLead) {
			return because(diagnose.PriorityZero, "every replica has replica-priority 0, so none may be promoted")
		} else if f.fault == Pair {
			return because(diagnose.TwoHosts, twoHosts)
		}
		return because(diagnose.PriorityZero, "the replicas that are left have replica-priority 0, so none may be promoted")
	case story.Blocker.Cause == diagnose.StaleSentinels:
		return staleSentinels(d)
	case mismatched:
		return apart
	}
	return from(story.Blocker)
}

const twoHosts = "with two hosts gone, too few sentinels or replicas are left"

// shortOfVotes says which trait of the layout leaves too few sentinels to elect a leader, if one does.
func shortOfVotes(d *deployment, f failure) (diagnosis, bool) {
	all := len(d.sentinels)
	left := all - f.hits(d.sentinels)
	switch {
	case d.quorum > all:
		return because(diagnose.QuorumTooHigh, "quorum %d is above the number of sentinels (%d), so it is never met", d.quorum, all), true
	case left < majorityOf(all) && all == 2:
		return because(diagnose.FewSentinels, "there are only two sentinels, and a failover needs the votes of both"), true
	case left < majorityOf(all) && all < 2:
		return because(diagnose.FewSentinels, "no other sentinel is there to take over"), true
	case left < majorityOf(all):
		if found, ok := crowded(d, f); ok {
			return found, true
		}
		return because(diagnose.TwoHosts, twoHosts), true
	case left < d.quorum:
		return because(diagnose.QuorumTooHigh, "quorum %d of %d sentinels is more than a majority, and those left cannot meet it", d.quorum, all), true
	case left < majorityOf(all+d.stale):
		return staleSentinels(d), true
	}
	return diagnosis{}, false
}

func staleSentinels(d *deployment) diagnosis {
	live := len(d.sentinels)
	return because(diagnose.StaleSentinels, "stale known-sentinel lines still count as voters: a majority is %d of %d, and only %d run",
		majorityOf(live+d.stale), live+d.stale, live)
}

// crowded finds a place, among those that fail, with so many sentinels that the rest have no majority.
func crowded(d *deployment, f failure) (diagnosis, bool) {
	places := f.nodes.hosts()
	if f.place == "zone" {
		places = f.nodes.zones()
	}
	for _, place := range places {
		part := failure{nodes: place.nodes, in: d}
		held, all := part.hits(d.sentinels), len(d.sentinels)
		if held < 2 || all-held >= majorityOf(all) {
			continue
		}
		where := f.place + " " + place.name
		if part.hitsMaster() {
			where = "the master's " + f.place
		}
		return because(diagnose.CrowdedSentinels, "%s has %d of the %d sentinels, so the rest are no majority", where, held, all), true
	}
	return diagnosis{}, false
}

// heldUp reports whether the failed replicas can take every slot of parallel-syncs, while enough
// others for min-replicas-to-write wait for their turn.
func (d *deployment) heldUp(f failure) bool {
	gone := f.hits(d.replicas)
	return gone >= d.parallelSyncs && len(d.replicas)-gone-1 >= fence(d.master.Data)
}

// refusesWrites explains a master that refuses writes for want of replicas.
func refusesWrites(d *deployment, f failure, story *diagnose.Story) diagnosis {
	apart, mismatched := mismatch(story)
	needed := 0
	for _, node := range d.all.where(isData) {
		needed = max(needed, fence(node.Data))
	}
	switch {
	case len(d.replicas) == 1 && needed == 1 && f.fault != None:
		return because(diagnose.MinReplicasTooHigh, "min-replicas-to-write 1 with a single replica: when either node is gone, the other refuses writes")
	case needed > len(d.replicas):
		return because(diagnose.MinReplicasTooHigh, "min-replicas-to-write %d is above the number of replicas (%d), so writes are refused", needed, len(d.replicas))
	case mismatched:
		return apart
	case needed == len(d.replicas):
		return because(diagnose.MinReplicasTooHigh, "min-replicas-to-write %d needs every replica: when any node is gone, writes are refused", needed)
	case f.fault == Pair:
		return because(diagnose.TwoHosts, twoHosts)
	}
	return because(diagnose.MinReplicasTooHigh, "too few replicas are left for min-replicas-to-write %d", needed)
}

// needless explains failovers from a master that was well, and several where one would do.
func needless(d *deployment, f failure, runs runs, story *diagnose.Story) (diagnosis, bool) {
	due, byChance := 0, 0.0
	if f.hitsMaster() || f.fault == Manual {
		due, byChance = 1, 0.25 // two leaders of different epochs now and then overlap
	}
	if runs.share(func(r run) bool { return r.failovers > due }) <= byChance {
		return diagnosis{}, false
	}
	if found, ok := mismatch(story); ok {
		return found, true
	}
	if found, ok := crowded(d, f); ok {
		return found, true
	}
	switch {
	case len(d.sentinels) == 1 && f.hits(d.sentinels) == 1:
		return because(diagnose.FewSentinels, "a single sentinel cannot tell its own isolation from the master's failure"), true
	case f.heals() && f.hits(d.sentinels) >= d.quorum && d.quorum < majorityOf(len(d.sentinels)):
		return because(diagnose.QuorumTooLow, "with quorum %d, cut-off sentinels mark a healthy master down, and can win the election after the heal", d.quorum), true
	}
	return because(diagnose.FalseAlarm, "the sentinels replace a master that is well (down-after-milliseconds %d)", d.downAfter.Milliseconds()), true
}

// costOf explains the outage and the loss of a failure that the group recovers from.
func costOf(d *deployment, f failure, runs runs, blocker *diagnose.Finding) diagnosis {
	config, figures := d.master.Data, runs.figures()
	switch {
	case figures.LostFromStart && f.fault == Restart && !config.AppendOnly && len(config.Save) == 0:
		return because(diagnose.NoPersistence, "no persistence: the master is back, empty, before any failover; its replicas copy that")
	case figures.LostFromStart && f.fault == Restart && !config.AppendOnly:
		return because(diagnose.SnapshotsOnly, "no appendonly: the master is back with an old snapshot, and its replicas copy it")
	case blocker != nil && blocker.Cause == diagnose.StillLoading && figures.OutageP50 > d.downAfter+resyncTime:
		return because(diagnose.StillLoading, "a master that is loading its data counts as alive, so there is no failover")
	case figures.Lost > 0 && f.fault == Manual:
		return because(diagnose.Forced, "the old master takes writes until it is demoted; pause them first (CLIENT PAUSE)")
	case figures.Lost > 0 && f.fault == Cut && f.hitsMaster():
		return cutOff(d, f)
	case runs.share(func(r run) bool { return r.failovers > 0 }) >= 0.5 && f.fault != Manual:
		return because(diagnose.DetectionTime, "a failover waits for down-after-milliseconds, and a split vote for twice failover-timeout")
	case figures.Lost > 0:
		return because(diagnose.Resync, "what the master had neither saved nor passed on is lost")
	case figures.OutageP50 > d.unnoticed():
		return because(diagnose.Resync, "writes wait for a node to start, load or sync")
	}
	return because(diagnose.Harmless, "writes go on")
}

// resyncTime is about what a full sync of a small data set takes, with the default delay before it.
const resyncTime = 10 * time.Second

// unnoticed is the longest outage that counts as none: a reconnect and the writes around it.
func (d *deployment) unnoticed() time.Duration { return time.Second/2 + 2*d.writeEvery }

// cutOff explains the writes that a master accepted behind a partition.
func cutOff(d *deployment, f failure) diagnosis {
	needed := fence(d.master.Data)
	switch kept := f.hits(d.replicas); {
	case needed == 0:
		return because(diagnose.NoMinReplicas, "no min-replicas-to-write: all that the master takes while it is cut off is lost")
	case kept >= needed:
		return because(diagnose.MinReplicasTooLow, "the master is cut off together with enough replicas for min-replicas-to-write %d, so it goes on taking writes", needed)
	}
	return because(diagnose.LagWindow, "a cut-off master takes writes for min-replicas-max-lag (%v) before it stops", d.master.Data.MinReplicasMaxLag)
}
