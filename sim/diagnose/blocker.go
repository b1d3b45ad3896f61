package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// blocker gives the finding that says why a master was not replaced, or nil. Of several groups it
// speaks of the first that needed a failover.
func (r *run) blocker(groups []*group) *Finding {
	if r.fromLogs() {
		return r.loggedBlocker(groups[0])
	}
	var first *group
	var chosen reason
	var others tally
	failovers := 0
	for _, g := range groups {
		failovers += g.outcome.Failovers
		s, blocked := r.groupBlocker(g)
		switch {
		case !blocked:
		case first == nil || chosen.cause == NotNeeded && s.cause != NotNeeded:
			first, chosen = g, s
		case s.cause != NotNeeded:
			others.add(g.name, string(s.cause))
		}
	}
	if first == nil || chosen.cause == NotNeeded && failovers > 0 {
		return nil
	}
	lead := "No failover"
	if term := first.terms[len(first.terms)-1]; first.outcome.Failovers > 0 {
		lead += " from " + term.master
	}
	if len(groups) > 1 {
		if chosen.cause == NotNeeded {
			chosen.text = "none was needed, since every master kept answering"
		} else if lead += " in " + first.name; others.reasons != nil {
			chosen.text += ". Nor in " + strings.Join(others.lines("%s (%s)"), ", ")
		}
	}
	f := &Finding{
		At: r.history.Duration, Until: r.history.Duration, Times: 1, Kind: NoFailover, Group: first.name,
		Nodes: chosen.nodes, Text: lead + ": " + chosen.text + ".", Details: chosen.details, Numbers: chosen.Numbers,
	}
	if f.because(chosen); r.sparse {
		f.merge(inferred)
	}
	r.adviseForPods(f)
	return f
}

// groupBlocker looks at how far the sentinels got against the group's last master.
func (r *run) groupBlocker(g *group) (reason, bool) {
	term := g.terms[len(g.terms)-1]
	master := r.node(term.master)
	fault, faulty := r.lastFault(g, master, term)
	doubt := g.decisive
	failing := faulty && fault.until == never || doubt != nil && doubt.until == never
	if g.outcome.Failovers > 0 && !failing {
		return reason{}, false
	}
	forced := r.lastForced(g, term)
	var s reason
	switch {
	case doubt != nil && (doubt.until == never || !failing):
		s = r.suspicionReason(g, doubt)
	case forced != nil:
		s = r.roundReason(g, forced)
	case faulty:
		s = r.undetected(g, master, fault)
	default:
		s = r.unneeded(g, master)
	}
	if ring := r.loop(master.Name, never); ring != nil {
		loop := r.loopReason(g, ring, never)
		s.cause, s.fix, s.text, s.details = loop.cause, loop.fix, loop.text+"; "+s.text, append(loop.details, s.details...)
		s.merge(loop.Evidence)
	}
	return s, true
}

// progress ranks suspicions by how near they came to a failover.
func (s *suspicion) progress() int {
	switch {
	case len(s.rounds) > 0:
		return 2
	case s.odown != nil:
		return 1
	}
	return 0
}

func (r *run) lastForced(g *group, term term) *round {
	for _, ro := range slices.Backward(g.rounds) {
		if a := ro.attempts[0]; a.from > term.from && a.byCommand() {
			return ro
		}
	}
	return nil
}

func (r *run) roundReason(g *group, ro *round) reason {
	if a := ro.leader(); a != nil {
		return r.attemptReason(g, a)
	}
	return r.electionReason(g, ro)
}

// passing reports whether the next attempt may well go better.
func (c Cause) passing() bool {
	return c == SplitVote || c == VotesVoided || c == RunEnded || c == Overtaken
}

func (r *run) suspicionReason(g *group, s *suspicion) reason {
	why := r.lastObstacle(g, s)
	switch down, master := r.downReason(g, s.sdowns[0]), r.node(s.master); {
	case down.cause.turnsAway():
		rest := "; " + why.text
		if why.cause == down.cause && strings.Contains(why.text, "unknown to") {
			rest = ". So the sentinels mark it down, and cannot even find each other"
		}
		why.cause, why.fix, why.Evidence = down.cause, down.fix, down.Evidence
		why.text = fmt.Sprintf("%s %s well, but %s%s", s.master, map[bool]string{true: "is", false: "was"}[master.running(never)], down.text, rest)
	case why.cause == Strangers && s.from == 0 && (down.cause == Exited || down.cause == WrongAddress):
		why.cause, why.fix, why.Evidence = down.cause, down.fix, down.Evidence
		why.text = fmt.Sprintf("the sentinels have never reached their master (%s: %s), through which alone they find each other and the replicas", s.master, down.text)
	}
	if s.until != never && why.cause != BackInTime {
		why.text += fmt.Sprintf(". At %s %s was no longer marked down", moment(s.until), s.master)
	}
	return why
}

// lastObstacle gives what stood in the way of a failover when the suspicion, or the run, ended.
func (r *run) lastObstacle(g *group, s *suspicion) reason {
	end, odown := min(s.until, r.history.Duration), s.odown
	if s.until == never {
		odown = nil
		for _, sdown := range s.sdowns {
			if s.markers[sdown.Node] != nil {
				odown = cmp.Or(odown, g.odownOf(sdown.Node, end))
			}
		}
	}
	if len(s.rounds) > 0 {
		why, last := r.roundsReason(g, s.rounds), s.rounds[len(s.rounds)-1]
		why.RetryAt = last.retryAt()
		running := slices.ContainsFunc(last.attempts, func(a *attempt) bool { return a.until >= end })
		// If the next attempt is overdue, something new has stopped it.
		if s.until != never || running || end < why.RetryAt+2*grace {
			if s.until == never && !running && why.cause != RunEnded && (why.cause.passing() || why.Steps != nil) {
				why.text += ". The next try is not before " + moment(why.RetryAt)
			}
			return why
		}
	}
	if odown == nil {
		return r.noQuorum(g, s)
	}
	return r.retryDelay(g, s, odown, end)
}

// roundsReason prefers the last cause that would stop any attempt to later bad luck.
func (r *run) roundsReason(g *group, rounds []*round) (why reason) {
	for _, ro := range slices.Backward(rounds) {
		if next := r.roundReason(g, ro); why.cause == "" || why.cause == RunEnded || !next.cause.passing() {
			why = next
		}
		if !why.cause.passing() {
			break
		}
	}
	return why
}

// retryDelay explains an ODOWN that had led to no new attempt by that time.
func (r *run) retryDelay(g *group, s *suspicion, odown *record.Event, at time.Duration) reason {
	self := r.node(odown.Node)
	why := reason{cause: RetryDelay, nodes: []string{self.Name, s.master}, fix: retryFix}
	for _, kind := range []sentinel.EventKind{sentinel.VoteForLeader, sentinel.TryFailover} {
		if earlier := g.latest(kind, self.Name, at); earlier != nil {
			why.RetryAt = max(why.RetryAt, retryAt(earlier))
		}
	}
	if view := self.finalView(g.name); view != nil && view.RetryAt != 0 && (why.RetryAt == 0 || at == r.history.Duration) {
		why.RetryAt = r.history.Duration + millis(view.RetryAt-self.final.Wall)
	}
	why.text = fmt.Sprintf("%s has a quorum against %s, but ", self.Name, s.master)
	switch own, unable := r.cannotJudge(g, self, s.master, instant(at)); {
	case unable && (own.cause != ClockJumped || why.RetryAt > at):
		why.cause, why.fix, why.Evidence, why.text = own.cause, own.fix, own.Evidence, why.text+"is "+own.text
	case why.RetryAt > odown.At:
		why.text += "it was a candidate or voter earlier, and may not start an election before " + moment(why.RetryAt)
	default:
		why.cause, why.fix, why.text = RunEnded, durationFix, why.text+"had not yet started an election"
	}
	return why
}

// unneeded explains a run in which the master answered all along.
func (r *run) unneeded(g *group, master *node) reason {
	s := reason{cause: NotNeeded, nodes: []string{master.Name}, text: fmt.Sprintf("none was needed, since %s kept answering", master.Name)}
	if r.sparse {
		s.text = fmt.Sprintf("no sentinel marked %s down, and no step struck it. Whether it took writes was not recorded", master.Name)
		s.Certainty = Unknown
	}
	for _, reply := range r.history.Replies {
		if words := strings.Fields(reply.Command); reply.Error && len(words) > 2 && strings.EqualFold(words[1], "failover") && words[2] == g.name {
			s.cause, s.nodes, s.Evidence = CommandRefused, []string{reply.Node}, r.blameStep(r.node(reply.Node), reply.At, scenarios.Command, "FAILOVER")
			s.text = fmt.Sprintf("the command to %s at %s failed (%s)", reply.Node, moment(reply.At), replyText(&reply))
			for _, n := range g.data {
				if why, ok := r.trouble(reply.Node, n.Name, instant(reply.At)); ok && n != master {
					s.details = append(s.details, n.Name+": "+why.text)
				}
			}
			return s
		}
	}
	if data := master.final.Data; data != nil && data.Refusal == "OOM" {
		s.cause, s.fix, s.Evidence = StillAnswers, maxMemoryFix, blameSetting(maxMemoryFix.setting)
		s.text = master.Name + " refuses writes (OOM), but it answers PING, which is all that Sentinel asks"
	}
	if data := master.final.Data; data != nil && data.Refusal == "NOREPLICAS" {
		s.cause, s.Evidence = StillAnswers, blameSetting("min-replicas-to-write")
		s.text = master.Name + " refuses writes (NOREPLICAS), but it answers PING, which is all that Sentinel asks"
		s.fix = fix{"min-replicas-to-write", "The master needs this many replicas in contact to take writes."}
	}
	return s
}
