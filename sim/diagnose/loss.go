package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// lossKey tells one loss from another: the writes that one node took, and one event discarded.
type lossKey struct {
	node  string
	cause Cause
	at    time.Duration
}

// lossReason is why some writes did not survive.
type lossReason struct {
	cause Cause
	at    time.Duration // when they were discarded, or the end of the run
	text  string
	fix   fix
}

func (r *run) tellLosses(g *group, clients []record.ClientResult) {
	var losses []*Finding
	byKey := map[lossKey]*Finding{}
	for _, client := range clients {
		for _, span := range client.Spans {
			if span.Fate != record.Lost {
				continue
			}
			reason := r.lossReason(g, span)
			key := lossKey{span.Node, reason.cause, reason.at}
			f := byKey[key]
			if f == nil {
				f = &Finding{At: reason.at, Kind: Loss, Cause: reason.cause, Group: g.name, Nodes: []string{span.Node}, Text: reason.text}
				f.suggest(reason.fix)
				byKey[key], losses = f, append(losses, f)
			}
			f.Count += span.Count
			f.Nodes = appendNew(f.Nodes, client.Name)
			f.Details = append(f.Details, fmt.Sprintf("%s: %s, acknowledged %s", client.Name, text.Count(span.Count, "write"), interval{span.From, span.To}.text()))
		}
	}
	for _, f := range losses {
		f.Text = fmt.Sprintf("Lost: %s that %s acknowledged. %s", text.Count(f.Count, "write"), f.Nodes[0], f.Text)
		r.add(*f)
	}
}

// lossReason follows the writes from the node that took them through the masters after it.
func (r *run) lossReason(g *group, span record.WriteSpan) lossReason {
	taker := r.node(span.Node)
	at := g.termAt(span.From)
	// A new master takes writes for up to a second before its promotion is seen.
	if next := g.termAt(span.From + grace); g.terms[at].master != taker.Name && g.terms[next].master == taker.Name {
		at = next
	}
	if g.terms[at].master != taker.Name {
		return r.lostOnFormerMaster(g, taker, span, at)
	}
	for i := at; i < min(at+furthestTerms, len(g.terms)); i++ {
		if i > at {
			if reason, ok := r.notInherited(g, taker, span, i); ok {
				return reason
			}
		}
		if reason, ok := r.wipedInOffice(g, span, g.terms[i]); ok {
			return reason
		}
	}
	if g.outcome.Master == "" {
		return lossReason{cause: NoSentinel, at: r.history.Duration, text: "No sentinel runs at the end to name a master, so they count as lost, though the data nodes may have them."}
	}
	if master := r.node(g.outcome.Master); master.final.Data == nil || at == len(g.terms)-1 {
		return lossReason{
			cause: MasterGone, at: r.history.Duration,
			text: "No master that holds them runs at the end, so they count as lost, though a replica or a disk may have them.",
		}
	}
	successor := g.terms[at+1].master
	reason := lossReason{cause: ReplicaLag, at: g.terms[at+1].from, text: fmt.Sprintf("They had not reached %s when it was promoted: a master replies before it replicates.", successor), fix: waitFix}
	return r.discarded(taker, span, reason)
}

var waitFix = fix{"wait-replicas", "A client that asks with WAIT learns which writes no replica has yet."}

// wipedInOffice finds a restart without its data of a node that was then the master, and stayed it.
func (r *run) wipedInOffice(g *group, span record.WriteSpan, term term) (lossReason, bool) {
	master := r.node(term.master)
	wipe := master.first(interval{max(span.To, term.from), term.until}, record.DataDiscarded)
	if wipe == nil || wipe.Text != "restart" || wipe.Count < span.Count {
		return lossReason{}, false
	}
	reason := lossReason{
		cause: EmptyRestart, at: wipe.At,
		text: fmt.Sprintf("%s restarted without them, and was still the master.", master.Name),
		fix:  fix{"appendonly", "Keep the data on a disk that survives; or keep a master down until the failover is over. An empty master answers PING at once."},
	}
	var copies []string
	for _, replica := range g.data {
		if drop := replica.first(interval{wipe.At, term.until}, record.DataDiscarded); drop != nil && drop.Peer == master.Name {
			copies, reason.at = append(copies, replica.Name), max(reason.at, drop.At)
		}
	}
	if len(copies) > 0 {
		reason.text += fmt.Sprintf(" A full sync from it then wiped the copies on %s.", list(copies))
	}
	return reason, len(copies) > 0 || term.until == never
}

// notInherited finds why the master of a later term lacked the writes.
func (r *run) notInherited(g *group, taker *node, span record.WriteSpan, i int) (lossReason, bool) {
	term, successor := g.terms[i], r.node(g.terms[i].master)
	source := g.terms[i-1].master
	reason := lossReason{at: term.from, fix: r.fenceFix(g, taker)}
	written := interval{span.From, min(span.To, term.from)}
	cut, isCut := r.cutBetween(source, successor.Name, written)
	wipe := successor.last(term.from, record.DataDiscarded)
	link := successor.last(written.until, record.LinkUp, record.LinkDown, record.Started)
	downtime, wasDown := overlapping(successor.downtimes, written)
	switch {
	case wipe != nil && wipe.Text == "restart" && wipe.At >= span.From:
		reason.cause = EmptyRestart
		reason.text = fmt.Sprintf("%s had restarted without them, and was promoted all the same: the choice does not ask whether a replica has synced.", successor.Name)
		reason.fix = fix{"appendonly", "A replica that keeps its data on disk does not come back empty."}
	case isCut && span.To <= term.from && term.by != nil && passedOver(grounds(term.by.selected).Ranking):
		reason.cause = ReplicaLag
		reason.text = fmt.Sprintf("They had not reached %s (%s), which was promoted over a replica that had more.", successor.Name, cutTrouble(cut, source).text)
		reason.fix = fix{"replica-priority", "With equal priorities, the replica that has most of the stream is promoted."}
	case isCut && cut.from <= span.From+grace && cut.until >= min(written.until, term.from-grace):
		reason.cause = Partitioned
		reason.text = fmt.Sprintf("It took them while %s, and %s was promoted.", cutTrouble(cut, successor.Name).text, successor.Name)
		if span.To > cut.until {
			reason.text += " It went on until it was demoted."
		}
	case source != taker.Name:
		return reason, false
	case term.by != nil && grounds(term.by.try).Forced:
		reason.cause, reason.fix = Forced, forcedFix
		reason.text = fmt.Sprintf("The failover by command made %s master without telling it, so it went on taking writes.", successor.Name)
	case span.To > term.from:
		reason.cause = StaleMaster
		reason.text = fmt.Sprintf("It went on taking writes after %s had replaced it.", successor.Name)
		if span.From < term.from-grace {
			reason.text += fmt.Sprintf(" The earlier ones had not reached %s.", successor.Name)
		}
	case isCut:
		reason.cause = Partitioned
		reason.text = fmt.Sprintf("It was %s, and %s had not caught up when it was promoted.", cutTrouble(cut, successor.Name).text, successor.Name)
	case wasDown:
		reason.cause, reason.fix = ReplicaLag, waitFix
		reason.text = fmt.Sprintf("They had not reached %s (%s) when it was promoted.", successor.Name, downtimeReason(downtime).text)
	case link != nil && link.Kind != record.LinkUp:
		reason.cause, reason.fix = ReplicaLag, waitFix
		reason.text = fmt.Sprintf("They had not reached %s when it was promoted: its link had been down since %s.", successor.Name, moment(link.At))
	default:
		return reason, false
	}
	return r.discarded(taker, span, reason), true
}

// passedOver reports whether an eligible replica had more of the stream than the one that was picked.
func passedOver(ranking []sentinel.Contender) bool {
	return slices.ContainsFunc(ranking, func(c sentinel.Contender) bool {
		return c.Excluded == sentinel.Eligible && c.Offset > ranking[0].Offset
	})
}

// lostOnFormerMaster explains writes to a node that the sentinels did not name at the time.
func (r *run) lostOnFormerMaster(g *group, taker *node, span record.WriteSpan, at int) lossReason {
	term := g.terms[at]
	reason := lossReason{cause: StaleMaster, fix: r.fenceFix(g, taker)}
	role := taker.last(span.From, record.Started, record.BecameMaster, record.BecameReplica)
	woke := taker.last(span.From, record.Resumed, record.WritesAccepted)
	switch {
	case role != nil && role.Role == sentinel.Replica:
		reason.cause, reason.text = StrayMaster, "It took them as a writable replica, and a replica passes nothing on."
		reason.fix = fix{"replica-read-only", "With yes, a replica refuses writes."}
	case role != nil && role.Kind == record.BecameMaster && (at == 0 || g.terms[at-1].master != taker.Name):
		reason.cause = StrayMaster
		reason.text = fmt.Sprintf("It had been made master at %s, but the sentinels went on naming %s.", moment(role.At), term.master)
		reason.fix = fix{"SENTINEL MONITOR", "After promoting by hand, remove the group on each sentinel and monitor the new master."}
	case taker.final.Data != nil && taker.final.Data.Role == sentinel.Master && r.unlisted(g, taker):
		reason.cause, reason.fix = Unlisted, unlistedFix
		reason.text = fmt.Sprintf("It runs as a second master at an address that the sentinels of %s do not know.", term.master)
	case role != nil && role.Kind == record.Started && role.At > term.from-grace:
		reason.text = fmt.Sprintf("It restarted as a master at %s, although %s had replaced it.", moment(role.At), term.master)
	case woke != nil && woke.At > term.from-grace:
		reason.text = fmt.Sprintf("It took writes again from %s, not knowing that %s had replaced it.", moment(woke.At), term.master)
	default:
		if at > 0 {
			if inherited, ok := r.notInherited(g, taker, record.WriteSpan{From: min(span.From, term.from), To: span.To}, at); ok {
				return inherited
			}
		}
		reason.text = fmt.Sprintf("It went on taking writes while the sentinels named %s.", term.master)
	}
	return r.discarded(taker, span, reason)
}

// discarded adds what became of the only copy.
func (r *run) discarded(taker *node, span record.WriteSpan, reason lossReason) lossReason {
	drop := taker.first(interval{span.To, never}, record.DataDiscarded)
	if drop != nil && drop.Count < span.Count { // a restart that cost only what was not yet on disk
		drop = taker.after(drop, record.DataDiscarded)
	}
	switch {
	case drop == nil:
		superseded := reason.at
		reason.at = r.history.Duration
		if stop := taker.last(never, record.Stopped); stop != nil && taker.final.Data == nil {
			reason.at = max(stop.At, span.To, superseded)
			reason.text += fmt.Sprintf(" %s itself has been down since %s.", taker.Name, moment(stop.At))
		} else if reason.cause != Unlisted {
			reason.text += fmt.Sprintf(" %s still holds them, but will drop them at its next full sync.", taker.Name)
		}
	case drop.Text == "restart":
		reason.at = max(reason.at, drop.At)
		reason.text += fmt.Sprintf(" %s then restarted without them.", taker.Name)
	default:
		reason.at = max(reason.at, drop.At)
		reason.text += fmt.Sprintf(" Made a replica, it discards them in a full sync from %s.", drop.Peer)
	}
	return reason
}
