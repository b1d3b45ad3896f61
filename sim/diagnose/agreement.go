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
	f.suggest(fix{"quorum", "It is how many sentinels must mark the master down before one may stand for leader."})
	if why.Quorum == 0 {
		f.Text = fmt.Sprintf("%s had a quorum against %s even before the run began (ODOWN).", e.Node, s.master)
	}
	// The wait is told only if it was more than the sentinels' PING phases and one ask can explain.
	if f.Waited > 2*millis(periods.Ask) {
		var late tally
		for _, peer := range g.watchers {
			if sdown := s.sdownBy(peer.Name); peer.Name != s.sdowns[0].Node && (sdown == nil || sdown.At <= e.At) {
				cause, reason := r.disagreement(g, s, s.sdowns[0].Node, peer, s.from+f.Waited/2)
				late.add(peer.Name, reason)
				if cause == Tilted {
					f.Cause = Tilted
				}
			}
		}
		f.Text += fmt.Sprintf(" That took %s.", moment(f.Waited))
		f.Details = late.lines("%s: %s")
	}
	return f
}

// disagreement says why, at that moment, a peer did not tell the asker that the master was down. The cause
// is empty if it did, or was about to.
func (r *run) disagreement(g *group, s *suspicion, asker string, peer *node, at time.Duration) (Cause, string) {
	if r.shareID(r.node(asker), peer) {
		return SharedID, fmt.Sprintf("ignored by %s, which has the same id", asker)
	}
	tilt, tilted := peer.tiltAt(at)
	t, troubled := r.trouble(asker, peer.Name, instant(at))
	switch {
	case tilted && (!troubled || t.cause == Stalled):
		return Tilted, "in TILT " + tilt.text() + `, where the answer is always "not down"`
	case troubled:
		return t.cause, t.text
	}
	if sdown := s.sdownBy(peer.Name); sdown != nil && sdown.At <= at {
		return r.unheard(g, asker, peer, at)
	}
	if named := g.namedBy(peer, at); named != s.master {
		return Overtaken, "watching " + named + " as the master"
	}
	if t, jammed := r.jam(g, peer, at); jammed {
		return t.cause, t.text
	}
	own, troubled := r.trouble(peer.Name, s.master, instant(at))
	if !troubled {
		return NoQuorum, "still getting answers from " + s.master
	}
	if j, ok := overlapping(peer.jumps, interval{0, at}); ok && at < j.from-j.by {
		return ClockJumped, fmt.Sprintf("blind until %s, after a clock step of %s", moment(j.from-j.by), moment(j.by))
	}
	limit := millis(g.options[peer.Name].DownAfter)
	return RunEnded, fmt.Sprintf("still counting from %s towards a %s of %s", moment(own.from), downAfter, moment(limit))
}

// unheard says why a peer that marks the master down, and can be reached, is not counted.
func (r *run) unheard(g *group, asker string, peer *node, at time.Duration) (Cause, string) {
	view := r.node(asker).finalView(g.name)
	if view == nil || at < r.history.Duration {
		return "", agreeing
	}
	for _, known := range view.Peers {
		if peer.final.Sentinel == nil || known.ID != peer.final.Sentinel.ID {
			continue
		}
		if known.SDown && known.Addr != peer.final.Addr {
			return WrongAddress, "announced at an address that leads nowhere"
		}
		return "", agreeing
	}
	return Strangers, fmt.Sprintf("unknown to %s, which has had no hello from there", asker)
}

// namedBy gives the master that a sentinel watched at that moment.
func (g *group) namedBy(s *node, at time.Duration) string {
	named, since := g.terms[0].master, time.Duration(-1)
	for _, kind := range []sentinel.EventKind{sentinel.SwitchMaster, sentinel.Monitor} {
		if e := g.latest(kind, s.Name, at); e != nil && e.At > since {
			named, since = e.Subject, e.At
		}
	}
	for _, t := range g.takeovers {
		if t.from == named && since < t.at && t.at <= at {
			named = t.to
		}
	}
	return named
}

// shareID reports whether two sentinels had the same id when each was last seen.
func (r *run) shareID(a, b *node) bool {
	return a != b && !a.id().IsZero() && a.id() == b.id()
}

// asker gives the sentinel with the best chance of a quorum: the first that marks the master down to the end.
func (s *suspicion) asker() string {
	i := slices.IndexFunc(s.sdowns, func(e *record.Event) bool { return s.markers[e.Node] != nil })
	return s.sdowns[max(i, 0)].Node
}

// noQuorum explains an SDOWN that never became ODOWN.
func (r *run) noQuorum(g *group, s *suspicion) reason {
	asker := r.node(s.asker())
	at := r.history.Duration
	if s.until != never {
		at = s.from + (s.until-s.from)/2
	}
	quorum := g.options[asker.Name].Quorum
	if view := asker.finalView(g.name); view != nil {
		quorum = view.Quorum
	}
	back := reason{cause: NoQuorum, nodes: []string{asker.Name, s.master}, Numbers: Numbers{Count: 1, Needed: int64(quorum), Quorum: quorum}}
	back.fix = fix{"quorum", "It is how many sentinels must mark the master down, and be able to tell each other."}
	var disagreement tally
	causes := map[Cause]int{}
	for _, peer := range g.watchers {
		if peer != asker {
			cause, reason := r.disagreement(g, s, asker.Name, peer, at)
			disagreement.add(peer.Name, reason)
			causes[cause]++
		}
	}
	back.text = fmt.Sprintf("%s marks %s down, but too few agree for the quorum of %d (%s)", asker.Name, s.master, quorum, disagreement.inline())
	tilt, tilted := asker.tiltAt(at)
	switch short := quorum - 1 - causes[""]; {
	case quorum > len(g.watchers):
		back.cause, back.Voters = QuorumTooHigh, len(g.watchers)
		back.text = fmt.Sprintf("the quorum is %d, and with %s it can never be met", quorum, text.Count(len(g.watchers), "sentinel"))
		back.fix.advice = "It must not be above the number of sentinels that outlive the master."
	case tilted:
		back.cause, back.fix = Tilted, tilt.fix
		back.text = fmt.Sprintf("%s marks %s down, but decides nothing while in TILT, %s, because %s", asker.Name, s.master, tilt.text(), tilt.reason)
	case short <= causes[RunEnded] && s.until != never:
		back.cause, back.fix = BackInTime, fix{downAfter, "Lower, more sentinels would have marked it down in time."}
		back.text = fmt.Sprintf("%s answered again at %s, before a quorum of %d marked it down", s.master, moment(s.until), quorum)
	case short <= causes[RunEnded]:
		back.cause, back.fix = RunEnded, durationFix
		back.text = fmt.Sprintf("the run ended before %s had heard a quorum of %d mark %s down (%s)", asker.Name, quorum, s.master, disagreement.inline())
	default:
		// One trouble may account for all who are missing.
		fixes := map[Cause]fix{
			SharedID: myIDFix, Tilted: r.tiltFix(g, at), WrongAddress: announceFix, WrongPassword: peerPasswordFix, Strangers: resetFix, JammedLink: jamFix,
		}
		for _, cause := range []Cause{SharedID, Tilted, WrongAddress, WrongPassword, Strangers, JammedLink} {
			if short <= causes[RunEnded]+causes[cause] {
				back.cause, back.fix = cause, fixes[cause]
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
