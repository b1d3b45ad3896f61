package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Change is one thing to do to a deployment.
type Change struct {
	Text string
	// Lines do it: commands for redis-cli, lines for a config file or for a shell, or a library's options.
	Lines  []string
	Script bool // the Lines are a whole script, too long for a summary
	// InFiles: the Lines are for config files, each under a comment that says whose. They are no use in part.
	InFiles bool
	Caveat  string // what it costs that no row shows; may be empty

	// Fields are the keys of workloads that it changes.
	Fields []Field

	edits  []edit
	recipe bool   // it is the planned failover
	sets   string // the setting that it gives a value, if it is just that
}

// remedy is changes that may help. Whether they do is measured.
type remedy []Change

func (r remedy) String() string {
	texts := make([]string, len(r))
	for i, c := range r {
		texts[i] = c.Text
	}
	return strings.Join(texts, "; ")
}

// lacks gives those of some changes that add to the remedy, and undo none of it.
func (r remedy) lacks(more remedy) remedy {
	return slices.DeleteFunc(slices.Clone(more), func(next Change) bool {
		return slices.ContainsFunc(r, func(c Change) bool { return c.Text == next.Text || c.sets != "" && c.sets == next.sets })
	})
}

// asOne makes one change of several that are no use apart.
func asOne(changes ...Change) remedy {
	if len(changes) == 0 {
		return nil
	}
	one := Change{Text: remedy(changes).String(), sets: changes[0].sets}
	for _, c := range changes {
		one.Lines, one.edits, one.Caveat = append(one.Lines, c.Lines...), append(one.edits, c.edits...), cmp.Or(one.Caveat, c.Caveat)
		one.Fields = append(one.Fields, c.Fields...)
	}
	return remedy{one}
}

func (d *deployment) changedBy(r remedy) (changed *deployment, err error) {
	for _, c := range r {
		if d, err = d.with(c.edits...); err != nil {
			return nil, err
		} else if c.recipe {
			if obstacle := d.PlannedFailover(0).Obstacle; obstacle != "" {
				return nil, fmt.Errorf("the planned failover does not work with %s", obstacle)
			}
			d = new(*d)
			d.recipe = true
		}
	}
	return d, nil
}

// remediesFor lists the likely remedies for an outcome's cause, the smallest change first.
func remediesFor(o *outcome) []remedy {
	d, count := o.in, len(o.in.sentinels)
	if r := podRemedies(o); r != nil {
		return r
	}
	switch o.cause {
	case diagnose.FewSentinels:
		return []remedy{addSentinels(d, 3)}
	case diagnose.QuorumTooHigh, diagnose.QuorumTooLow:
		if count < 3 {
			return []remedy{addSentinels(d, 3)}
		}
		return []remedy{{setQuorum(d, majorityOf(count))}}
	case diagnose.CrowdedSentinels:
		return []remedy{spreadSentinels(d), addSentinels(d, count+1+count%2)}
	case diagnose.SharedID:
		return []remedy{{{Text: "delete the myid line on " + strings.Join(o.blamed, ", ") + ", and restart them", edits: []edit{set(isSentinel, "myid", unset)}}}}
	case diagnose.StaleSentinels:
		return []remedy{{resetSentinels(d, set(isSentinel, "stale-sentinels", unset))}}
	case diagnose.NoReplica:
		return []remedy{addReplica(d)}
	case diagnose.CrowdedData:
		return []remedy{moveReplicas(d)}
	case diagnose.PriorityZero:
		return []remedy{{promotable(d)}}
	case diagnose.NoPersistence, diagnose.SnapshotsOnly:
		return []remedy{{onData("appendonly", "yes", "Use CONFIG SET: a node that is only restarted with it comes back empty.")}}
	case diagnose.StillLoading:
		return []remedy{{failOverOnReboot(d, d.downAfter)}}
	case diagnose.NoMinReplicas:
		return []remedy{setFence(d, 1)}
	case diagnose.MinReplicasTooLow:
		return []remedy{setFence(d, fence(d.master.Data)+1), moveReplicas(d)}
	case diagnose.MinReplicasTooHigh:
		if len(d.replicas) > 1 && slices.ContainsFunc(d.all, func(n *scenarios.Node) bool { return isData(n) && fence(n.Data) > 1 }) {
			return []remedy{setFence(d, 1), moveReplicas(d), addReplica(d)}
		}
		return []remedy{moveReplicas(d), addReplica(d)}
	case diagnose.ParallelSyncsTooLow:
		return []remedy{{syncAll(d)}}
	case diagnose.FalseAlarm:
		return []remedy{{setDownAfter(d, max(d.leastDownAfter()+time.Second, 5*time.Second, d.downAfter+time.Second))}, {setDownAfter(d, max(10*time.Second, 3*d.downAfter))}}
	case diagnose.UnevenDownAfter:
		return []remedy{{setDownAfter(d, max(d.shortestDownAfter, d.leastDownAfter()))}}
	case diagnose.StrayMaster:
		return []remedy{{onData("replica-read-only", "yes", "Applications can then no longer write to a replica.")}}
	case diagnose.BufferOverflow:
		return []remedy{{largerBuffer(d)}}
	case diagnose.SlowResync:
		if o.fault == Restart && o.hitsMaster() {
			return []remedy{{failOverOnReboot(d, d.downAfter)}, largerBacklog(d)}
		}
		return []remedy{largerBacklog(d), moveReplicas(d)}
	case diagnose.Forced:
		return []remedy{plannedFailover(d)}
	case diagnose.StuckClient:
		return []remedy{quickerClients(d, d.leastDownAfter().Truncate(time.Second)), quickerClients(d, time.Second)}
	}
	if r := accessRemedies(d, o.diagnosis); r != nil {
		return r
	} else if d.failoverTimeout > slowRetry/2 && o.SplitVotes > 0 {
		return []remedy{{retryWithin(d, slowRetry/2)}}
	}
	return nil
}

// leastFailoverTimeout is the shortest that is ever suggested. A leader has this long to see its replica promoted.
const leastFailoverTimeout = 5 * time.Second

// leastDownAfter is the shortest that is ever suggested: below it, ordinary delays or the stalls set off failovers.
func (d *deployment) leastDownAfter() time.Duration {
	const step = time.Second / 2
	return max(2*time.Second, (d.longestStall()+2*step-1)/step*step)
}

func onData(name, value, caveat string) Change {
	return Change{
		Text: fmt.Sprintf("set %s %s on every data node", name, value), Caveat: caveat, sets: name,
		Lines: []string{redistext.Join("CONFIG", "SET", name, value), "CONFIG REWRITE"}, edits: []edit{set(isData, name, value)},
	}
}

// forEachGroup gives a SENTINEL command for each of the alike groups that a deployment stands for.
func (d *deployment) forEachGroup(verb string, args ...string) (lines []string) {
	for _, group := range d.masterNames {
		lines = append(lines, redistext.Join(slices.Concat([]string{"SENTINEL", verb, group}, args)...))
	}
	return lines
}

func onSentinels(d *deployment, name string, number int64, caveat string) Change {
	value := strconv.FormatInt(number, 10)
	return Change{
		Text: fmt.Sprintf("set %s %s on every sentinel", name, value), Caveat: caveat, sets: name,
		Lines: d.forEachGroup("SET", name, value), edits: []edit{set(isSentinel, name, value)},
	}
}

func resetSentinels(d *deployment, edits ...edit) Change {
	return Change{Text: "run SENTINEL RESET on each sentinel, 30 s apart", Lines: d.forEachGroup("RESET"), edits: edits}
}

func setQuorum(d *deployment, quorum int) Change { return onSentinels(d, "quorum", int64(quorum), "") }

func setDownAfter(d *deployment, wait time.Duration) Change {
	var caveat string
	if wait < d.downAfter {
		caveat = fmt.Sprintf("A stall of the master over %s will then cause a failover.", text.Duration(wait))
	}
	return onSentinels(d, "down-after-milliseconds", wait.Milliseconds(), caveat)
}

func failOverOnReboot(d *deployment, wait time.Duration) Change {
	return onSentinels(d, "master-reboot-down-after-period", wait.Milliseconds(), "")
}

// retryWithin brings the wait after a split vote down to about the given time.
func retryWithin(d *deployment, wait time.Duration) Change {
	timeout := max((wait / 2).Truncate(time.Second), leastFailoverTimeout)
	return onSentinels(d, "failover-timeout", timeout.Milliseconds(), "If a replica takes longer than this to follow a new master, the rest are all switched at once.")
}

func syncAll(d *deployment) Change {
	return onSentinels(d, "parallel-syncs", int64(len(d.replicas)), "All replicas may then be loading at once, and serve no reads meanwhile.")
}

func setFence(d *deployment, replicas int) remedy {
	fenced := onData("min-replicas-to-write", strconv.Itoa(replicas), "A choice: with it, a master short of replicas refuses writes. Without it, it can lose them.")
	if replicas > 0 && d.master.Data.MinReplicasMaxLag == 0 { // which turns the fence off
		return asOne(fenced, onData("min-replicas-max-lag", "10", ""))
	}
	return remedy{fenced}
}

// roundSize gives the next power of two, and at least a megabyte.
func roundSize(bytes float64) string {
	size := int64(1 << 20)
	for float64(size) < bytes && size < 1<<40 {
		size *= 2
	}
	return redistext.FormatSize(size)
}

// largerBuffer holds the writes that are made during a full sync, with a quarter to spare.
func largerBuffer(d *deployment) Change {
	size := roundSize(max(1.25*d.bytesPerSecond*(d.fullSync+slack).Seconds(), float64(d.master.Data.ReplicaBufferLimit.Hard)))
	return onData("client-output-buffer-limit", "replica "+size+" 0 0", "A master then needs up to "+size+" more memory during a full sync.")
}

// largerBacklog lets a replica that was away for a minute go on without a full sync.
func largerBacklog(d *deployment) remedy {
	needed := d.bytesPerSecond * time.Minute.Seconds()
	if needed <= float64(d.master.Data.BacklogSize) {
		return nil
	}
	return remedy{onData("repl-backlog-size", roundSize(needed), "Each data node needs that much more memory.")}
}

// plannedFailover gives the recipe, after the settings without which it refuses to start.
func plannedFailover(d *deployment) (r remedy) {
	if d.PlannedFailover(0).Obstacle != "" {
		if d.master.Data.MinReplicasMaxLag == 0 {
			r = append(r, onData("min-replicas-max-lag", "10", "The recipe stops writes by min-replicas-to-write, which 0 turns off."))
		}
		if !d.master.Data.ReplicaReadOnly {
			r = append(r, onData("replica-read-only", "yes", "The recipe needs it. Applications can then no longer write to a replica."))
		}
	}
	ready, err := d.changedBy(r)
	if err != nil || ready.PlannedFailover(0).Obstacle != "" {
		return nil
	}
	recipe := ready.PlannedFailover(0)
	script, summary := recipe.Script(), recipe.Summary()
	if len(script) == 1 {
		summary += " Set SENTINELS to a sentinel's URL, such as redis://HOST:26379."
	}
	return append(r, Change{Text: "fail over by hand only with the recipe for it", Lines: script, Script: len(script) > 1, Caveat: summary + " Then audit with --planned-failover.", recipe: true})
}

func promotable(d *deployment) Change {
	barred := d.all.where(func(n *scenarios.Node) bool { return isData(n) && n.Data.ReplicaPriority == 0 })
	c := onData("replica-priority", "100", "")
	c.Text = "set replica-priority 100 on " + strings.Join(d.shortNames(barred...), ", ")
	c.edits = []edit{func(_ *deployment, s *scenarios.Scenario) {
		for _, n := range barred {
			setOwn(s, n.Name, scenarios.Settings{"replica-priority": "100"})
		}
	}}
	return c
}
