package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func (r *run) tellRounds(g *group) {
	for _, round := range g.rounds {
		if round.leader() == nil {
			r.add(r.lostElection(g, round))
		}
		for _, a := range round.attempts {
			if a.elected != nil {
				r.add(r.wonElection(g, a))
				r.tellAttempt(g, a)
			}
		}
	}
}

// leader gives the attempt that was elected, or nil.
func (ro *round) leader() *attempt {
	if i := slices.IndexFunc(ro.attempts, func(a *attempt) bool { return a.elected != nil }); i >= 0 {
		return ro.attempts[i]
	}
	return nil
}

// count gives the grounds of the attempt's last count or, if it never ended, of its start. Where
// the votes that it counted were not recorded, they are those that were cast.
func (a *attempt) count() sentinel.Reason {
	why := grounds(a.try)
	switch {
	case a.elected != nil:
		why = grounds(a.elected)
	case a.endedBy(sentinel.AbortNotElected):
		why = grounds(a.end)
	}
	if why.Ballots == nil {
		why.Votes = a.bestCount()
	}
	return why
}

// bestCount is the most votes that it had in any one epoch. Votes of different epochs never add up.
func (a *attempt) bestCount() (most int) {
	epochs := a.votersByEpoch()
	for _, voters := range epochs.names {
		most = max(most, len(voters))
	}
	return most
}

func (a *attempt) votersByEpoch() (epochs tally) {
	for _, vote := range a.votes {
		epochs.add(vote.Node, fmt.Sprint("epoch ", vote.Raw.Epoch))
	}
	return epochs
}

func (a *attempt) numbers() Numbers {
	why := a.count()
	return Numbers{
		Count: int64(why.Votes), Needed: int64(needed(why)), Quorum: why.Quorum, Voters: why.Voters, Epoch: a.round.epoch,
	}
}

func majority(voters int) int { return voters/2 + 1 }

func needed(why sentinel.Reason) int { return max(why.Quorum, majority(why.Voters)) }

// neededText says how many votes are needed, and by which rule.
func neededText(why sentinel.Reason) string {
	known := fmt.Sprintf("a majority of the %s that it knows", text.Count(why.Voters, "sentinel"))
	switch most := majority(why.Voters); {
	case why.Quorum > most:
		return fmt.Sprintf("%d: the quorum, which is above %s", why.Quorum, known)
	case why.Quorum < most:
		return fmt.Sprintf("%d: %s, though the quorum is %d", most, known, why.Quorum)
	default:
		return fmt.Sprintf("%d: the quorum, and %s", most, known)
	}
}

func (r *run) wonElection(g *group, a *attempt) Finding {
	why := a.count()
	f := Finding{At: a.elected.At, Kind: Election, Group: g.name, Nodes: []string{a.node}, Numbers: a.numbers()}
	f.Waited = a.elected.At - a.from
	if why.Forced && !why.Coordinated {
		f.Cause, f.Needed, f.Evidence = Forced, 0, r.attemptEvidence(g, a)
		f.Text = fmt.Sprintf("%s leads epoch %d by command. A forced failover needs no quorum and no votes, and does not tell %s.",
			a.node, f.Epoch, a.try.Subject)
		return f
	}
	if r.fromLogs() {
		return r.loggedVictory(g, a, f)
	}
	f.Text = fmt.Sprintf("%s is elected leader of epoch %d, having counted %s. It needs %s.", a.node, f.Epoch, text.Count(why.Votes, "vote"), neededText(why))
	if f.Details = r.ballotLines(g, a); r.sparse {
		f.merge(inferred)
	}
	f.suggest(fix{"quorum", "Above a majority, it raises the votes needed. It never lowers them."})
	return f
}

// ballotLines say who asked for votes, who voted for whom, and why the rest did not vote.
func (r *run) ballotLines(g *group, a *attempt) []string {
	var lines []string
	for _, candidate := range a.round.attempts {
		if r.implied(candidate.try) {
			continue
		}
		epochs, votes := candidate.votersByEpoch(), []string(nil)
		for _, epoch := range epochs.reasons {
			count := text.Count(len(epochs.names[epoch]), "vote")
			if len(epochs.reasons) > 1 || epoch != fmt.Sprint("epoch ", a.round.epoch) {
				count += " in " + epoch
			}
			votes = append(votes, fmt.Sprintf("%s (%s)", count, list(epochs.names[epoch])))
		}
		lines = append(lines, fmt.Sprintf("%s asked for votes at %s and got %s", candidate.node, r.clock(candidate.from), cmp.Or(strings.Join(votes, ", then "), "none")))
	}
	voted := loggers(a.round.votes)
	var silent tally
	for _, peer := range g.watchers {
		if peer.Name != a.node && !slices.Contains(voted, peer.Name) {
			if t, ok := r.voterTrouble(g, a, peer); ok {
				silent.add(peer.Name, t.text)
			}
		}
	}
	return append(lines, silent.lines("no vote from %s: %s")...)
}

// voterTrouble says what kept a peer's vote from a candidate.
func (r *run) voterTrouble(g *group, a *attempt, peer *node) (reason, bool) {
	if why, shared := r.sharedID(r.node(a.node), peer, a.from); shared {
		return why, true
	}
	if slices.ContainsFunc(a.round.votes, func(vote *record.Event) bool { return vote.Node == peer.Name && (r.sparse || vote.Subject != a.node) }) {
		return reason{}, false
	}
	if r.fromLogs() {
		return r.trouble(a.node, peer.Name, instant(min(a.until, cmp.Or(a.elected, a.end, a.try).At)))
	}
	listed := a.count().Ballots == nil
	for _, ballot := range a.count().Ballots {
		if ballot.Voter.ID.String() != r.idOf(peer, a.from) && r.nameAt(ballot.Voter.Addr) != peer.Name {
			continue
		}
		if listed = true; ballot.Epoch >= a.round.epoch && !ballot.For.IsZero() {
			return reason{}, false
		}
		if why, ok := r.addressTrouble(ballot.Voter.Addr, sentinel.Peer, a.from); ok && why.cause == WrongAddress {
			return why, true
		}
	}
	window := a.interval
	if a.elected != nil {
		window.until = a.elected.At
	}
	if why, ok := r.trouble(a.node, peer.Name, instant(window.from)); ok {
		return why, true
	}
	if owner, why := r.announced(peer, a.from); owner != "" {
		why.text = "announcing the address of " + owner
		return why, true
	}
	if why, forgot := r.forgot(g, peer.Name, a.from); forgot && !g.monitors(peer, a.from) {
		why.text = "not monitoring the group since " + r.clock(why.from)
		return why, true
	}
	if named := g.namedBy(peer, window.from); named != a.try.Subject {
		return reason{cause: Overtaken, text: fmt.Sprintf("watching %s, and so ignoring questions about %s", named, a.try.Subject)}, true
	}
	if !listed {
		return reason{cause: Strangers, text: "not known to " + a.node}, true
	}
	return r.trouble(a.node, peer.Name, interval{window.from, min(window.until, window.from+millis(periods.Ask))})
}

// frontRunner gives the candidate that came closest.
func (ro *round) frontRunner() *attempt {
	best, most := ro.attempts[0], 0
	for _, a := range ro.attempts {
		if votes := a.bestCount(); votes > most {
			best, most = a, votes
		}
	}
	return best
}

func (r *run) lostElection(g *group, ro *round) Finding {
	a := ro.frontRunner()
	s := r.electionReason(g, ro)
	f := Finding{
		At: ro.attempts[0].from, Until: a.until, Kind: Election, Group: g.name, Nodes: s.nodes, Numbers: s.Numbers,
		Text:    fmt.Sprintf("Epoch %d elects nobody: %s.", ro.epoch, s.text),
		Details: r.ballotLines(g, a),
	}
	if f.because(s); r.fromLogs() {
		f.Text, f.Details = fmt.Sprintf("%s not elected%s: %s.", act(s.nodes, "are"), inEpoch(ro.epoch), s.text), append(f.Details, s.details...)
		if s.cause == RunEnded {
			f.Text = fmt.Sprintf("%s for votes%s, and the logs end before the count.", act(s.nodes, "ask"), inEpoch(ro.epoch))
		}
	}
	if a.endedBy(sentinel.AbortNotElected) && (!r.fromLogs() || grounds(a.end).Limit > 0 && a.until > a.from) {
		f.Waited, f.Limit = millis(grounds(a.end).Waited), millis(grounds(a.end).Limit)
		f.Details = append(f.Details, fmt.Sprintf("%s gives up at %s, after the election's limit of %s", a.node, r.clock(a.until), moment(f.Limit)))
	}
	if s.cause != Overtaken {
		f.Details = append(f.Details, r.retryText(f.RetryAt))
	}
	return f
}

func (r *run) retryText(at time.Duration) string {
	if at == 0 && r.fromLogs() {
		return "no candidate or voter may start another election for twice failover-timeout"
	}
	return fmt.Sprintf("no candidate or voter may start another election before %s: twice failover-timeout, and up to 1s more", r.clock(at))
}

// retryAt is the earliest time at which one who took part in the round may start another.
func (ro *round) retryAt() time.Duration {
	latest := map[string]*record.Event{}
	note := func(e *record.Event) {
		if e != nil && retryAt(e) != 0 && (latest[e.Node] == nil || e.At >= latest[e.Node].At) {
			latest[e.Node] = e
		}
	}
	for _, a := range ro.attempts {
		note(a.try)
		note(a.end)
	}
	for _, vote := range ro.votes {
		note(vote)
	}
	earliest := never
	for _, e := range latest {
		earliest = min(earliest, retryAt(e))
	}
	if earliest == never {
		return 0
	}
	return earliest
}

// electionReason says why a round had no leader.
func (r *run) electionReason(g *group, ro *round) reason {
	a := ro.frontRunner()
	why := a.count()
	s := reason{Numbers: a.numbers(), nodes: []string{a.node}, fix: retryFix}
	s.Count, s.RetryAt = int64(a.bestCount()), ro.retryAt()
	for _, other := range ro.attempts {
		s.nodes = appendNew(s.nodes, other.node)
	}
	if r.fromLogs() {
		return r.loggedDefeat(g, a, s)
	}
	absent, able, worst := r.reachableVoters(g, a)
	split := len(ro.attempts) > 1 && s.Count < s.Needed
	gone := why.Voters - r.present(g, a.from)
	switch {
	case gone > 0 && able < needed(why) && able >= max(why.Quorum, majority(why.Voters-gone)):
		s.cause, s.fix = StaleSentinels, staleFix
		s.Evidence = r.blameStale(g, a.from)
		s.text = fmt.Sprintf("%s can get only %s, and needs %s. That counts %s long gone", a.node, text.Count(able, "vote"), neededText(why), text.Count(gone, "sentinel"))
	case able < needed(why):
		s.cause, s.fix, s.Evidence = NoMajority, placeFix, absent.Evidence
		s.text = fmt.Sprintf("%s can get only %s (%s), and needs %s", a.node, text.Count(able, "vote"), absent.inline(), neededText(why))
		if worst.setting != "" {
			s.fix = worst
		}
	case a.endedBy(sentinel.AbortNotElected) && why.CountedEpoch != ro.epoch && (!split || len(loggers(ro.votes)) < able):
		s.cause, s.fix = VotesVoided, retryFix
		s.text = fmt.Sprintf("%s needs %s of its current epoch, and other elections kept raising that, to %d in the end. Votes of an older epoch are neither given nor counted",
			a.node, text.Count(s.Needed, "vote"), why.CountedEpoch)
		if len(r.groups) > 1 {
			s.fix = fix{"groups", "A sentinel has one epoch for all its groups, so fewer groups to a set of sentinels make this rarer."}
		}
	case split:
		s.cause = SplitVote
		s.text = fmt.Sprintf("%s asked for votes at once, and split the vote. The best got %d, and needs %s", list(s.nodes), s.Count, neededText(why))
	default:
		r.cutShort(a, &s)
	}
	return s
}

// reachableVoters counts the sentinels that could have voted for a candidate, and tells of the rest.
func (r *run) reachableVoters(g *group, a *attempt) (absent tally, able int, cure fix) {
	for _, peer := range g.watchers {
		t, troubled := reason{}, false
		if peer.Name != a.node {
			t, troubled = r.voterTrouble(g, a, peer)
		}
		if !troubled {
			able++
			continue
		}
		absent.addReason(peer.Name, t)
		if t.fix.setting != "" {
			cure = t.fix
		}
	}
	return absent, able, cure
}

// present counts the group's sentinels that had joined and not left at that moment.
func (r *run) present(g *group, at time.Duration) (present int) {
	for _, s := range g.watchers {
		if l, ok := overlapping(s.downtimes, instant(at)); !ok || l.how != downAbsent && l.how != "leave" {
			present++
		}
	}
	return present
}

// cutShort gives the reasons that can end an attempt at any stage.
func (r *run) cutShort(a *attempt, s *reason) {
	self := r.node(a.node)
	stop := self.first(a.interval, record.Stopped)
	tilt, tilted := self.tiltIn(a.interval)
	stall, stalled := overlapping(self.downtimes, interval{a.from + 1, a.until})
	clock, behind := r.clockBehind(self, instant(a.until))
	switch {
	case a.endedBy(sentinel.ResetMaster) || a.endedBy(sentinel.Unmonitor):
		s.cause, s.fix, s.Evidence = Forgot, resetFix, r.blameStep(self, a.until, scenarios.Command, "RESET", "REMOVE")
		s.text = fmt.Sprintf("a command made %s drop its attempt at %s", a.node, r.clock(a.until))
	case stop != nil:
		s.cause, s.fix, s.Evidence = LeaderLost, retryFix, r.downtimeReason(self, downtime{instant(stop.At), stop.Text}).Evidence
		s.text = fmt.Sprintf("%s stopped at %s, in the middle of its attempt, and nobody takes an attempt over", a.node, r.clock(stop.At))
	case a.endedBy(sentinel.SwitchMaster):
		s.cause, s.fix = Overtaken, fix{}
		s.text = fmt.Sprintf("at %s %s learns that another sentinel has promoted %s", r.clock(a.until), a.node, a.end.Subject)
	case tilted && (a.end != nil || tilt.until == never):
		s.cause, s.fix, s.Evidence = Tilted, tilt.why.fix, tilt.why.Evidence
		s.text = fmt.Sprintf("%s was in TILT %s, which halts its attempt", a.node, r.when(tilt.interval))
	case stalled && stall.until-stall.from > time.Second && (a.end != nil || stall.until == never):
		why := r.downtimeReason(self, stall)
		s.cause, s.fix, s.Evidence = why.cause, retryFix, why.Evidence
		s.text = fmt.Sprintf("%s was %s, in the middle of its attempt", a.node, why.text)
	case a.end == nil && behind:
		s.cause, s.fix, s.Evidence = clock.cause, clock.fix, clock.Evidence
		s.text = fmt.Sprintf("%s is in the middle of its attempt, %s", a.node, clock.text)
	case a.end == nil:
		s.cause, s.fix = RunEnded, durationFix
		s.text = fmt.Sprintf("the attempt that %s began at %s was still running at the end", a.node, r.clock(a.from))
		if r.fromLogs() && a.selected != nil && a.promoted == nil {
			s.text = fmt.Sprintf("the logs end while %s is about to promote %s", a.node, a.selected.Subject)
		}
	default:
		why := a.count()
		s.cause, s.fix, s.Certainty = NoMajority, retryFix, Inferred
		s.text = fmt.Sprintf("only %s reached %s in time, and it needs %s", text.Count(why.Votes, "vote"), a.node, neededText(why))
	}
}

// attemptEvidence blames what set an attempt off: a command, or the master's silence.
func (r *run) attemptEvidence(g *group, a *attempt) Evidence {
	if sdown := r.sdownAt(a.node, a.try.Subject, a.from); sdown != nil && !a.byCommand() {
		return r.downReason(g, sdown).Evidence
	}
	return r.blameStep(r.node(a.node), a.from, scenarios.Command, "FAILOVER")
}
