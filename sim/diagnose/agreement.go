package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func (r *run) agreement(g *group, s *suspicion) Finding {
	e, why := s.odown, grounds(s.odown)
	f := Finding{
		At: e.At, Kind: Agreement, Group: g.name, Nodes: []string{e.Node, s.master},
		Numbers: Numbers{Waited: e.At - s.from, Count: int64(why.Agreeing), Needed: int64(why.Quorum), Quorum: why.Quorum},
		Text:    fmt.Sprintf("%s finds %s marked down by %s, and the quorum is %d (ODOWN).", e.Node, s.master, text.Count(why.Agreeing, "sentinel"), why.Quorum),
	}
	f.suggest(fix{"quorum", "It is how many sentinels must mark the master down before one may start an election."})
	switch {
	case why.Quorum == 0:
		f.Text = fmt.Sprintf("%s had a quorum against %s even before the run began (ODOWN).", e.Node, s.master)
	case r.sparse && !r.fromLogs():
		f.Text = fmt.Sprintf("%s finds %s marked down by enough sentinels for the quorum of %d (ODOWN).", e.Node, s.master, why.Quorum)
	}
	// The wait is told only if it was more than the sentinels' PING phases and one ask can explain.
	if f.Waited > 2*millis(periods.Ask) {
		var late tally
		for _, peer := range g.watchers {
			if sdown := s.sdownBy(peer.Name); peer.Name != s.sdowns[0].Node && (sdown == nil || sdown.At <= e.At) {
				reason := r.disagreement(g, s, s.sdowns[0].Node, peer, s.from+f.Waited/2)
				if late.add(peer.Name, reason.text); reason.cause == Tilted {
					f.because(reason)
				} else if reason.fix.setting != "" {
					f.suggest(reason.fix)
				}
			}
		}
		f.Text += fmt.Sprintf(" That took %s.", moment(f.Waited))
		f.Details = late.lines("halfway, %s: %s")
	}
	return f
}

// disagreement says why, at that moment, a peer did not tell the asker that the master was down. The
// cause is empty if it did, or was about to.
func (r *run) disagreement(g *group, s *suspicion, asker string, peer *node, at time.Duration) reason {
	if r.fromLogs() {
		return r.loggedDisagreement(s, asker, peer, at)
	}
	if why, shared := r.sharedID(r.node(asker), peer, at); shared {
		return why
	}
	tilt, tilted := peer.tiltAt(at)
	why, troubled := r.trouble(asker, peer.Name, instant(at))
	sdown := s.sdownBy(peer.Name)
	switch {
	case tilted && (!troubled || why.cause == Stalled || why.cause == SlowLookups):
		return tilt.reason("in TILT " + tilt.text() + `, where the answer is always "not down"`)
	case troubled:
		return why
	case sdown != nil && sdown.At <= at && r.sdownAt(peer.Name, s.master, at) != nil:
		return r.unheard(g, asker, peer, at)
	}
	if why, unable := r.cannotJudge(g, peer, s.master, instant(at)); unable {
		return why
	}
	if sdown != nil && sdown.At > at {
		why := reason{cause: RunEnded, text: "not marking it down until " + moment(sdown.At)}
		if limit := grounds(sdown).Limit; limit > grounds(s.sdowns[0]).Limit {
			why.text += fmt.Sprintf(", since its own limit is %s", moment(millis(limit)))
			why.fix = fix{downAfter, "Give all sentinels the same: a quorum waits for the slowest that it needs."}
		}
		return why
	}
	if grounds(s.sdowns[0]).Cause != sentinel.Silent {
		return reason{cause: RunEnded, text: "still counting from a later INFO", Evidence: inferred}
	}
	if own, troubled := r.trouble(peer.Name, s.master, instant(at)); troubled {
		from := max(own.from, g.watchingSince(peer, at))
		return reason{cause: RunEnded, text: fmt.Sprintf("still counting from %s towards a %s of %s", moment(from), downAfter, moment(g.downAfter(peer))), Evidence: inferred}
	}
	return reason{cause: NoQuorum, text: "still getting answers from " + s.master, Evidence: inferred}
}

// unheard says why a peer that marks the master down, and can be reached, is not counted.
func (r *run) unheard(g *group, asker string, peer *node, at time.Duration) reason {
	agrees := reason{text: "marking it down too"}
	view := r.node(asker).finalView(g.name)
	if view == nil || at < r.history.Duration {
		return agrees
	}
	if owner, why := r.announced(peer, at); owner != "" {
		why.text = "announcing the address of " + owner
		return why
	}
	for _, known := range view.Peers {
		if peer.final.Sentinel == nil || known.ID != peer.final.Sentinel.ID {
			continue
		}
		if why, wrong := r.addressTrouble(known.Addr, sentinel.Peer, at); wrong && known.SDown {
			return why
		}
		return agrees
	}
	if why, ok := r.unresolved(asker, peer.Name, instant(at)); ok {
		return why
	}
	if why, refused := r.hellosRefused(g, peer.Name, asker, at); refused {
		why.text = fmt.Sprintf("unknown to %s, as %s", asker, why.text)
		return why
	}
	why, _ := r.forgot(g, asker, at)
	why.cause, why.text = Strangers, fmt.Sprintf("unknown to %s, which has had no hello from there", asker)
	for _, name := range []string{asker, peer.Name} { // hellos pass through the master
		own, _ := r.trouble(name, g.namedBy(peer, at), instant(at))
		why.merge(own.Evidence)
	}
	return why
}

// asker gives the sentinel with the best chance of a quorum: the first that marks the master down to the end.
func (s *suspicion) asker() string {
	i := slices.IndexFunc(s.sdowns, func(e *record.Event) bool { return s.markers[e.Node] != nil })
	return s.sdowns[max(i, 0)].Node
}

// noQuorum explains an SDOWN without an ODOWN: at the end of the run, or halfway through one that ended.
func (r *run) noQuorum(g *group, s *suspicion) reason {
	asker := r.node(s.asker())
	at := r.history.Duration
	if s.until != never {
		at = s.from + (s.until-s.from)/2
	}
	if r.fromLogs() {
		return r.loggedNoQuorum(g, s, at)
	}
	quorum := g.options[asker.Name].Quorum
	if view := asker.finalView(g.name); view != nil {
		quorum = view.Quorum
	}
	why := reason{cause: NoQuorum, nodes: []string{asker.Name, s.master}, Numbers: Numbers{Count: 1, Needed: int64(quorum), Quorum: quorum}}
	why.fix = fix{"quorum", "It is how many sentinels must mark the master down, and be able to tell each other."}
	var peers tally
	blamed := 0
	causes, fixes := map[Cause]int{}, map[Cause]fix{Strangers: meetFix, Tilted: tiltFix}
	for _, peer := range g.watchers {
		if peer != asker {
			own := r.disagreement(g, s, asker.Name, peer, at)
			if peers.addReason(peer.Name, own); own.Steps != nil || own.Settings != nil {
				blamed++
			}
			if causes[own.cause]++; own.fix.setting != "" {
				fixes[own.cause] = own.fix
			}
		}
	}
	why.text = fmt.Sprintf("%s marks %s down, but too few agree for the quorum of %d (%s)", asker.Name, s.master, quorum, peers.inline())
	tilt, tilted := asker.tiltAt(at)
	switch short := quorum - 1 - causes[""]; {
	case quorum > len(g.watchers):
		why.cause, why.Voters, why.Evidence = QuorumTooHigh, len(g.watchers), blameSetting("quorum")
		why.text = fmt.Sprintf("the quorum is %d, and with %s it can never be met", quorum, text.Count(len(g.watchers), "sentinel"))
		why.fix.advice = "It must not be above the number of sentinels that outlive the master."
	case tilted:
		why.cause, why.fix, why.Evidence = Tilted, tilt.why.fix, tilt.why.Evidence
		why.text = fmt.Sprintf("%s marks %s down, but decides nothing while in TILT, %s, because %s", asker.Name, s.master, tilt.text(), tilt.why.text)
	case short <= causes[RunEnded] && s.until != never:
		why.cause, why.fix = BackInTime, fix{downAfter, "Each sentinel counts this wait by itself, so a short silence is not seen by all."}
		why.text = fmt.Sprintf("%s was marked down only until %s, before a quorum of %d agreed", s.master, moment(s.until), quorum)
	case short <= causes[RunEnded]:
		why.cause, why.fix = RunEnded, durationFix
		why.text = fmt.Sprintf("the run ended before %s had heard a quorum of %d mark %s down (%s)", asker.Name, quorum, s.master, peers.inline())
	default:
		if why.Certainty = peers.Certainty; short <= causes[RunEnded]+blamed {
			why.Evidence = peers.Evidence
		}
		// One trouble may account for all who are missing.
		for _, cause := range slices.Concat([]Cause{SharedID, Tilted, ClockJumped, WrongAddress, UnresolvedName}, refusalCauses, []Cause{Strangers, JammedLink}) {
			if short <= causes[RunEnded]+causes[cause] {
				why.cause, why.fix = cause, fixes[cause]
				break
			}
		}
	}
	return why
}
