package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// tellRestarts tells of restarts of the master that the sentinels noticed, and let pass.
func (r *run) tellRestarts(g *group) {
	for _, e := range bursts(g.events[sentinel.Reboot], millis(periods.Info)) {
		started := r.node(e.Subject).last(e.At, record.Started)
		if e.Raw.Subject.Role != sentinel.Master || started == nil && !r.fromLogs() {
			continue
		}
		f := Finding{
			At: e.At, Kind: Restart, Group: g.name, Nodes: []string{e.Node, e.Subject},
			Text: fmt.Sprintf("%s sees from a new run id that %s has restarted (+reboot).", e.Node, e.Subject),
		}
		if started != nil {
			f.Waited = e.At - started.At
		}
		if period := millis(g.options[e.Node].RebootDownAfter); r.fromLogs() {
			f.Text += " By default that is no reason for a failover, even if it has lost its data."
		} else if period == 0 {
			f.Text += " That is no reason for a failover."
		} else {
			f.Limit = period
			f.Text += fmt.Sprintf(" It now has %s to answer PONG.", moment(period))
		}
		r.add(f)
	}
}

// tellRefusals tells of masters that took no writes.
func (r *run) tellRefusals(g *group) {
	for _, n := range g.data {
		for _, refused := range n.notes[record.WritesRefused] {
			until := n.lasted(refused, record.WritesAccepted, record.WritesRefused, record.BecameReplica, record.Stopped).until
			f := Finding{At: refused.At, Until: until, Kind: Refusal, Group: g.name, Nodes: []string{n.Name}}
			when := r.untilText(until)
			switch refused.Text {
			case "NOREPLICAS":
				f.Cause, f.Needed, f.Limit = TooFewReplicas, int64(n.Data.MinReplicasToWrite), n.Data.MinReplicasMaxLag
				f.Text = fmt.Sprintf("%s refuses writes (NOREPLICAS) %s: too few replicas have acknowledged within min-replicas-max-lag.", n.Name, when)
				if promoted := n.last(refused.At, record.BecameMaster); promoted != nil && promoted.At == refused.At {
					f.Text = fmt.Sprintf("%s, newly master, refuses writes (NOREPLICAS) %s: it has too few replicas of its own.", n.Name, when)
				}
				if f.Evidence = r.blameStep(n, refused.At, scenarios.Command, "MIN-REPLICAS-TO-WRITE", "MIN-SLAVES-TO-WRITE"); f.Steps != nil {
					break // an operator's doing, which needs no advice
				}
				f.Evidence = blameSetting("min-replicas-to-write")
				f.suggest(fix{"min-replicas-to-write", "It fences an old master, but also stops a new one until enough replicas follow it."})
			case "OOM":
				f.Text = fmt.Sprintf("%s refuses writes (OOM) %s: its data is over maxmemory, and nothing may be evicted.", n.Name, when)
				f.because(reason{cause: OutOfMemory, fix: maxMemoryFix, Evidence: blameSetting(maxMemoryFix.setting)})
			case "MISCONF":
				f.Cause, f.Evidence = ErrorReplies, r.blameStep(n, refused.At, scenarios.FailDisk)
				f.Text = fmt.Sprintf("%s refuses writes, and PING (MISCONF), %s: a save to disk failed.", n.Name, when)
				f.suggest(saveErrorFix)
			default: // the step that stalled it has been told
				continue
			}
			r.add(f)
		}
	}
}

// tellSyncTrouble tells of replicas whose master turned them away.
func (r *run) tellSyncTrouble(g *group) {
	r.tellLoops(g)
	r.tellOverflows(g)
	for _, n := range g.data {
		for _, refused := range n.notes[record.SyncRefused] {
			// The state of its master has been told, and so has a refusal whose reason the master noted.
			if _, told := r.turnedAway(refused.Peer, n.Name, instant(refused.At), syncCommands...); !told && refused.Text == "ERR" {
				r.add(Finding{
					At: refused.At, Kind: Sync, Cause: ErrorReplies, Group: g.name, Nodes: []string{n.Name, refused.Peer},
					Text: fmt.Sprintf("%s cannot sync from %s, which answers %s.", n.Name, refused.Peer, refused.Text),
				})
			}
		}
	}
}

// tellTwoMasters tells of each interval with two masters, and why the extra one did not know.
func (r *run) tellTwoMasters(g *group) {
	intervals := g.outcome.Intervals
	for i, period := range intervals {
		if period.Kind != record.TwoMasters || period.To == period.From {
			continue
		}
		f := Finding{At: period.From, Until: period.To, Kind: Masters, Group: g.name, Nodes: period.Nodes, Numbers: Numbers{Waited: period.To - period.From}}
		f.Text = fmt.Sprintf("%s are masters at once for %s", list(period.Nodes), moment(f.Waited))
		if period.To == r.history.Duration {
			f.Text += ", to the end of the run"
		}
		switch writable := writableWithin(intervals, i); {
		case r.fromLogs():
			r.add(r.loggedTwoMasters(g, period, f))
			continue
		case writable == 0:
			f.Text += ", but never take writes at the same time."
		case writable == f.Waited:
			f.Text += ", and both take writes."
		default:
			f.Text += fmt.Sprintf(", and both take writes for %s of that.", moment(writable))
		}
		r.blameExtraMaster(g, period, &f)
		r.add(f)
	}
}

// writableWithin adds up the time with two writable masters within one period of two masters.
func writableWithin(intervals []record.Interval, i int) (total time.Duration) {
	outer := intervals[i]
	for i > 0 && intervals[i-1].From == outer.From {
		i--
	}
	for _, period := range intervals[i:] {
		if period.From >= outer.To {
			break
		}
		if period.Kind == record.TwoWritable {
			total += min(period.To, outer.To) - period.From
		}
	}
	return total
}

func (r *run) blameExtraMaster(g *group, period record.Interval, f *Finding) {
	// The promotion that began the period is seen a little after the replica became master.
	at := g.termAt(period.From)
	if next := at + 1; next < len(g.terms) && g.terms[next].by != nil && g.terms[next].by.from <= period.From {
		at = next
	}
	named := g.terms[at].master
	i := slices.IndexFunc(period.Nodes, func(name string) bool { return name != named })
	if i < 0 {
		return
	}
	extra := r.node(period.Nodes[i])
	why := r.extraMaster(g, extra, period.From, at)
	f.Text += " " + why.text
	f.because(why)
	refused := extra.last(period.To, record.OrderRefused)
	switch {
	case period.To < r.history.Duration || r.sparse:
	case !slices.ContainsFunc(g.watchers, func(s *node) bool { return s.finalView(g.name) != nil }):
		f.Cause = NoSentinel
		f.Text += fmt.Sprintf(" No sentinel watches the group any more, so none demotes %s.", extra.Name)
	case r.unlisted(g, extra):
		f.because(reason{cause: Unlisted, fix: unlistedFix})
		f.Text += fmt.Sprintf(" No sentinel that names %s knows the address of %s, so none will ever demote it.", named, extra.Name)
	case refused != nil && refused.At >= period.From:
		why = r.refusalReason(extra, refused)
		f.because(why)
		f.Text += fmt.Sprintf(" Ordered to become a replica, last at %s, it %s.", moment(refused.At), why.text)
	}
}

// extraMaster says, in sentences, why a node was a master at a moment of a term that is another's.
func (r *run) extraMaster(g *group, extra *node, at time.Duration, index int) reason {
	now, role := g.terms[index], r.roleReason(extra, at)
	became := extra.last(at, record.Started, record.BecameMaster)
	replaced := slices.ContainsFunc(g.terms[max(0, index-furthestTerms):index], func(old term) bool {
		return old.master == extra.Name && (became == nil || became.At < old.until)
	})
	why := reason{interval: instant(role.from), cause: StrayMaster, fix: role.fix, Evidence: role.Evidence}
	switch {
	case became != nil && became.Kind == record.Started && became.At >= now.from-grace && (!replaced || became.At >= now.from):
		why.cause, why.text = StaleMaster, extra.Name+" "+role.text+"."
		if now.by != nil && role.cause == "" {
			why.merge(r.attemptEvidence(g, now.by))
		}
		why.fix = cmp.Or(why.fix, fix{"replicaof", "Start a returning node as a replica of the master that the sentinels name."})
	case !replaced && became != nil && r.node(became.Text).Sentinel != nil:
		why.text = fmt.Sprintf("%s obeyed the order of %s to become master, but that attempt was not completed.", extra.Name, became.Text)
	case !replaced:
		why.text = fmt.Sprintf("%s %s, not by a failover.", extra.Name, role.text)
		if role.cause == ManualChange {
			why.fix = fix{"SENTINEL MONITOR", "After promoting by hand, remove the group on each sentinel and monitor the new master."}
		}
	case now.by == nil:
		why.cause, why.Evidence = ManualChange, Evidence{}
		why.text = fmt.Sprintf("%s became the sentinels' master with no failover, so nothing told %s.", now.master, extra.Name)
	case grounds(now.by.try).Forced:
		why.cause, why.fix, why.Evidence = Forced, r.forcedFix(g), r.attemptEvidence(g, now.by)
		why.text = fmt.Sprintf("A failover by command neither pauses nor tells %s.", extra.Name)
	default:
		why.cause, why.fix, why.Evidence = StaleMaster, r.fenceFix(g, extra), r.attemptEvidence(g, now.by)
		why.text = fmt.Sprintf("Nothing tells %s that it has been replaced", extra.Name)
		if trouble, ok := r.trouble(now.by.node, extra.Name, interval{now.by.from, now.from}); ok {
			if why.text += " (" + trouble.text + ")"; trouble.cause == Partitioned {
				why.cause = Partitioned
			}
		}
		why.text += "."
	}
	return why
}

// unlisted reports whether, at the end, no sentinel that names the master has the node on its list.
func (r *run) unlisted(g *group, n *node) bool {
	informed := false
	for _, s := range g.watchers {
		view := s.finalView(g.name)
		if view == nil || r.history.Directory.Name(view.Announced) != g.outcome.Master {
			continue
		}
		informed = true
		if view.Master.Addr == n.final.Addr || slices.ContainsFunc(view.Replicas, func(v sentinel.InstanceView) bool { return v.Addr == n.final.Addr }) {
			return false
		}
	}
	return informed
}

// fenceFix is how to limit what a replaced master accepts, given what it already has set.
func (r *run) fenceFix(g *group, master *node) fix {
	if master.Data == nil || master.Data.MinReplicasToWrite == 0 {
		return fix{"min-replicas-to-write", "With it, a master refuses writes once too few replicas have answered for min-replicas-max-lag. It must exceed the replicas that can be cut off with the master."}
	}
	if len(master.notes[record.WritesRefused]) == 0 && len(g.data) > 2 {
		return fix{"min-replicas-to-write", fmt.Sprintf("At %d it never took effect. It must exceed the replicas that stay with the old master.", master.Data.MinReplicasToWrite)}
	}
	return fix{"min-replicas-max-lag", "An old master goes on accepting writes for about this long. Lower loses fewer, but never none."}
}
