package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// tellRestarts tells of restarts of the master that the sentinels noticed, and let pass.
func (r *run) tellRestarts(g *group) {
	for _, e := range bursts(g.events[sentinel.Reboot], millis(periods.Info)) {
		started := r.node(e.Subject).last(e.At, record.Started)
		if e.Raw.Subject.Role != sentinel.Master || started == nil {
			continue
		}
		f := Finding{
			At: e.At, Kind: Restart, Group: g.name, Nodes: []string{e.Node, e.Subject}, Numbers: Numbers{Waited: e.At - started.At},
			Text: fmt.Sprintf("%s sees from a new run id that %s has restarted (+reboot).", e.Node, e.Subject),
		}
		if period := millis(g.options[e.Node].RebootDownAfter); period == 0 {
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
			when := "to the end of the run"
			if f.Until != never {
				when = "until " + moment(f.Until)
			}
			switch refused.Text {
			case "NOREPLICAS":
				f.Cause, f.Needed, f.Limit = TooFewReplicas, int64(n.Data.MinReplicasToWrite), n.Data.MinReplicasMaxLag
				f.Text = fmt.Sprintf("%s refuses writes (NOREPLICAS) %s: too few replicas have acknowledged within min-replicas-max-lag.", n.Name, when)
				if promoted := n.last(refused.At, record.BecameMaster); promoted != nil && promoted.At == refused.At {
					f.Text = fmt.Sprintf("%s, newly master, refuses writes (NOREPLICAS) %s: it has too few replicas of its own.", n.Name, when)
				}
				f.suggest(fix{"min-replicas-to-write", "It fences an old master, but also stops a new one until enough replicas follow it."})
			case "MISCONF":
				f.Cause = ErrorReplies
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
	for _, n := range g.data {
		for _, refused := range n.notes[record.SyncRefused] {
			f := Finding{
				At: refused.At, Kind: Sync, Cause: ErrorReplies, Group: g.name, Nodes: []string{n.Name, refused.Peer},
				Text: fmt.Sprintf("%s cannot sync from %s, which answers %s.", n.Name, refused.Peer, refused.Text),
			}
			switch refused.Text {
			case "NOAUTH", "WRONGPASS":
				f.Cause = WrongPassword
				f.suggest(fix{"masterauth", "On every data node, the first master too, it must be the others' requirepass."})
			case "ERR":
			default: // the state of its master has been told
				continue
			}
			r.add(f)
		}
	}
}

// follows gives the master that a data node followed at that moment; none if it was one, or not running.
func (n *node) follows(at time.Duration) string {
	change := n.last(at, record.Started, record.Stopped, record.BecameMaster, record.BecameReplica)
	switch {
	case change == nil && n.initial.Data != nil && n.initial.Data.Role == sentinel.Replica:
		return n.initial.Data.Master
	case change != nil && change.Kind != record.Stopped && change.Role == sentinel.Replica:
		return change.Peer
	}
	return ""
}

// loop gives the data nodes that, at that moment, follow each other in a ring that begins at this one.
func (r *run) loop(name string, at time.Duration) []string {
	var ring []string
	for next := name; next != "" && !slices.Contains(ring, next); {
		ring = append(ring, next)
		if next = r.node(next).follows(at); next == name {
			return ring
		}
	}
	return nil
}

func loopText(ring []string) string {
	if len(ring) == 1 {
		return ring[0] + " replicates from itself"
	}
	return list(ring) + " replicate from each other"
}

var loopFix = fix{"replicaof", "A node must restart from a config file that records its promotion: keep the file that Redis rewrites."}

// tellLoops tells of each change of role that closed a ring of replicas.
func (r *run) tellLoops(g *group) {
	told := map[time.Duration]bool{}
	for _, n := range g.data {
		for _, change := range slices.Concat(n.notes[record.Started], n.notes[record.BecameReplica]) {
			at := change.At
			ring := r.loop(n.Name, at)
			if ring == nil || told[at] {
				continue
			}
			f := Finding{At: at, Until: never, Kind: Sync, Cause: ReplicationLoop, Group: g.name, Nodes: ring}
			for _, name := range ring {
				if end := r.node(name).first(interval{at + 1, never}, record.Stopped, record.BecameMaster, record.BecameReplica); end != nil {
					f.Until = min(f.Until, end.At)
				}
			}
			if f.Until-at < time.Second { // a hand-over passes through such a ring
				continue
			}
			told[at] = true
			f.Text = fmt.Sprintf("%s, %s. Sentinel never orders the node that it names to become master again.",
				loopText(ring), interval{at, f.Until}.text())
			if change.Kind == record.Started {
				f.Details = []string{fmt.Sprintf("%s started from a config file that makes it a replica of %s", n.Name, n.follows(at))}
			}
			f.suggest(loopFix)
			r.add(f)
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
		switch writable := writableWithin(intervals, i); writable {
		case 0:
			f.Text += ", but never take writes at the same time."
		case f.Waited:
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
	now := g.terms[at]
	i := slices.IndexFunc(period.Nodes, func(name string) bool { return name != now.master })
	if i < 0 {
		return
	}
	extra := r.node(period.Nodes[i])
	became := extra.last(period.From, record.Started, record.BecameMaster)
	recent := g.terms[max(0, at-furthestTerms):at]
	replaced := slices.ContainsFunc(recent, func(old term) bool { return old.master == extra.Name && (became == nil || became.At < old.until) })
	switch {
	case period.To == r.history.Duration && !slices.ContainsFunc(g.watchers, func(s *node) bool { return s.finalView(g.name) != nil }):
		f.Cause = NoSentinel
		f.Text += fmt.Sprintf(" No sentinel watches the group any more, so none demotes %s.", extra.Name)
	case period.To == r.history.Duration && r.unlisted(g, extra):
		f.Cause = Unlisted
		f.Text += fmt.Sprintf(" No sentinel that names %s knows the address of %s, so none will ever demote it.", now.master, extra.Name)
		f.suggest(unlistedFix)
	case became != nil && became.Kind == record.Started && became.At >= now.from:
		f.Cause = StaleMaster
		f.Text += fmt.Sprintf(" %s starts as a master, since that is what its config file says.", extra.Name)
		f.suggest(fix{"replicaof", "Start a returning node as a replica of the master that the sentinels name."})
	case !replaced && became != nil && r.node(became.Text).Sentinel != nil:
		f.Cause = StrayMaster
		f.Text += fmt.Sprintf(" %s obeyed the order of %s to become master, but that attempt was not completed, so the sentinels name %s.", extra.Name, became.Text, now.master)
	case !replaced || now.by == nil:
		f.Cause = StrayMaster
		f.Text += fmt.Sprintf(" That comes of a command or a config file, not of a failover. The sentinels name %s.", now.master)
	case grounds(now.by.try).Forced && !grounds(now.by.try).Coordinated:
		f.Cause = Forced
		f.Text += fmt.Sprintf(" A failover by command neither pauses nor tells %s.", extra.Name)
		f.suggest(forcedFix)
	default:
		f.Cause = StaleMaster
		f.Text += fmt.Sprintf(" Nothing tells %s that it has been replaced", extra.Name)
		if t, ok := r.trouble(now.by.node, extra.Name, instant(period.From)); ok {
			f.Text += " (" + t.text + ")"
			if t.cause == Partitioned {
				f.Cause = Partitioned
			}
		}
		f.Text += "."
		f.suggest(r.fenceFix(g, extra))
	}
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
