package audit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/layout"
	"github.com/sentsim/sentsim/scenarios"
)

// remedy is a change that may help. Whether it does is measured.
type remedy struct {
	text   string
	caveat string // what it costs that no row shows
	apply  func(*layout.Layout)
}

// and does two remedies as one.
func (r remedy) and(next remedy) remedy {
	return remedy{
		text:   strings.TrimPrefix(r.text+"; "+next.text, "; "), // a move may have nothing to do
		caveat: strings.TrimSpace(r.caveat + " " + next.caveat),
		apply:  func(l *layout.Layout) { r.apply(l); next.apply(l) },
	}
}

// remediesFor lists the likely remedies for a weakness, the smallest change first.
func remediesFor(d *deployment, cause Cause) []remedy {
	count := len(d.sentinels)
	switch cause {
	case FewSentinels:
		return []remedy{addSentinels(d, 3)}
	case QuorumTooHigh:
		if count < 3 {
			return []remedy{addSentinels(d, 3)}
		}
		return []remedy{setQuorum(majorityOf(count))}
	case QuorumTooLow:
		return []remedy{setQuorum(majorityOf(count))}
	case CrowdedSentinels:
		return []remedy{spreadSentinels(d), addSentinels(d, count+1+count%2)}
	case SharedID:
		return []remedy{forget("myid", "delete the myid line on "+strings.Join(d.sharedID, ", ")+", and restart them")}
	case StaleSentinels:
		return []remedy{forget("stale-sentinels", "run SENTINEL RESET on each sentinel, 30 s apart")}
	case NoReplica:
		return []remedy{addReplica(d)}
	case CrowdedData:
		return []remedy{moveReplicas(d)}
	case PriorityZero:
		return []remedy{promotable(d)}
	case Unreachable:
		return []remedy{mismatches(d)[0].fix}
	case NoPersistence, SnapshotsOnly:
		return []remedy{onData("appendonly", "yes", "Turn it on by CONFIG SET first: a node that is only restarted with it comes back empty.")}
	case SlowLoading:
		return []remedy{onSentinels("master-reboot-down-after-period", d.downAfter, "It needs Redis 7.0 or later.")}
	case Unfenced:
		fenced := setFence(d, 1)
		return []remedy{fenced, addReplica(d).and(fenced), moveReplicas(d).and(fenced)}
	case FenceTooLow:
		higher := setFence(d, fence(d.data(d.master))+1)
		return []remedy{higher, higher.and(syncAll(d)), moveReplicas(d)}
	case FenceTooHigh:
		if len(d.replicas) > 1 && fence(d.data(d.master)) > 1 {
			return []remedy{setFence(d, 1), addReplica(d)}
		}
		return []remedy{moveReplicas(d), addReplica(d), setFence(d, 0)}
	case SerialSyncs:
		return []remedy{syncAll(d)}
	case FalseAlarm:
		return []remedy{onSentinels("down-after-milliseconds", max(5*time.Second, 2*d.downAfter), "")}
	case StuckClient:
		return []remedy{
			onClients("have the client drop a connection that is silent for 1 s", "", scenarios.Settings{"timeout": "1s", "connect-timeout": "1s", "close-on-timeout": "yes"}),
			onClients("have the client follow +switch-master", "", scenarios.Settings{"subscribe": "all", "ask-on-subscribe": "yes"}),
		}
	case Blocked:
		if d.failoverTimeout > slowRetry/2 {
			return []remedy{retryWithin(slowRetry / 2)}
		}
	}
	return nil
}

// The shortest timings that are ever suggested: below them, ordinary delays set off failovers or fences.
const (
	leastDownAfter       = 2 * time.Second
	leastFailoverTimeout = 5 * time.Second
	leastLag             = 2 * time.Second
)

// shorterOutage lists timings that may bring an outage within a limit. The usual outage is mostly
// down-after-milliseconds; the tail is a split vote, which adds twice failover-timeout.
func shorterOutage(d *deployment, figures Figures, limit time.Duration) []remedy {
	const margin = 2 * time.Second
	var remedies []remedy
	excess := figures.OutageP50 - limit
	if splitVote := figures.OutageP99-figures.OutageP50 > d.failoverTimeout; excess < 0 && splitVote && d.failoverTimeout > leastFailoverTimeout {
		return []remedy{retryWithin(-excess - margin)}
	} else if excess < 0 {
		excess = min(figures.OutageP99, limit+d.downAfter) - limit
	}
	if wanted := max((d.downAfter - excess - margin).Truncate(time.Second), leastDownAfter); wanted < d.downAfter {
		remedies = append(remedies, onSentinels("down-after-milliseconds", wanted, fmt.Sprintf("Any stall of the master over %v will then cause a failover.", wanted)))
	}
	if config := d.data(d.master); config.DisklessSync && config.DisklessSyncDelay > 0 && d.maxLag > 0 {
		remedies = append(remedies, onData("repl-diskless-sync-delay", "0", "Replicas that ask at about the same time will no longer share one snapshot."))
	}
	return remedies
}

func retryWithin(wait time.Duration) remedy {
	return onSentinels("failover-timeout", max((wait/2).Truncate(time.Second), leastFailoverTimeout), "Keep it above the time that a replica needs for a full sync.")
}

// smallerLoss lists what may bring the loss on an old master within a limit.
func smallerLoss(d *deployment, cause Cause, limit int64) []remedy {
	wait := onClients("have the client follow each write with WAIT 1 500, and treat a 0 as a failure",
		"Each write then takes a round trip to a replica.", scenarios.Settings{"wait-replicas": "1", "wait-timeout": "500ms"})
	const counting = 2 // seconds: lag is judged in whole seconds, once a second
	wanted := max(int64(float64(limit)*d.writeEvery.Seconds())-counting, int64(leastLag.Seconds()))
	if cause != LagWindow || wanted >= int64(d.maxLag.Seconds()) {
		return []remedy{wait}
	}
	return []remedy{onData("min-replicas-max-lag", strconv.FormatInt(wanted, 10), "Writes will stop whenever the replicas stall for that long."), wait}
}

func setData(l *layout.Layout, name, value string) {
	for _, node := range l.WithRole(layout.Master, layout.Replica) {
		node.Settings[name] = value
	}
}

func setWatch(l *layout.Layout, name, value string) {
	for _, sentinel := range l.WithRole(layout.Sentinel) {
		for _, watch := range sentinel.Watches {
			watch[name] = value
		}
	}
}

func onData(name, value, caveat string) remedy {
	return remedy{fmt.Sprintf("set %s %s on every data node", name, value), caveat, func(l *layout.Layout) { setData(l, name, value) }}
}

func onSentinels(name string, wait time.Duration, caveat string) remedy {
	value := strconv.FormatInt(wait.Milliseconds(), 10)
	return remedy{fmt.Sprintf("set %s %s on every sentinel", name, value), caveat, func(l *layout.Layout) { setWatch(l, name, value) }}
}

func onClients(text, caveat string, settings scenarios.Settings) remedy {
	return remedy{text, caveat, func(l *layout.Layout) {
		for _, client := range l.WithRole(layout.Client) {
			maps.Copy(client.Settings, settings)
		}
	}}
}

func setQuorum(quorum int) remedy {
	return remedy{text: fmt.Sprintf("set quorum %d", quorum), apply: func(l *layout.Layout) { setWatch(l, "quorum", strconv.Itoa(quorum)) }}
}

func syncAll(d *deployment) remedy {
	count := strconv.Itoa(len(d.replicas))
	return remedy{"set parallel-syncs " + count + " on every sentinel", "All replicas may then be loading at once, and serve no reads meanwhile.",
		func(l *layout.Layout) { setWatch(l, "parallel-syncs", count) }}
}

func setFence(d *deployment, replicas int) remedy {
	fenced := onData("min-replicas-to-write", strconv.Itoa(replicas), "")
	if d.data(d.master).MinReplicasMaxLag == 0 { // which turns the fence off
		return fenced.and(onData("min-replicas-max-lag", "10", ""))
	}
	return fenced
}

// forget takes a setting away from every sentinel.
func forget(name, text string) remedy {
	return remedy{text: text, apply: func(l *layout.Layout) {
		for _, sentinel := range l.WithRole(layout.Sentinel) {
			delete(sentinel.Settings, name)
		}
	}}
}

func promotable(d *deployment) remedy {
	barred := d.Select(func(n *layout.Node) bool { return n.HoldsData() && d.data(n).ReplicaPriority == 0 })
	names := layout.Names(barred)
	return remedy{text: "set replica-priority 100 on " + strings.Join(shortNames(barred...), ", "), apply: func(l *layout.Layout) {
		for _, node := range l.Select(func(n *layout.Node) bool { return slices.Contains(names, n.Name) }) {
			node.Settings["replica-priority"] = "100"
		}
	}}
}
