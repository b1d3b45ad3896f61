package audit

import (
	"cmp"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func twoHosts() *diagnosis {
	return Limit.because(diagnose.TwoHosts, "with two hosts gone, too few sentinels or replicas are left; it takes more hosts")
}

// blockedBy traces a missing failover back to the layout, given the run's own account of it.
func (e *evidence) blockedBy(blocker *diagnose.Finding) *diagnosis {
	d := e.d
	left := d.replicas.without(e.nodes...)
	if len(e.nodes) == len(d.servers) && len(d.replicas) > 0 && e.fault != Pair {
		return Weakness.because(diagnose.CrowdedData, "%s %s holds everything", e.place, e.targets[0])
	}
	if found := e.shortOfVotes(); found != nil {
		return found
	}
	mayLead := func(n *scenarios.Node) bool { return n.Data.ReplicaPriority > 0 }
	switch {
	case len(d.replicas) == 0:
		return Weakness.because(diagnose.NoReplica, "there is no replica to promote")
	case len(d.replicas.where(mayLead)) == 0:
		return Weakness.because(diagnose.PriorityZero, "every replica has replica-priority 0, so none may be promoted")
	case len(left.where(mayLead)) == 0 && e.fault == Pair:
		return twoHosts()
	case len(left) == 0:
		return Weakness.because(diagnose.CrowdedData, "%s %s holds the master and every replica", e.place, e.targets[0])
	case len(left.where(mayLead)) == 0:
		return Weakness.because(diagnose.PriorityZero, "the replicas that are left have replica-priority 0, so none may be promoted")
	case blocker.Cause == diagnose.StaleSentinels:
		return staleSentinels(d)
	}
	return cmp.Or(e.standingFault(), from(blocker))
}

// shortOfVotes says which trait of the layout leaves too few sentinels to elect a leader, if one does.
func (e *evidence) shortOfVotes() *diagnosis {
	d, all := e.d, len(e.d.sentinels)
	switch left := all - e.hits(d.sentinels); {
	case e.fault == Manual: // nobody votes
	case d.quorum > all:
		return Weakness.because(diagnose.QuorumTooHigh, "quorum %d is above the number of sentinels (%d), so it is never met", d.quorum, all)
	case left < majorityOf(all) && all == 2:
		return Weakness.because(diagnose.FewSentinels, "there are only two sentinels, and a failover needs the votes of both")
	case left < majorityOf(all) && all < 2:
		return Weakness.because(diagnose.FewSentinels, "no other sentinel is there to take over")
	case left < majorityOf(all):
		return cmp.Or(e.crowded(), twoHosts())
	case left < d.quorum:
		return Weakness.because(diagnose.QuorumTooHigh, "quorum %d of %d sentinels is more than a majority, and those left cannot meet it", d.quorum, all)
	case left < majorityOf(all+d.stale):
		return staleSentinels(d)
	}
	return nil
}

func staleSentinels(d *deployment) *diagnosis {
	live := len(d.sentinels)
	return Weakness.because(diagnose.StaleSentinels, "stale known-sentinel lines still count as voters: a majority is %d of %d, and only %d run",
		majorityOf(live+d.stale), live+d.stale, live)
}

// crowded finds a place, among those that fail, with so many sentinels that the rest have no majority.
func (e *evidence) crowded() *diagnosis {
	places := e.nodes.hosts()
	if e.place == "zone" {
		places = e.nodes.zones()
	}
	for _, place := range places {
		held, all := len(place.where(isSentinel)), len(e.d.sentinels)
		if held < 2 || all-held >= majorityOf(all) {
			continue
		}
		where := e.place + " " + place.name
		if place.has(e.d.master.Name) {
			where = "the master's " + e.place
		}
		return Weakness.because(diagnose.CrowdedSentinels, "%s has %d of the %d sentinels, so the rest are no majority", where, held, all)
	}
	return nil
}

// replicasNeeded is how many replicas a write needs, by min-replicas-to-write or by WAIT, and the setting that says so.
func (d *deployment) replicasNeeded() (needed int, setting string) {
	for _, node := range d.all {
		if isData(node) && fence(node.Data) > needed {
			needed, setting = fence(node.Data), "min-replicas-to-write"
		} else if isClient(node) && node.Client.WaitReplicas > needed {
			needed, setting = node.Client.WaitReplicas, "WAIT"
		}
	}
	return needed, setting
}

// heldUp reports whether the failed replicas can take every slot of parallel-syncs, while enough
// others for a write wait for their turn.
func (e *evidence) heldUp() bool {
	gone := e.hits(e.d.replicas)
	needed, _ := e.d.replicasNeeded()
	return e.hitsMaster() && gone >= e.d.parallelSyncs && len(e.d.replicas)-gone-1 >= needed
}

// tooFewReplicas explains a master that refuses writes for want of replicas.
func (e *evidence) tooFewReplicas() *diagnosis {
	d := e.d
	needed, setting := d.replicasNeeded()
	left := len(d.replicas) - e.hits(d.replicas) - oneIf(e.hitsMaster())
	if !e.lasts() {
		left = len(d.replicas)
	}
	switch {
	case e.heldUp():
		return Weakness.because(diagnose.ParallelSyncsTooLow, "with parallel-syncs %d, a silent replica can hold up the rest, and the new master refuses writes", d.parallelSyncs)
	case needed > len(d.replicas):
		return Weakness.because(diagnose.MinReplicasTooHigh, "%s %d is above the number of replicas (%d), so writes are refused", setting, needed, len(d.replicas))
	case left >= needed:
		return cmp.Or(e.syncFault(), e.standingFault(), Weakness.because(diagnose.NotInSync, "the replicas do not get in sync, so %s %d is not met", setting, needed))
	case len(d.replicas) == 1:
		return Weakness.because(diagnose.MinReplicasTooHigh, "%s 1 with a single replica: when either node is gone, the other refuses writes", setting)
	case needed == len(d.replicas):
		return Weakness.because(diagnose.MinReplicasTooHigh, "%s %d needs every replica: when any node is gone, writes are refused", setting, needed)
	case e.fault == Pair:
		return TradeOff.because(diagnose.TooFewReplicas, "with two hosts gone, too few replicas are left for %s %d, so writes are refused", setting, needed)
	}
	return Weakness.because(diagnose.MinReplicasTooHigh, "%s takes so many replicas with it that %s %d is not met", e.subject(), setting, needed)
}
