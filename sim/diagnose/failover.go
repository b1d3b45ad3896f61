package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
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
	f := Finding{
		At: a.until, Kind: Promotion, Cause: s.cause, Group: g.name, Nodes: s.nodes, Numbers: s.Numbers, Details: s.details,
		Text: fmt.Sprintf("The attempt of epoch %d promotes nobody: %s.", a.round.epoch, s.text),
	}
	if a.endedBy(sentinel.AbortNoGoodReplica) {
		f.Kind = Selection
	}
	if s.cause != Overtaken && s.cause != RunEnded {
		f.Details = append(f.Details, retryText(f.RetryAt))
	}
	f.suggest(s.fix)
	r.add(f)
}

func (r *run) selection(g *group, a *attempt) Finding {
	e, ranking := a.selected, grounds(a.selected).Ranking
	f := Finding{
		At: e.At, Kind: Selection, Group: g.name, Nodes: []string{a.node, e.Subject},
		Numbers: Numbers{Epoch: a.round.epoch, Count: int64(len(ranking))},
		Text:    fmt.Sprintf("%s picks %s (priority %d, offset %d)", a.node, e.Subject, ranking[0].Priority, ranking[0].Offset),
	}
	f.suggest(fix{"replica-priority", "The lowest wins, before any offset is compared; 0 is never promoted."})
	if len(ranking) == 1 {
		f.Text += ", the only replica that it knows"
	}
	f.Text += "."
	var others tally
	for _, c := range ranking[1:] {
		name := r.nameAt(c.Addr)
		if c.Excluded == sentinel.Eligible {
			others.add(name, "outranked, "+outranked(c, ranking[0]))
		} else {
			reason, _ := r.exclusion(e, c)
			others.add(name, "excluded, "+reason)
		}
	}
	f.Details = others.lines("%s: %s")
	return f
}

func outranked(c, best sentinel.Contender) string {
	switch {
	case c.Priority != best.Priority && c.Offset > best.Offset:
		return fmt.Sprintf("with priority %d, although it is %s ahead", c.Priority, text.Count(c.Offset-best.Offset, "byte"))
	case c.Priority != best.Priority:
		return fmt.Sprintf("with priority %d", c.Priority)
	case c.Offset != best.Offset:
		return fmt.Sprintf("with the same priority but %s behind", text.Count(best.Offset-c.Offset, "byte"))
	}
	return "with the same priority and offset, but a run id that sorts later"
}

// exclusion says why the leader could not promote a replica.
func (r *run) exclusion(choice *record.Event, c sentinel.Contender) (string, fix) {
	age := fmt.Sprintf("%s, and the limit is %s", moment(millis(c.Waited)), moment(millis(c.Limit)))
	var reason string
	switch c.Excluded {
	case sentinel.PriorityZero:
		return "with priority 0", fix{"replica-priority", "A replica with 0 is never promoted."}
	case sentinel.LinkDownTooLong:
		return "with the link to the master down for " + age, fix{downAfter, "A replica may have lost its master for ten times this, plus the time that the master has been marked down."}
	case sentinel.IsDown:
		reason = "marked down"
	case sentinel.IsDisconnected:
		reason = "disconnected"
	case sentinel.PingTooOld:
		reason = "with no reply to PING for " + age
	default:
		reason = "with no reply to INFO for " + age
	}
	cure := fix{"cluster.replicas", "Keep a replica where the failure that takes the master does not reach it."}
	if t, ok := r.trouble(choice.Node, r.nameAt(c.Addr), interval{choice.At - millis(periods.Ping), choice.At}); ok {
		if reason += ", " + t.text; c.Excluded == sentinel.IsDown || c.Excluded == sentinel.IsDisconnected {
			reason = t.text
		}
		if t.fix.setting != "" {
			cure = t.fix
		}
	}
	return reason, cure
}

// attemptReason says why an elected leader promoted nobody.
func (r *run) attemptReason(g *group, a *attempt) reason {
	s := reason{nodes: []string{a.node}, fix: retryFix, Numbers: Numbers{Epoch: a.round.epoch, RetryAt: a.round.retryAt()}}
	s.Waited, s.Limit = millis(grounds(a.end).Waited), millis(grounds(a.end).Limit)
	var refusal *note
	if a.selected != nil {
		s.nodes = append(s.nodes, a.selected.Subject)
		refusal = r.node(a.selected.Subject).first(interval{a.selected.At, a.until}, record.OrderRefused)
	}
	switch {
	case a.endedBy(sentinel.AbortNoGoodReplica):
		r.noReplica(g, a, &s)
	case refusal != nil:
		s.cause = PromotionRefused
		s.text = fmt.Sprintf("%s refused the order of %s to become master, with %s", refusal.Node, a.node, refusal.Text)
		s.details = []string{"the order is one transaction of SLAVEOF, CONFIG REWRITE and CLIENT KILL, and if one is refused none runs"}
		if renamed := r.misnamed(r.node(refusal.Node), a.node, g.name, "MULTI", "SLAVEOF", "CONFIG", "CLIENT", "EXEC"); refusal.Text == "ERR" && renamed != nil {
			s.fix = renameFix
			s.text += fmt.Sprintf(": it does not know %s by the name that the sentinel uses", list(renamed))
		}
	case a.endedBy(sentinel.AbortMasterTimeout):
		s.cause = HandOverTimedOut
		s.text = fmt.Sprintf("%s did not hand over within %s", a.try.Subject, moment(s.Limit))
	case a.endedBy(sentinel.AbortReplicaTimeout):
		s.cause = PromotionUnseen
		s.text = fmt.Sprintf("%s never saw %s become master", a.node, a.selected.Subject)
		if t, ok := r.trouble(a.node, a.selected.Subject, interval{a.selected.At, a.until}); ok {
			s.text += fmt.Sprintf(" (%s: %s)", a.selected.Subject, t.text)
		} else if tilt, ok := r.node(a.node).tiltIn(a.interval); ok {
			s.text += fmt.Sprintf(" (%s: in TILT %s)", a.node, tilt.text())
		}
	default:
		r.cutShort(a, &s)
	}
	if a.endedBy(sentinel.AbortReplicaTimeout) {
		s.details = append(s.details, fmt.Sprintf("%s neither repeats the order nor tries another replica, but waits out failover-timeout, %s", a.node, moment(s.Limit)))
	}
	return s
}

func (r *run) noReplica(g *group, a *attempt, s *reason) {
	ranking := grounds(a.end).Ranking
	s.Count = int64(len(ranking))
	if len(ranking) == 0 {
		s.cause, s.fix = NoKnownReplica, fix{"cluster.replicas", "There must be a replica that the master has listed in its INFO."}
		s.text = fmt.Sprintf("the leader, %s, knows no replica", a.node)
		if at, ok := g.forgotAt(a.node, a.until); ok {
			s.fix = resetFix
			s.text += fmt.Sprintf(". It forgot them at %s, and learns of them only from the master, which it asks every %s", moment(at), moment(millis(periods.Info)))
		} else if len(g.data) > 1 {
			s.text += ". It learns of them only from the master's INFO, and has read none that lists any"
		}
		return
	}
	var excluded tally
	for _, c := range ranking {
		var reason string
		reason, s.fix = r.exclusion(a.end, c)
		excluded.add(r.nameAt(c.Addr), reason)
	}
	s.cause = NoGoodReplica
	s.text = fmt.Sprintf("the leader, %s, finds no replica fit to promote (%s)", a.node, excluded.inline())
	if lines := excluded.lines("%s: %s"); len(lines) > inlineMost {
		s.details = lines
	}
}

func (r *run) promotion(g *group, a *attempt) Finding {
	e := a.promoted
	f := Finding{
		At: e.At, Kind: Promotion, Group: g.name, Nodes: []string{a.node, e.Subject}, Numbers: Numbers{Epoch: a.round.epoch},
		Text: fmt.Sprintf("%s sees that %s is master, and names it from now on.", a.node, e.Subject),
	}
	if became := r.node(e.Subject).first(interval{a.selected.At, e.At}, record.BecameMaster); became != nil {
		f.Waited = e.At - became.At
		f.Text += fmt.Sprintf(" It obeyed at %s, but a leader learns that only from INFO, which it sends once a second.", moment(became.At))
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
		f.Cause, f.Text = s.cause, fmt.Sprintf("The promotion of %s stands, but %s.", master, s.text)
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
			late.add(e.Node, moment(e.At))
		}
	}
	var lines []string
	if len(prompt) > 0 {
		lines = append(lines, fmt.Sprintf("%s switched by %s, on hearing its hello", list(loggers(prompt)), moment(prompt[len(prompt)-1].At)))
	}
	return append(lines, late.lines("%s heard only at %s")...)
}

func (r *run) reconfLines(a *attempt) []string {
	var lines []string
	for i, sent := range a.reconfs {
		if sent.Kind != sentinel.ReconfSent {
			continue
		}
		line := fmt.Sprintf("%s was told to follow at %s", sent.Subject, moment(sent.At))
		rest := a.reconfs[i+1:]
		if j := slices.IndexFunc(rest, func(e *record.Event) bool { return e.Subject == sent.Subject }); j >= 0 && rest[j].Kind == sentinel.ReconfDone {
			line += " and seen in sync at " + moment(rest[j].At)
		} else {
			line += ", but not seen in sync"
		}
		lines = append(lines, line)
	}
	var untold []string
	for _, c := range grounds(a.selected).Ranking[1:] {
		if !slices.ContainsFunc(a.reconfs, func(e *record.Event) bool { return e.Raw.Subject.Addr == c.Addr }) {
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
	if fo == nil {
		return
	}
	// Each phase is the gap between two times as they are printed, so that the printed ones add up.
	at := fo.Start
	phase := func(length time.Duration) string {
		from := at.Truncate(time.Millisecond)
		at += length
		return moment(at.Truncate(time.Millisecond) - from)
	}
	whole := (fo.Start + fo.Time()).Truncate(time.Millisecond) - fo.Start.Truncate(time.Millisecond)
	text := fmt.Sprintf("From %s to the promotion of %s took %s: %s to detect, %s to agree, %s to elect and %s to promote.",
		moment(fo.Start), fo.To, moment(whole), phase(fo.Detect), phase(fo.Agree), phase(fo.Elect), phase(fo.Promote))
	if fo.Forced {
		text = fmt.Sprintf("From the command at %s to the promotion of %s took %s.", moment(fo.Start), fo.To, moment(whole))
	}
	switch {
	case fo.Unrecovered:
		text += fmt.Sprintf(" Some client never wrote to %s.", fo.To)
	case fo.Recover > 0:
		text += fmt.Sprintf(" The clients needed %s more.", moment(fo.Recover))
	}
	r.add(Finding{
		At: fo.Start + fo.Time(), Kind: Timing, Group: g.name, Nodes: []string{fo.Leader, fo.To}, Text: text,
		Numbers: Numbers{Waited: fo.Time(), Epoch: fo.Epoch},
	})
}

// tellRepairs tells of strays that a sentinel put back on its own.
func (r *run) tellRepairs(g *group) {
	for _, kind := range []sentinel.EventKind{sentinel.ConvertToReplica, sentinel.FixReplicaConfig} {
		for _, e := range bursts(g.events[kind], millis(periods.Info)) {
			why, master := grounds(e), r.history.Directory.Name(e.Raw.Master)
			f := Finding{
				At: e.At, Kind: Repair, Group: g.name, Nodes: []string{e.Node, e.Subject, master},
				Numbers: Numbers{Waited: millis(why.Waited), Limit: millis(why.Limit)},
			}
			if kind == sentinel.ConvertToReplica {
				f.Cause = StaleMaster
				f.Text = fmt.Sprintf("%s orders %s to be a replica of %s, having seen it act as master for %s. The limit is a fixed %s, checked at each INFO, and those are %s apart.",
					e.Node, e.Subject, master, moment(f.Waited), moment(f.Limit), moment(millis(periods.Info)))
				if f.Waited > f.Limit+millis(periods.Info)+time.Second {
					f.Details = []string{"a sentinel repairs only outside TILT, while the master that it names is well and the stray can be reached"}
				}
			} else {
				f.Text = fmt.Sprintf("%s orders %s to follow %s, having seen it follow another for %s. The limit is %s.",
					e.Node, e.Subject, master, moment(f.Waited), moment(f.Limit))
				f.suggest(fix{"failover-timeout", "A replica that missed a failover is put right only after this long."})
			}
			r.add(f)
		}
	}
}
