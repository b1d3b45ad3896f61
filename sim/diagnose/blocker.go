package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
)

// blocker gives the finding that says why a master was not replaced, or nil. Of several groups it
// speaks of the first that needed a failover.
func (r *run) blocker(groups []*group) *Finding {
	var first *group
	var chosen reason
	others, failovers := 0, 0
	for _, g := range groups {
		failovers += g.outcome.Failovers
		s, blocked := r.groupBlocker(g)
		switch {
		case !blocked:
		case first == nil || chosen.cause == NotNeeded && s.cause != NotNeeded:
			first, chosen = g, s
		case s.cause != NotNeeded:
			others++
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
		switch {
		case chosen.cause == NotNeeded:
			chosen.text = "none was needed, since every master kept answering"
		case others > 0:
			lead += fmt.Sprintf(" in %s, nor in %s", first.name, text.Count(others, "other group"))
		default:
			lead += " in " + first.name
		}
	}
	f := &Finding{
		At: r.history.Duration, Until: r.history.Duration, Times: 1, Kind: NoFailover, Cause: chosen.cause, Group: first.name,
		Nodes: chosen.nodes, Text: lead + ": " + chosen.text + ".", Details: chosen.details, Numbers: chosen.Numbers,
	}
	f.suggest(chosen.fix)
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
		s.cause, s.fix, s.text = ReplicationLoop, loopFix, loopText(ring)+"; "+s.text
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
	var back reason
	switch {
	case len(s.rounds) > 0:
		// The last cause that would stop any attempt counts for more than later bad luck.
		for _, ro := range slices.Backward(s.rounds) {
			if next := r.roundReason(g, ro); back.cause == "" || back.cause == RunEnded || !next.cause.passing() {
				back = next
			}
			if !back.cause.passing() {
				break
			}
		}
		last := s.rounds[len(s.rounds)-1]
		if back.RetryAt = last.retryAt(); back.cause.passing() && back.cause != RunEnded && s.until == never {
			back.text += ". The next try is not before " + moment(back.RetryAt)
		}
	case s.odown != nil:
		back = r.retryDelay(g, s)
	default:
		back = r.noQuorum(g, s)
	}
	if t := r.downTrouble(s.sdowns[0]); t.cause == WrongPassword {
		back.cause, back.fix = WrongPassword, t.fix
		back.text = fmt.Sprintf("%s is well, but %s; %s", s.master, t.text, back.text)
	}
	if s.until != never && back.cause != BackInTime {
		back.text += fmt.Sprintf(". At %s %s was no longer marked down", moment(s.until), s.master)
	}
	return back
}

// retryDelay explains an ODOWN that led to no attempt.
func (r *run) retryDelay(g *group, s *suspicion) reason {
	e := s.odown
	back := reason{cause: RetryDelay, nodes: []string{e.Node, s.master}, fix: retryFix}
	for _, kind := range []sentinel.EventKind{sentinel.VoteForLeader, sentinel.TryFailover} {
		if earlier := g.latest(kind, e.Node, e.At); earlier != nil {
			back.RetryAt = max(back.RetryAt, retryAt(earlier))
		}
	}
	if view := r.node(e.Node).finalView(g.name); back.RetryAt == 0 && view != nil && view.RetryAt != 0 {
		back.RetryAt = r.history.Duration + millis(view.RetryAt-r.node(e.Node).final.Wall)
	}
	back.text = fmt.Sprintf("%s has a quorum against %s, but it stood or voted earlier, and may not stand again before %s", e.Node, s.master, moment(back.RetryAt))
	return back
}

// unneeded explains a run in which the master answered all along.
func (r *run) unneeded(g *group, master *node) reason {
	s := reason{cause: NotNeeded, nodes: []string{master.Name}, text: fmt.Sprintf("none was needed, since %s kept answering", master.Name)}
	for _, reply := range r.history.Replies {
		if words := strings.Fields(reply.Command); reply.Error && len(words) > 2 && strings.EqualFold(words[1], "failover") && words[2] == g.name {
			s.cause, s.nodes = CommandRefused, []string{reply.Node}
			s.text = fmt.Sprintf("the command to %s at %s failed (%s)", reply.Node, moment(reply.At), replyText(&reply))
			return s
		}
	}
	if data := master.final.Data; data != nil && data.Refusal == "NOREPLICAS" {
		s.cause = StillAnswers
		s.text = master.Name + " refuses writes (NOREPLICAS), but it answers PING, which is all that Sentinel asks"
		s.fix = fix{"min-replicas-to-write", "The master needs this many replicas in contact to take writes."}
	}
	return s
}
