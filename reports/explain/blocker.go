package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// blocker gives the finding that says why a master was not replaced, or nil. Of several groups it
// speaks of the first that needed a failover.
func (r *run) blocker() *Finding {
	var first *group
	var chosen setback
	others := 0
	for _, g := range r.groups {
		s, blocked := r.groupBlocker(g)
		switch {
		case !blocked:
		case first == nil || chosen.cause == NotNeeded && s.cause != NotNeeded:
			first, chosen = g, s
		case s.cause != NotNeeded:
			others++
		}
	}
	if first == nil || chosen.cause == NotNeeded && r.result.Failovers > 0 {
		return nil
	}
	lead := "No failover"
	if reign := first.reigns[len(first.reigns)-1]; first.outcome.Failovers > 0 {
		lead += " from " + reign.master
	}
	if len(r.groups) > 1 {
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
		At: r.result.Duration, Until: r.result.Duration, Times: 1, Kind: NoFailover, Cause: chosen.cause, Group: first.name,
		Nodes: chosen.nodes, Text: lead + ": " + chosen.text + ".", Details: chosen.details, Numbers: chosen.Numbers,
	}
	f.suggest(chosen.fix)
	return f
}

// groupBlocker looks at how far the sentinels got against the group's last master.
func (r *run) groupBlocker(g *group) (setback, bool) {
	reign := g.reigns[len(g.reigns)-1]
	master := r.node(reign.master)
	fault, faulty := r.lastFault(g, master, reign)
	doubt := g.decisive
	failing := faulty && fault.until == never || doubt != nil && doubt.until == never
	if g.outcome.Failovers > 0 && !failing {
		return setback{}, false
	}
	forced := r.lastForced(g, reign)
	var s setback
	switch {
	case doubt != nil && (doubt.until == never || !failing):
		s = r.suspicionSetback(g, doubt)
	case forced != nil:
		s = r.roundSetback(g, forced)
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

func (r *run) lastForced(g *group, reign reign) *round {
	for _, ro := range slices.Backward(g.rounds) {
		if a := ro.attempts[0]; a.from > reign.from && a.byCommand() {
			return ro
		}
	}
	return nil
}

func (r *run) roundSetback(g *group, ro *round) setback {
	if a := ro.leader(); a != nil {
		return r.attemptSetback(g, a)
	}
	return r.electionSetback(g, ro)
}

// passing reports whether the next attempt may well go better.
func (c Cause) passing() bool {
	return c == SplitVote || c == VotesVoided || c == RunEnded || c == Overtaken
}

func (r *run) suspicionSetback(g *group, s *suspicion) setback {
	var back setback
	switch {
	case len(s.rounds) > 0:
		// The last cause that would stop any attempt counts for more than later bad luck.
		for _, ro := range slices.Backward(s.rounds) {
			if next := r.roundSetback(g, ro); back.cause == "" || back.cause == RunEnded || !next.cause.passing() {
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
		back = r.heldOff(g, s)
	default:
		back = r.noQuorum(g, s)
	}
	if t := r.downTrouble(s.sdowns[0]); t.cause == WrongPassword && s.odown != nil {
		back.cause, back.fix = WrongPassword, t.fix
		back.text = fmt.Sprintf("%s is held down for %s, and %s", s.master, t.text, back.text)
	}
	if s.until != never && back.cause != BackInTime {
		back.text += fmt.Sprintf(". At %s %s was no longer held down", moment(s.until), s.master)
	}
	return back
}

// heldOff explains an ODOWN that led to no attempt.
func (r *run) heldOff(g *group, s *suspicion) setback {
	e := s.odown
	back := setback{cause: HeldOff, nodes: []string{e.Node, s.master}, fix: retryFix}
	for _, kind := range []sentinel.EventKind{sentinel.VoteForLeader, sentinel.TryFailover} {
		if earlier := g.latest(kind, e.Node, e.At); earlier != nil {
			back.RetryAt = max(back.RetryAt, retryAt(earlier))
		}
	}
	if view := r.node(e.Node).finalView(g.name); back.RetryAt == 0 && view != nil && view.RetryAt != 0 {
		back.RetryAt = r.result.Duration + millis(view.RetryAt-r.node(e.Node).final.Wall)
	}
	back.text = fmt.Sprintf("%s has a quorum against %s, but it stood or voted earlier, and may not stand again before %s", e.Node, s.master, moment(back.RetryAt))
	return back
}

// noQuorum explains an SDOWN that never became ODOWN, as the sentinel with the best chance saw it.
func (r *run) noQuorum(g *group, s *suspicion) setback {
	asker := r.node(s.sdowns[0].Node)
	for _, e := range s.sdowns {
		if s.holders[e.Node] != nil {
			asker = r.node(e.Node)
			break
		}
	}
	at := r.result.Duration
	if s.until != never {
		at = s.from + (s.until-s.from)/2
	}
	quorum := g.options[asker.Name].Quorum
	if view := asker.finalView(g.name); view != nil {
		quorum = view.Quorum
	}
	back := setback{cause: NoQuorum, nodes: []string{asker.Name, s.master}, Numbers: Numbers{Count: 1, Needed: int64(quorum), Quorum: quorum}}
	back.fix = fix{"quorum", "It is how many sentinels must hold the master down, and be able to tell each other."}
	var dissent tally
	causes := map[Cause]int{}
	for _, peer := range g.watchers {
		if peer != asker {
			cause, reason := r.dissent(g, s, asker.Name, peer, at)
			dissent.add(peer.Name, reason)
			causes[cause]++
		}
	}
	back.text = fmt.Sprintf("%s holds %s down, but too few agree for the quorum of %d (%s)", asker.Name, s.master, quorum, dissent.inline())
	tilt, tilted := asker.tiltAt(at)
	switch short := quorum - 1 - causes[""]; {
	case quorum > len(g.watchers):
		back.cause, back.Voters = QuorumTooHigh, len(g.watchers)
		back.text = fmt.Sprintf("the quorum is %d, and with %s it can never be met", quorum, text.Count(len(g.watchers), "sentinel"))
		back.fix.advice = "It must not be above the number of sentinels that outlive the master."
	case tilted:
		back.cause, back.fix = Tilted, tilt.fix
		back.text = fmt.Sprintf("%s holds %s down, but decides nothing while in TILT, %s, because %s", asker.Name, s.master, tilt.text(), tilt.reason)
	case short <= causes[RunEnded] && s.until != never:
		back.cause, back.fix = BackInTime, fix{downAfter, "Lower, more sentinels would have held it down in time."}
		back.text = fmt.Sprintf("%s answered again at %s, before a quorum of %d held it down", s.master, moment(s.until), quorum)
	case short <= causes[RunEnded]:
		back.cause, back.fix = RunEnded, durationFix
		back.text = fmt.Sprintf("the run ended before %s had heard a quorum of %d hold %s down (%s)", asker.Name, quorum, s.master, dissent.inline())
	default:
		for _, likely := range []struct {
			cause Cause
			fix   fix
		}{{SharedID, myIDFix}, {Tilted, r.tiltFix(g, at)}, {WrongAddress, announceFix}, {WrongPassword, peerPasswordFix}, {Strangers, resetFix}} {
			if short <= causes[RunEnded]+causes[likely.cause] {
				back.cause, back.fix = likely.cause, likely.fix
				break
			}
		}
	}
	return back
}

func (r *run) tiltFix(g *group, at time.Duration) fix {
	for _, s := range g.watchers {
		if tilt, ok := s.tiltAt(at); ok && tilt.fix.setting != "" {
			return tilt.fix
		}
	}
	return fix{"quorum", "TILT lasts a fixed 30s. A quorum that the other sentinels can meet does not wait for it."}
}

// lastFault finds the latest stretch of its reign in which the master did not serve.
func (r *run) lastFault(g *group, master *node, reign reign) (fault trouble, found bool) {
	window := stretch{reign.from, r.result.Duration}
	consider := func(t trouble) {
		if !found || t.until > fault.until {
			fault, found = t, true
		}
	}
	if l, ok := overlapping(master.lapses, window); ok {
		consider(lapseTrouble(l))
	}
	if load := master.last(window.until, record.LoadingStarted); load != nil && load.At >= window.from {
		t := trouble{stretch: master.lasted(load, record.LoadingEnded, record.Stopped), cause: StillLoading}
		if t.text = "loading its data " + t.stretch.text(); t.until-t.from > time.Second {
			consider(t)
		}
	}
	if data := master.final.Data; data != nil && data.Role == sentinel.Replica {
		t := trouble{stretch: stretch{0, never}, cause: ClaimsReplica}
		if change := master.last(never, record.Started, record.BecameReplica); change != nil {
			t.from = change.At
		}
		t.text = fmt.Sprintf("a replica of %s %s", data.Master, t.stretch.text())
		consider(t)
	}
	for _, s := range g.watchers {
		if cut, ok := r.cutBetween(s.Name, master.Name, window); ok && g.judges(s, master, min(cut.until, window.until)) {
			consider(cutTrouble(cut, s.Name))
		}
	}
	return fault, found
}

// judges reports whether a sentinel ran, and watched this master, at that moment.
func (g *group) judges(s, master *node, at time.Duration) bool {
	return s.running(at) && g.namedBy(s, at) == master.Name
}

// undetected says why no sentinel held down a master that had failed.
func (r *run) undetected(g *group, master *node, fault trouble) setback {
	end := min(fault.until, r.result.Duration)
	s := setback{nodes: []string{master.Name}, Numbers: Numbers{Waited: end - fault.from}}
	var blind tally
	var judge *node
	var judged time.Duration // when the judge would have held the master down
	for _, w := range g.watchers {
		if _, cut := r.cutBetween(w.Name, master.Name, instant(fault.from)); fault.cut && !cut {
			continue
		}
		limit, from := g.downAfter(w), max(min(end, fault.from+fault.lag), g.watchingSince(w, end))
		if t, ok := g.blindness(w, master, stretch{min(end, from+limit+grace), end}); ok {
			if blind.add(w.Name, t.text); t.cause == Tilted {
				s.cause, s.fix = Tilted, t.fix
			}
		} else if judge == nil || from+limit < judged {
			judge, judged, s.Limit, s.Waited = w, from+limit, limit, end-from
		}
	}
	subject := fmt.Sprintf("%s (%s)", master.Name, fault.text)
	switch {
	case judge == nil:
		if s.cause == "" {
			s.cause, s.fix = NoSentinel, placeFix
		}
		s.text = fmt.Sprintf("%s had no sentinel to judge it (%s)", subject, blind.inline())
		if len(g.watchers) == 0 {
			s.text = "no sentinel watches " + subject
		}
	case fault.cause == StillLoading:
		s.cause, s.Limit = StillLoading, millis(g.options[judge.Name].RebootDownAfter)
		s.text = fmt.Sprintf("%s was %s, and Sentinel takes its LOADING reply for a sign of life", master.Name, fault.text)
		s.fix = fix{"master-reboot-down-after-period", "Set well below the load time, it makes a restarted master that is still loading count as down (Redis 7.0 and later)."}
	case fault.until == never:
		if fault.cause == ClaimsReplica {
			s.Limit += 2 * millis(periods.Info)
		}
		s.cause, s.fix = RunEnded, fix{downAfter, "The sentinels wait this long before they hold a master down."}
		s.text = fmt.Sprintf("%s is not yet held down, since the run ended within the %s that the sentinels wait", subject, moment(s.Limit))
		if began := end - s.Waited; began > fault.from+fault.lag {
			s.text += fmt.Sprintf(". %s could count only from %s", judge.Name, moment(began))
		}
	default:
		s.cause, s.fix = BackInTime, fix{downAfter, "A master that answers again within this time is never held down, even if it has lost its data."}
		back := "after " + moment(end-fault.from)
		if end == fault.from {
			back = "at once"
		}
		s.text = fmt.Sprintf("%s was back %s, before any PING had gone unanswered for %s (%s)", subject, back, moment(s.Limit), downAfter)
	}
	return s
}

// watchingSince gives when a sentinel last began afresh to count a master's silence.
func (g *group) watchingSince(s *node, at time.Duration) (since time.Duration) {
	if woke := s.last(at, record.Started, record.Resumed); woke != nil {
		since = woke.At
	}
	for _, kind := range []sentinel.EventKind{sentinel.Monitor, sentinel.ResetMaster, sentinel.SwitchMaster} {
		if e := g.latest(kind, s.Name, at); e != nil {
			since = max(since, e.At)
		}
	}
	return since
}

// blindness says why a sentinel could not hold the master down in a window in which that was due.
func (g *group) blindness(s, master *node, due stretch) (trouble, bool) {
	lapse, lapsed := overlapping(s.lapses, due)
	tilt, tilted := s.tiltIn(due)
	jump, jumped := overlapping(s.jumps, stretch{0, due.until})
	switch named := g.namedBy(s, due.until); {
	case tilted && (!lapsed || lapse.stalled()):
		return trouble{cause: Tilted, text: "in TILT, since " + tilt.reason, fix: tilt.fix}, true
	case lapsed:
		return lapseTrouble(lapse), true
	case jumped && jump.from-jump.by > due.from-g.downAfter(s):
		return trouble{cause: ClockJumped, text: "blinded by a clock step of " + moment(jump.by)}, jump.by < 0
	case s.final.Sentinel != nil && s.finalView(g.name) == nil:
		return trouble{cause: Forgot, text: "no longer monitoring it"}, true
	case named != master.Name:
		return trouble{cause: Overtaken, text: "watching " + named + " instead"}, true
	}
	return trouble{}, false
}

func (g *group) downAfter(s *node) time.Duration {
	if view := s.finalView(g.name); view != nil {
		return millis(view.DownAfter)
	}
	return millis(g.options[s.Name].DownAfter)
}

// unneeded explains a run in which the master answered all along.
func (r *run) unneeded(g *group, master *node) setback {
	s := setback{cause: NotNeeded, nodes: []string{master.Name}, text: fmt.Sprintf("none was needed, since %s kept answering", master.Name)}
	for _, reply := range r.result.Replies {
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
