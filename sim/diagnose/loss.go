package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// lossKey tells one loss from another: the writes that one node took, and one event discarded.
type lossKey struct {
	node  string
	cause Cause
	at    time.Duration
}

func (r *run) tellLosses(g *group, clients []record.ClientResult) {
	var losses []*Finding
	byKey := map[lossKey]*Finding{}
	untold := g.outcome.Writes.Lost
	for _, client := range clients {
		for _, span := range client.Spans {
			if span.Fate != record.Lost {
				continue
			}
			why := r.lossReason(g, span)
			key := lossKey{span.Node, why.cause, why.until}
			f := byKey[key]
			if f == nil {
				f = &Finding{At: why.until, Kind: Loss, Group: g.name, Nodes: []string{span.Node}, Text: why.text, Evidence: inferred}
				byKey[key], losses = f, append(losses, f)
			}
			f.because(why)
			f.Count, untold = f.Count+span.Count, untold-span.Count
			f.Nodes = appendNew(f.Nodes, client.Name)
			f.Details = append(f.Details, fmt.Sprintf("%s: %s, acknowledged %s", client.Name, text.Count(span.Count, "write"), interval{span.From, span.To}.text())+lostCommands(client, span))
		}
	}
	for _, f := range losses {
		f.Text = fmt.Sprintf("Lost: %s that %s acknowledged. %s", text.Count(f.Count, "write"), f.Nodes[0], f.Text)
		r.add(*f)
	}
	if untold > 0 {
		f := Finding{
			At: r.history.Duration, Kind: Loss, Group: g.name, Numbers: Numbers{Count: untold}, Evidence: Evidence{Certainty: Unknown},
			Text: fmt.Sprintf("The final master lacks %s. The record does not show when they were written, or why they were lost.", text.Count(untold, "acknowledged write")),
		}
		if !r.node(g.outcome.Master).running(never) {
			f.Text = fmt.Sprintf("The record counts %s as lost, since no master runs at the end. It does not show whether a replica or a disk has them.", text.Count(untold, "acknowledged write"))
		}
		r.add(f)
	}
}

// tellUnserved tells of writes that are not lost, but that no master has to serve.
func (r *run) tellUnserved(g *group) {
	if count := g.outcome.Writes.Unserved; count > 0 {
		f := Finding{At: r.history.Duration, Kind: Unserved, Cause: MasterGone, Group: g.name, Numbers: Numbers{Count: count}}
		why := fmt.Sprintf("Some node still has them, in memory or on disk, but the master, %s, is not running", g.outcome.Master)
		if g.outcome.Master == "" {
			f.Cause, why = NoSentinel, "They are not lost. But no sentinel names a master at the end, so a new client cannot find them"
		}
		f.Text = fmt.Sprintf("Unserved: %s. %s.", text.Count(count, "acknowledged write"), why)
		r.add(f)
	}
}

// gap is where some writes failed to reach the data that the last master has.
type gap struct {
	node  *node
	wipe  *note  // the restart that dropped them, if any
	why   reason // or else why the node never got them; empty if only because replication lags
	until time.Duration
}

// findGap goes back from the last master, through the nodes that it had its data from, to the time of the writes.
func (r *run) findGap(n *node, span record.WriteSpan) gap {
	at := r.history.Duration
	found := gap{node: n, until: at}
	for range furthestTerms * furthestTerms {
		link := n.last(at, record.LinkUp)
		if wipe := n.wipeOf(span, link, at); wipe != nil {
			return gap{node: n, wipe: wipe, until: at}
		}
		source, fed := n.masterAfter(nil), interval{0, never}
		if link != nil {
			source, fed = link.Peer, n.lasted(link, record.LinkDown, record.Stopped)
		} else if end := n.first(fed, record.LinkDown, record.Stopped, record.BecameMaster); end != nil {
			fed.until = end.At
		}
		fed.until = min(fed.until, at)
		if link == nil && (n.initial.Data == nil && !r.sparse || n.initial.Data != nil && !n.initial.Data.LinkUp) {
			source, fed.until = "", 0
		}
		if source == "" || fed.until <= span.From {
			if n.Name == span.Node || found.why.cause != "" {
				return found
			}
			return gap{node: n, why: r.linkTrouble(n, cmp.Or(source, span.Node), span.From, fed.until), until: at}
		}
		// A link counts as up for a long time after it has gone silent.
		if why, ok := r.silentLink(n, source, interval{max(fed.from, span.From), fed.until}); ok && why.from >= fed.from {
			found = gap{node: n, why: why, until: at}
		} else if found.why.cause == "" && source == span.Node {
			found = gap{node: n, until: at}
		}
		n, at = r.node(source), fed.until
	}
	return found
}

// wipeOf gives a node's first restart, since its link was last up and until a time, that may have dropped the writes.
func (n *node) wipeOf(span record.WriteSpan, link *note, at time.Duration) *note {
	for x := n.first(interval{span.To, at}, record.DataDiscarded); x != nil && x.At <= at; x = n.after(x, record.DataDiscarded) {
		if x.Text == "restart" && x.Count >= span.Count && (link == nil || x.place > link.place) {
			return x
		}
	}
	return nil
}

// silentLink finds a cut or a stall that held up a replica's stream from the start of a window on.
func (r *run) silentLink(n *node, source string, window interval) (reason, bool) {
	first := interval{window.from, min(window.until, window.from+grace)}
	if why, ok := r.cutOff(n.Name, source, first); ok {
		return why, true
	}
	if d, ok := overlapping(n.downtimes, first); ok && d.stalled() {
		return r.downtimeReason(n, d), true
	}
	return r.lingeringCut(n.Name, source, first)
}

// linkTrouble says why a node was not receiving its master's stream at a moment, its link having ended earlier.
func (r *run) linkTrouble(n *node, source string, at, ended time.Duration) reason {
	if d, ok := overlapping(n.downtimes, instant(at)); ok {
		return r.downtimeReason(n, d)
	}
	if n.follows(at) == "" {
		why := r.roleReason(n, at)
		why.cause, why.text = cmp.Or(why.cause, StrayMaster), "a master itself"
		return why
	}
	if why, ok := r.cutOff(n.Name, n.follows(at), interval{ended, at}); ok {
		return why
	}
	master, _ := r.trouble(n.Name, n.follows(at), interval{ended, at})
	why := reason{cause: ReplicaLag, text: "its link to " + source + " had been down since " + moment(ended), Evidence: master.Evidence}
	if refused, ok := r.refusesAny([]*node{r.node(n.follows(at))}, n.Name, interval{ended, at}, syncCommands...); ok {
		why.text, why.fix, why.Evidence = "it could not sync, as "+refused.text, refused.fix, refused.Evidence
	}
	return why
}

// lossReason says why some writes did not survive. Its interval ends when they were discarded.
func (r *run) lossReason(g *group, span record.WriteSpan) reason {
	if why, merged := r.lostToOtherCluster(g); merged {
		return r.discarded(r.node(span.Node), span, why)
	}
	taker, last := r.node(span.Node), r.node(cmp.Or(g.outcome.Master, g.terms[len(g.terms)-1].master))
	writable := taker.Data != nil && !taker.Data.ReplicaReadOnly || r.blameStep(taker, span.From, scenarios.Command, "REPLICA-READ-ONLY", "SLAVE-READ-ONLY").Steps != nil
	if demoted := taker.last(span.From, record.BecameReplica); !writable && demoted != nil && taker.follows(span.From) != "" {
		span.From = demoted.At - 1 // the reply was late
	}
	at := g.termAt(span.From)
	// A new master takes writes for up to a second before its promotion is seen.
	if next := g.termAt(span.From + grace); g.terms[at].master != taker.Name && g.terms[next].master == taker.Name {
		at = next
	}
	gap := r.findGap(last, span)
	switch {
	case writable && taker.follows(span.From) != "":
		why := reason{cause: StrayMaster, text: "It took them as a writable replica, and a replica passes nothing on.", Evidence: blameSetting("replica-read-only")}
		why.fix = fix{"replica-read-only", "With yes, a replica refuses writes."}
		return r.discarded(taker, span, why)
	case g.terms[at].master != taker.Name:
		return r.discarded(taker, span, r.secondMaster(g, taker, span, at))
	case gap.wipe != nil:
		return r.lostInRestart(g, taker, span, gap)
	case !last.running(never) && (gap.node == taker || gap.why.cause == ""):
		return r.lostEverywhere(g, span)
	case gap.node == taker:
		return r.discarded(taker, span, reason{cause: ReplicaLag, text: "Nothing that was recorded shows how they were lost.", Evidence: Evidence{Certainty: Unknown}})
	}
	return r.discarded(taker, span, r.notPassedOn(g, taker, span, gap))
}

// lostEverywhere explains writes of which no copy is left, with no master running at the end.
func (r *run) lostEverywhere(g *group, span record.WriteSpan) reason {
	why := reason{cause: MasterGone, fix: fix{"appendonly", "With it, a node keeps its data when its process ends."}}
	var stopped tally
	for _, n := range g.data {
		if stop := n.first(interval{span.From, never}, record.Stopped); stop != nil {
			d := downtime{instant(stop.At), stop.Text}
			stopped.addReason(n.Name, r.downtimeReason(n, d))
			why.until = max(why.until, d.from, span.To)
		}
	}
	why.text, why.Evidence = fmt.Sprintf("No disk has them, and every node that had them in memory has ended since (%s).", stopped.inline()), stopped.Evidence
	return why
}

// chosen says how a node came to be the master after a moment, in words that follow its name.
func (r *run) chosen(g *group, n *node, after time.Duration) (why reason, by *attempt) {
	for _, term := range g.terms[g.termAt(after):min(len(g.terms), g.termAt(after)+furthestTerms)] {
		switch {
		case term.master != n.Name || term.until <= after:
		case term.reverted && term.from >= after:
			return reason{interval: instant(term.from), cause: LostConfig, fix: keepConfigFix, text: "was the master again once the sentinels had restarted from older config files"}, nil
		case term.from <= after && term.by == nil, term.from+grace <= after:
			return reason{text: "was still the master"}, nil
		case term.by != nil:
			return reason{interval: instant(term.from), text: "was promoted", Evidence: r.attemptEvidence(g, term.by)}, term.by
		default:
			why = reason{interval: instant(term.from), cause: ManualChange, text: "was named as the master by SENTINEL MONITOR at " + moment(term.from)}
			return why, nil
		}
	}
	return reason{text: "became the source of the master's data"}, nil
}

// lostInRestart explains writes that a node dropped in a restart, and whose other copies then gave way to its data.
func (r *run) lostInRestart(g *group, taker *node, span record.WriteSpan, gap gap) reason {
	chosen, by := r.chosen(g, gap.node, gap.wipe.At)
	why := reason{interval: instant(gap.wipe.At), cause: EmptyRestart, Evidence: r.blameNote(gap.wipe)}
	if stop := gap.node.before(gap.wipe, record.Stopped); stop != nil {
		why.merge(r.blameNote(stop))
	}
	why.text = fmt.Sprintf("%s restarted without them at %s, and %s", gap.node.Name, moment(gap.wipe.At), chosen.text)
	why.fix = fix{"appendonly", "Keep the data on a disk that survives; or keep a master down until the failover is over. An empty master answers PING at once."}
	if data := gap.node.Data; data != nil && data.AppendOnly && !r.bootOf(gap.wipe).WipeDisk {
		why.fix = fix{"appendfsync", "With always, a power failure takes no write that the node has acknowledged."}
	}
	why.fix = cmp.Or(chosen.fix, why.fix)
	if by != nil {
		why.text += " all the same: the choice does not ask whether a replica has synced"
		why.fix.advice = "A replica that keeps its data on disk does not come back empty."
		why.merge(chosen.Evidence)
	}
	if started := gap.node.last(gap.wipe.At, record.Started); started != nil && by == nil {
		if scripted, ok := r.scriptedStart(started); ok {
			why.text += " (" + scripted.text + ")"
		}
	}
	why.text += "."
	var copies tally
	for _, n := range g.data {
		if drop := n.first(interval{gap.wipe.At, never}, record.DataDiscarded); drop != nil && drop.Peer == gap.node.Name && drop.Count >= span.Count {
			how := ""
			if role := r.roleReason(n, drop.At); role.cause == ManualChange && role.from >= span.From {
				how, why.fix = ", which "+role.text, role.fix
				why.merge(role.Evidence)
			}
			copies.add(n.Name, how)
			why.until = max(why.until, drop.At)
		}
	}
	for _, line := range copies.lines(" A full sync from it then wiped the copy on %s%s.") {
		why.text += line
	}
	if taker != gap.node && copies.reasons == nil {
		return r.discarded(taker, span, why)
	}
	return why
}

// notPassedOn explains writes that the master of the time took, and a later master never got.
func (r *run) notPassedOn(g *group, taker *node, span record.WriteSpan, gap gap) reason {
	chosen, by := r.chosen(g, gap.node, span.From)
	name := gap.node.Name
	why := reason{interval: chosen.interval, cause: ReplicaLag, fix: waitFix, Evidence: chosen.Evidence}
	why.merge(gap.why.Evidence)
	wentOn := by != nil && span.To > chosen.from
	switch {
	case gap.why.cause == Partitioned && by != nil && !wentOn && passedOver(grounds(by.selected).Ranking):
		why.text = fmt.Sprintf("They had not reached %s (%s), which was promoted over a replica that had more.", name, gap.why.text)
		why.fix = fix{"replica-priority", "With equal priorities, the replica that has most of the stream is promoted."}
	case gap.why.cause == Partitioned:
		why.cause, why.fix = Partitioned, r.fenceFix(g, taker)
		if why.text = fmt.Sprintf("They did not reach %s (%s), which %s.", name, gap.why.text, chosen.text); span.To > gap.why.until {
			why.text += fmt.Sprintf(" %s went on taking writes after the network healed.", taker.Name)
		}
	case by != nil && grounds(by.try).Forced && (wentOn || gap.why.cause == StrayMaster):
		why.cause, why.fix = Forced, r.forcedFix(g)
		why.text = fmt.Sprintf("The failover by command made %s master without telling it, so it went on taking writes.", name)
	case by != nil && (wentOn || gap.why.cause == StrayMaster):
		why.cause, why.fix = StaleMaster, r.fenceFix(g, taker)
		if why.text = fmt.Sprintf("It went on taking writes after %s had replaced it.", name); span.From < chosen.from-grace {
			why.text += fmt.Sprintf(" The earlier ones had not reached %s.", name)
		}
	case gap.why.cause != "":
		why.cause, why.fix = cmp.Or(chosen.cause, why.cause), cmp.Or(chosen.fix, gap.why.fix, why.fix)
		why.text = fmt.Sprintf("They had not reached %s (%s), which %s.", name, gap.why.text, chosen.text)
	default:
		why.text = fmt.Sprintf("They had not reached %s, which %s: a master replies before it replicates.", name, chosen.text)
	}
	return why
}

// passedOver reports whether an eligible replica had more of the stream than the one that was picked.
func passedOver(ranking []sentinel.Contender) bool {
	return slices.ContainsFunc(ranking, func(c sentinel.Contender) bool {
		return c.Excluded == sentinel.Eligible && c.Offset > ranking[0].Offset
	})
}

// secondMaster explains writes to a master that the sentinels did not name at the time.
func (r *run) secondMaster(g *group, taker *node, span record.WriteSpan, at int) reason {
	why := r.extraMaster(g, taker, span.From, at)
	named := g.terms[at].master
	switch woke := taker.last(span.From, record.Resumed, record.WritesAccepted); {
	case why.cause == StaleMaster && woke != nil && woke.At > max(why.from, g.terms[at].from-grace):
		why.text = fmt.Sprintf("It took writes again from %s, not knowing that %s had replaced it.", moment(woke.At), named)
	case taker.final.Data != nil && taker.follows(never) == "" && r.unlisted(g, taker):
		why.cause, why.fix = Unlisted, unlistedFix
		why.text = fmt.Sprintf("It runs as a second master at an address that the sentinels of %s do not know.", named)
	default:
		why.text = fmt.Sprintf("It took them while the sentinels named %s. %s", named, why.text)
	}
	return why
}

// discarded adds what became of the only copy, and when.
func (r *run) discarded(taker *node, span record.WriteSpan, why reason) reason {
	drop := taker.first(interval{span.To, never}, record.DataDiscarded)
	if drop != nil && drop.Count < span.Count { // a restart that cost only what was not yet on disk
		drop = taker.after(drop, record.DataDiscarded)
	}
	why.until = why.from
	switch stop := taker.last(never, record.Stopped); {
	case drop == nil && stop != nil && !taker.running(never):
		why.until = max(stop.At, span.To, why.until)
		why.text += fmt.Sprintf(" %s itself has been down since %s.", taker.Name, moment(stop.At))
	case drop == nil:
		if why.until = r.history.Duration; why.cause != Unlisted && !r.sparse {
			why.text += fmt.Sprintf(" %s still holds them, but will drop them at its next full sync.", taker.Name)
		}
	case drop.Text == "restart":
		why.until = max(why.until, drop.At)
		why.text += fmt.Sprintf(" %s then restarted without them.", taker.Name)
	default:
		why.until = max(why.until, drop.At)
		made := "was made a replica"
		if role := r.roleReason(taker, drop.At); role.cause != "" {
			made, why.fix = role.text, cmp.Or(role.fix, why.fix)
			why.merge(role.Evidence)
		}
		why.text += fmt.Sprintf(" %s %s, and discards them in a full sync from %s.", taker.Name, made, drop.Peer)
	}
	return why
}
