package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// tellAttempt tells what an elected leader did.
func (r *run) tellAttempt(g *group, a *attempt) {
	if a.selected != nil {
		r.add(r.selection(g, a))
	}
	if a.promoted != nil {
		r.add(r.promotion(g, a))
		r.add(r.reconfiguration(g, a))
		return
	}
	s := r.attemptReason(g, a)
	if s.cause == RunEnded && r.fromLogs() { // it may well have promoted someone
		return
	}
	f := Finding{
		At: a.until, Kind: Promotion, Group: g.name, Nodes: s.nodes, Numbers: s.Numbers, Details: s.details,
		Text: fmt.Sprintf("The attempt of epoch %d promotes nobody: %s.", a.round.epoch, s.text),
	}
	if a.endedBy(sentinel.AbortNoGoodReplica) {
		f.Kind = Selection
	}
	if s.cause != Overtaken && s.cause != RunEnded {
		f.Details = append(f.Details, r.retryText(f.RetryAt))
	}
	f.because(s)
	r.add(f)
}

// attemptReason says why an elected leader promoted nobody.
func (r *run) attemptReason(g *group, a *attempt) reason {
	s := reason{nodes: []string{a.node}, fix: retryFix, Numbers: Numbers{Epoch: a.round.epoch, RetryAt: a.round.retryAt()}}
	s.Waited, s.Limit = millis(grounds(a.end).Waited), millis(grounds(a.end).Limit)
	var order reason
	if a.ordered != nil {
		s.nodes, order = append(s.nodes, a.ordered.Subject), r.outcomeOf(a.ordered, a.until, record.BecameMaster)
	}
	switch {
	case a.endedBy(sentinel.AbortNoGoodReplica):
		r.noReplica(g, a, &s)
	case order.cause == OrderRefused:
		s.cause, s.fix, s.details, s.Evidence = order.cause, cmp.Or(order.fix, s.fix), order.details, order.Evidence
		s.text = fmt.Sprintf("%s ordered %s to become master, but it %s", a.node, a.ordered.Subject, order.text)
	case a.endedBy(sentinel.AbortMasterTimeout):
		s.cause = HandOverTimedOut
		s.text = fmt.Sprintf("%s did not hand over within %s", a.try.Subject, moment(s.Limit))
	case a.endedBy(sentinel.AbortReplicaTimeout) && a.selected != nil:
		s.cause = PromotionUnseen
		s.text = fmt.Sprintf("%s never saw %s become master", a.node, a.selected.Subject)
		if wrong, misled := r.misannounced(g, a.selected.Subject, a.until); misled {
			s.text, s.fix, s.Evidence = s.text+" ("+wrong.text+")", wrong.fix, wrong.Evidence
		} else if why, ok := r.trouble(a.node, a.selected.Subject, interval{a.selected.At, a.until}); ok {
			s.text, s.Evidence = fmt.Sprintf("%s (%s: %s)", s.text, a.selected.Subject, why.text), why.Evidence
		} else if tilt, ok := r.node(a.node).tiltIn(a.interval); ok {
			s.text, s.Evidence = fmt.Sprintf("%s (%s: in TILT %s)", s.text, a.node, r.when(tilt.interval)), tilt.why.Evidence
		} else if why, ok := r.turnedAway(a.selected.Subject, a.node, a.interval, "INFO"); ok {
			s.text, s.fix, s.Evidence = fmt.Sprintf("%s (%s: %s)", s.text, a.selected.Subject, why.text), why.fix, why.Evidence
		} else if data := r.node(a.selected.Subject).Data; r.sparse && data != nil && !maps.Equal(data.Renames, g.options[a.node].Renames) {
			s.text += " (the two do not rename commands alike)"
			s.fix, s.Evidence = renameFix, blameSetting(renameFix.setting)
		} else {
			s.Certainty = Unknown
		}
	default:
		r.cutShort(a, &s)
	}
	if a.endedBy(sentinel.AbortReplicaTimeout) && (s.Limit > 0 || !r.fromLogs()) {
		s.details = append(s.details, fmt.Sprintf("%s neither repeats the order nor tries another replica, but waits out failover-timeout, %s", a.node, moment(s.Limit)))
	}
	return s
}

func (r *run) promotion(g *group, a *attempt) Finding {
	e := a.promoted
	f := Finding{
		At: e.At, Kind: Promotion, Group: g.name, Nodes: []string{a.node, e.Subject}, Numbers: Numbers{Epoch: a.round.epoch},
		Text: fmt.Sprintf("%s sees that %s is master, and names it from now on.", a.node, e.Subject),
	}
	if became := r.node(e.Subject).first(interval{a.selected.At, e.At}, record.BecameMaster); became != nil && !became.Inferred {
		f.Waited = e.At - became.At
		f.Text += fmt.Sprintf(" It obeyed at %s, but a leader learns that only from INFO, which it sends once a second.", r.clock(became.At))
		if wait := (interval{became.At, e.At}); f.Waited > grace {
			if why, ok := r.trouble(a.node, e.Subject, wait); ok {
				f.Details = []string{e.Subject + " was " + why.text}
			} else if why, ok := r.cannotJudge(g, r.node(a.node), a.try.Subject, wait); ok {
				f.Details = []string{a.node + " took longer, being " + why.text}
			}
		}
	}
	return f
}

// reconfiguration tells how the other sentinels and replicas came to follow the new master.
func (r *run) reconfiguration(g *group, a *attempt) Finding {
	master := a.promoted.Subject
	f := Finding{At: a.until, Kind: Reconfig, Group: g.name, Nodes: []string{a.node, master}, Numbers: Numbers{Epoch: a.round.epoch, Waited: a.until - a.promoted.At}}
	switch {
	case a.timedOut != nil:
		f.Limit = millis(grounds(a.timedOut).Limit)
		f.Text = fmt.Sprintf("%s ends the failover without waiting for every replica, since the limit of %s has passed.", a.node, moment(f.Limit))
		f.suggest(fix{"failover-timeout", "It bounds the wait for the replicas to follow."})
	case a.endedBy(sentinel.FailoverEnd):
		f.Text = fmt.Sprintf("%s ends the failover, and only now publishes its own +switch-master.", a.node)
	case a.end == nil && r.sdownAt(a.node, master, a.until) != nil:
		f.Cause = LeaderStuck
		f.Text = fmt.Sprintf("%s has not ended the failover, and will not while it marks %s down. Until then it goes on watching %s.", a.node, master, a.try.Subject)
	default:
		var s reason
		r.cutShort(a, &s)
		f.Cause, f.Evidence, f.Text = s.cause, s.Evidence, fmt.Sprintf("%s stays promoted, but %s.", master, s.text)
	}
	f.Details = slices.Concat(r.switchLines(g, a), r.reconfLines(a))
	if sent := slices.DeleteFunc(slices.Clone(a.reconfs), func(e *record.Event) bool { return e.Kind != sentinel.ReconfSent }); len(sent) > 1 && sent[len(sent)-1].At > sent[0].At {
		f.suggest(fix{"parallel-syncs", "It is how many replicas are moved at a time. Each holds its place until its link is up."})
	}
	return f
}

// switchLines say when the other sentinels heard of the promotion.
func (r *run) switchLines(g *group, a *attempt) []string {
	var prompt []*record.Event
	var late tally
	for _, e := range g.between(sentinel.SwitchMaster, g.terms[g.termAt(a.promoted.At)].interval) {
		switch {
		case e.Node == a.node || e.Raw.Epoch != a.round.epoch:
		case e.At-a.promoted.At <= millis(periods.Hello):
			prompt = append(prompt, e)
		default:
			late.add(e.Node, r.clock(e.At))
		}
	}
	var lines []string
	if len(prompt) > 0 {
		lines = append(lines, fmt.Sprintf("%s switched by %s, on hearing its hello", list(loggers(prompt)), r.clock(prompt[len(prompt)-1].At)))
	}
	return append(lines, late.lines("%s heard only at %s")...)
}

func (r *run) reconfLines(a *attempt) []string {
	var lines []string
	for i, sent := range a.reconfs {
		if sent.Kind != sentinel.ReconfSent {
			continue
		}
		line := fmt.Sprintf("%s was told to follow at %s", sent.Subject, r.clock(sent.At))
		rest := a.reconfs[i+1:]
		if j := slices.IndexFunc(rest, func(e *record.Event) bool { return e.Subject == sent.Subject }); j >= 0 && rest[j].Kind == sentinel.ReconfDone {
			line += " and seen in sync at " + r.clock(rest[j].At)
		} else if order := r.outcomeOf(sent, a.until, record.BecameReplica); order.cause != "" && order.cause != OrderUnanswered {
			line += ", but " + order.text
		} else {
			line += ", but not seen in sync"
		}
		lines = append(lines, line)
	}
	var untold []string
	for i, c := range grounds(a.selected).Ranking {
		if i > 0 && !slices.ContainsFunc(a.reconfs, func(e *record.Event) bool { return e.Raw.Subject.Addr == c.Addr }) {
			untold = append(untold, r.nameAt(c.Addr))
		}
	}
	if untold != nil && !grounds(a.try).Coordinated {
		lines = append(lines, "not told by the leader, and left to a later repair: "+list(untold))
	}
	return lines
}

// tellTiming says where the time of the group's first failover went.
func (r *run) tellTiming(g *group) {
	fo := g.outcome.Failover
	if fo == nil || g.events[sentinel.PromotedReplica] == nil {
		return
	}
	text := fmt.Sprintf("From %s to the promotion of %s took %s: %s to detect, %s to agree, %s to elect and %s to promote.",
		moment(fo.Start), fo.To, moment(fo.Time()), moment(fo.Detect), moment(fo.Agree), moment(fo.Elect), moment(fo.Promote))
	if fo.Forced {
		text = fmt.Sprintf("From the command at %s to the promotion of %s took %s.", moment(fo.Start), fo.To, moment(fo.Time()))
	}
	var evidence Evidence
	if r.sparse && !fo.Forced { // its start is that of a step
		evidence = inferred
	}
	switch {
	case fo.Unrecovered:
		text += " Some client never wrote to a new master."
	case fo.Recover > 0:
		text += fmt.Sprintf(" The clients needed %s more.", moment(fo.Recover))
	}
	r.add(Finding{
		At: g.events[sentinel.PromotedReplica][0].At, Kind: Timing, Group: g.name, Nodes: []string{fo.Leader, fo.To}, Text: text,
		Numbers: Numbers{Waited: fo.Time(), Epoch: fo.Epoch}, Evidence: evidence,
	})
}
