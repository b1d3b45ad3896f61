package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// remedy is a change that may help. Whether it does is measured.
type remedy struct {
	text   string
	caveat string // what it costs that no row shows
	edits  []edit
}

func change(text string, edits ...edit) remedy { return remedy{text: text, edits: edits} }

// and does two remedies as one.
func (r remedy) and(next remedy) remedy {
	return remedy{
		text:   strings.TrimPrefix(r.text+"; "+next.text, "; "), // a move may have nothing to do
		caveat: strings.TrimSpace(r.caveat + " " + next.caveat),
		edits:  slices.Concat(r.edits, next.edits),
	}
}

// remediesFor lists the likely remedies for a weakness, the smallest change first.
func remediesFor(d *deployment, found diagnosis) []remedy {
	count := len(d.sentinels)
	switch found.cause {
	case diagnose.FewSentinels:
		return []remedy{addSentinels(d, 3)}
	case diagnose.QuorumTooHigh:
		if count < 3 {
			return []remedy{addSentinels(d, 3)}
		}
		return []remedy{setQuorum(majorityOf(count))}
	case diagnose.QuorumTooLow:
		return []remedy{setQuorum(majorityOf(count))}
	case diagnose.CrowdedSentinels:
		return []remedy{spreadSentinels(d), addSentinels(d, count+1+count%2)}
	case diagnose.SharedID:
		return []remedy{change("delete the myid line on "+strings.Join(found.nodes, ", ")+", and restart them", set(isSentinel, "myid", unset))}
	case diagnose.StaleSentinels:
		return []remedy{change("run SENTINEL RESET on each sentinel, 30 s apart", set(isSentinel, "stale-sentinels", unset))}
	case diagnose.NoReplica:
		return []remedy{addReplica(d)}
	case diagnose.CrowdedData:
		return []remedy{moveReplicas(d)}
	case diagnose.PriorityZero:
		return []remedy{promotable(d)}
	case diagnose.NoPersistence, diagnose.SnapshotsOnly:
		return []remedy{onData("appendonly", "yes", "Turn it on by CONFIG SET first: a node that is only restarted with it comes back empty.")}
	case diagnose.StillLoading:
		return []remedy{onSentinels("master-reboot-down-after-period", d.downAfter, "It needs Redis 7.0 or later.")}
	case diagnose.NoMinReplicas:
		fenced := setFence(d, 1)
		return []remedy{fenced, addReplica(d).and(fenced), moveReplicas(d).and(fenced)}
	case diagnose.MinReplicasTooLow:
		higher := setFence(d, fence(d.master.Data)+1)
		return []remedy{higher, higher.and(syncAll(d)), moveReplicas(d)}
	case diagnose.MinReplicasTooHigh:
		if len(d.replicas) > 1 && fence(d.master.Data) > 1 {
			return []remedy{setFence(d, 1), addReplica(d)}
		}
		return []remedy{moveReplicas(d), addReplica(d), setFence(d, 0)}
	case diagnose.ParallelSyncsTooLow:
		return []remedy{syncAll(d)}
	case diagnose.FalseAlarm:
		return []remedy{onSentinels("down-after-milliseconds", max(5*time.Second, 2*d.downAfter), "")}
	case diagnose.StuckClient:
		return []remedy{
			onClients("have the client drop a connection that is silent for 1 s", "", scenarios.Settings{"timeout": "1s", "connect-timeout": "1s", "close-on-timeout": "yes"}),
			onClients("have the client follow +switch-master", "", scenarios.Settings{"subscribe": "all", "ask-on-subscribe": "yes"}),
		}
	}
	if r, ok := matchSetting[found.setting]; ok {
		return []remedy{r}
	} else if d.failoverTimeout > slowRetry/2 {
		return []remedy{retryWithin(slowRetry / 2)}
	}
	return nil
}

var (
	onePassword = change("use one password for requirepass and masterauth on every data node, and for auth-pass on every sentinel",
		set(isData, "requirepass", "shared"), set(isData, "masterauth", "shared"), set(isSentinel, "auth-pass", "shared"), set(isClient, "password", unset))
	ownAddresses = change("have each node announce its own address", set(isData, "replica-announce-ip", unset), set(isSentinel, "announce-ip", unset))

	// matchSetting has a remedy for each setting that a finding can blame for keeping two nodes apart.
	matchSetting = map[string]remedy{
		"auth-pass": onePassword, "masterauth": onePassword, "password": onePassword, "announce-ip": ownAddresses, "replica-announce-ip": ownAddresses,
		"sentinel-pass": change("use one requirepass on every sentinel, and no other sentinel-pass",
			set(isSentinel, "requirepass", "shared-by-sentinels"), set(isSentinel, "sentinel-pass", unset)),
		"rename-command": {
			"rename none of the commands that Sentinel sends, and limit them by ACL", "A matching `sentinel rename-command` on every sentinel does the same.",
			[]edit{set(isData, "rename-command", unset), set(isSentinel, "rename-command", unset)},
		},
	}
)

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
	if config := d.master.Data; config.DisklessSync && config.DisklessSyncDelay > 0 && d.maxLag > 0 {
		remedies = append(remedies, onData("repl-diskless-sync-delay", "0", "Replicas that ask at about the same time will no longer share one snapshot."))
	}
	return remedies
}

func retryWithin(wait time.Duration) remedy {
	return onSentinels("failover-timeout", max((wait/2).Truncate(time.Second), leastFailoverTimeout), "Keep it above the time that a replica needs for a full sync.")
}

// smallerLoss lists what may bring the loss on an old master within a limit.
func smallerLoss(d *deployment, cause diagnose.Cause, limit int64) []remedy {
	wait := onClients("have the client follow each write with WAIT 1 500, and treat a 0 as a failure",
		"Each write then takes a round trip to a replica.", scenarios.Settings{"wait-replicas": "1", "wait-timeout": "500ms"})
	const counting = 2 // seconds: lag is judged in whole seconds, once a second
	wanted := max(int64(float64(limit)*d.writeEvery.Seconds())-counting, int64(leastLag.Seconds()))
	if cause != diagnose.LagWindow || wanted >= int64(d.maxLag.Seconds()) {
		return []remedy{wait}
	}
	return []remedy{onData("min-replicas-max-lag", strconv.FormatInt(wanted, 10), "Writes will stop whenever the replicas stall for that long."), wait}
}

func onData(name, value, caveat string) remedy {
	return remedy{fmt.Sprintf("set %s %s on every data node", name, value), caveat, []edit{set(isData, name, value)}}
}

func onSentinels(name string, wait time.Duration, caveat string) remedy {
	value := strconv.FormatInt(wait.Milliseconds(), 10)
	return remedy{fmt.Sprintf("set %s %s on every sentinel", name, value), caveat, []edit{set(isSentinel, name, value)}}
}

func onClients(text, caveat string, settings scenarios.Settings) remedy {
	r := remedy{text: text, caveat: caveat}
	for name, value := range settings {
		r.edits = append(r.edits, set(isClient, name, value))
	}
	return r
}

func setQuorum(quorum int) remedy {
	return change(fmt.Sprintf("set quorum %d", quorum), set(isSentinel, "quorum", strconv.Itoa(quorum)))
}

func syncAll(d *deployment) remedy {
	count := strconv.Itoa(len(d.replicas))
	return remedy{"set parallel-syncs " + count + " on every sentinel", "All replicas may then be loading at once, and serve no reads meanwhile.",
		[]edit{set(isSentinel, "parallel-syncs", count)}}
}

func setFence(d *deployment, replicas int) remedy {
	fenced := onData("min-replicas-to-write", strconv.Itoa(replicas), "")
	if d.master.Data.MinReplicasMaxLag == 0 { // which turns the fence off
		return fenced.and(onData("min-replicas-max-lag", "10", ""))
	}
	return fenced
}

func promotable(d *deployment) remedy {
	barred := d.all.where(func(n *scenarios.Node) bool { return isData(n) && n.Data.ReplicaPriority == 0 })
	return change("set replica-priority 100 on "+strings.Join(d.shortNames(barred...), ", "), func(_ *deployment, s *scenarios.Scenario) {
		for _, n := range barred {
			setOwn(s, n.Name, scenarios.Settings{"replica-priority": "100"})
		}
	})
}
