package diagnose

import (
	"fmt"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

const (
	downAfter = "down-after-milliseconds"
	agreeing  = "marking it down too"
)

var periods = sentinel.DefaultPeriods()

func (r *run) tellSuspicions(g *group) {
	for _, s := range g.suspicions {
		r.add(r.detection(g, s))
		if s.odown != nil {
			r.add(r.agreement(g, s))
		}
		r.tellDelay(g, s)
		if recovered := g.between(sentinel.SDownOver, instant(s.until)); len(recovered) > 0 && g.terms[g.termAt(s.until)].master == s.master {
			r.add(Finding{
				At: s.until, Kind: Recovery, Group: g.name, Nodes: []string{recovered[0].Node, s.master},
				Text: fmt.Sprintf("%s answers again, and no sentinel marks it down any more.", s.master),
			})
		}
	}
}

// tellDelay tells why a suspicion went no further, or not for a while. Where that kept the
// last master in place to the end, the blocker tells it.
func (r *run) tellDelay(g *group, s *suspicion) {
	term := g.terms[g.termAt(s.from)]
	f := Finding{At: s.sdowns[len(s.sdowns)-1].At, Until: s.until, Kind: Agreement, Group: g.name}
	var back reason
	switch {
	case term.master != s.master || s == g.decisive && len(s.rounds) == 0:
		return
	case s.odown == nil:
		back = r.noQuorum(g, s)
		f.Text = "No quorum forms: " + back.text + "."
	case len(s.rounds) == 0 || s.rounds[0].attempts[0].from > s.odown.At+time.Second:
		if back = r.retryDelay(g, s); back.RetryAt <= s.odown.At {
			return
		}
		f.At, f.Kind, f.Text = s.odown.At, Election, "Nobody stands yet: "+back.text+"."
	default:
		return
	}
	f.Cause, f.Nodes, f.Numbers = back.cause, back.nodes, back.Numbers
	f.suggest(back.fix)
	r.add(f)
}

// tellShortFaults tells of a master's downtimes that ended before anyone marked it down.
func (r *run) tellShortFaults(g *group) {
	for _, master := range g.data {
		for i, l := range master.downtimes {
			term := g.terms[g.termAt(l.from)]
			_, suspected := overlapping(g.suspicions, interval{l.from, l.until})
			last := i == len(master.downtimes)-1
			downAgain := !last && master.downtimes[i+1].from == l.until
			if suspected || downAgain || term.master != master.Name || l.until >= term.until || l.until-l.from < time.Second ||
				g.outcome.Failovers == 0 && g.decisive == nil && last {
				continue
			}
			back := r.undetected(g, master, downtimeReason(l))
			f := Finding{At: l.until, Kind: Recovery, Cause: back.cause, Group: g.name, Nodes: back.nodes, Numbers: back.Numbers, Text: "Nothing comes of it: " + back.text + "."}
			f.suggest(back.fix)
			r.add(f)
		}
	}
}

// silence is the window of the wait behind a +sdown.
func silence(sdown *record.Event) interval {
	return interval{sdown.At - millis(grounds(sdown).Waited), sdown.At}
}

// downTrouble says why the subject of a +sdown did not answer.
func (r *run) downTrouble(sdown *record.Event) trouble {
	subject := sdown.Raw.Subject
	if t, ok := r.addressTrouble(subject.Addr, subject.Role, silence(sdown).from); ok {
		return t
	}
	if t, ok := r.trouble(sdown.Node, sdown.Subject, silence(sdown)); ok {
		return t
	}
	observer := r.node(sdown.Node)
	if l, ok := overlapping(observer.downtimes, silence(sdown)); ok && l.stalled() {
		return trouble{interval: l.interval, cause: Stalled, text: fmt.Sprintf("well, but %s itself was %s", sdown.Node, downtimeReason(l).text)}
	}
	if j, ok := overlapping(observer.jumps, silence(sdown)); ok && j.by > 0 {
		return trouble{interval: j.interval, cause: ClockJumped, text: fmt.Sprintf("well, but the clock of %s jumped by %s", sdown.Node, moment(j.by))}
	}
	return trouble{
		interval: silence(sdown), cause: SlowNetwork, text: "running and within reach, but its replies did not come in time",
		fix: fix{downAfter, "It must be well above the round trip and the time that TCP takes to repair a loss."},
	}
}

func (r *run) detection(g *group, s *suspicion) Finding {
	first, why := s.sdowns[0], grounds(s.sdowns[0])
	f := Finding{
		At: first.At, Until: s.sdowns[len(s.sdowns)-1].At, Kind: Detection, Group: g.name,
		Nodes:   append([]string{first.Node, s.master}, loggers(s.sdowns[1:])...),
		Numbers: Numbers{Waited: millis(why.Waited), Limit: millis(why.Limit), Count: int64(len(s.sdowns))},
	}
	lead := fmt.Sprintf("%s marks %s down (SDOWN): ", first.Node, s.master)
	switch why.Cause {
	case sentinel.ClaimsToBeReplica:
		f.Cause = ClaimsReplica
		f.Text = lead + fmt.Sprintf("it has called itself a replica for %s, and the limit is %s.", moment(f.Waited), moment(f.Limit))
		f.suggest(fix{downAfter, "The limit for a master that calls itself a replica is this plus 20s."})
	case sentinel.Rebooted:
		f.Cause = LoadingTooLong
		f.Text = lead + fmt.Sprintf("%s after its restart was seen it is still loading, and the limit is %s.", moment(f.Waited), moment(f.Limit))
		f.suggest(fix{"master-reboot-down-after-period", "It is how long a restarted master may load before it counts as down."})
	default:
		t := r.downTrouble(first)
		f.Cause = t.cause
		f.Text = lead + fmt.Sprintf("no valid reply to PING for %s, and the limit is %s.", moment(f.Waited), moment(f.Limit))
		if why.Limit == 0 {
			f.Text = lead + "it gave no valid reply to PING even before the run began."
		}
		f.Details = []string{fmt.Sprintf("%s: %s%s", s.master, t.text, countStart(t, first))}
		f.suggest(detectionFix(t))
	}
	if len(s.sdowns) > 1 && why.Limit != 0 {
		f.Details = append(f.Details, fmt.Sprintf("%s within %s", act(loggers(s.sdowns[1:]), "follow"), moment(f.Until-f.At)))
	}
	return f
}

// countStart says when a sentinel began to count, which is not at the fault itself.
func countStart(t trouble, sdown *record.Event) string {
	late := silence(sdown).from - t.from
	switch {
	case grounds(sdown).Limit == 0 || late > 2*millis(periods.Ping) || late < 0 || t.cause == SlowNetwork || t.fix.setting != "":
		return ""
	case t.closes:
		return ". Its connections broke at once, so all who could reach it began to count together"
	}
	return fmt.Sprintf(". Nothing signals that, so each sentinel counts from its own next PING, %s from %s", sdown.Node, moment(silence(sdown).from))
}

func detectionFix(t trouble) fix {
	switch {
	case t.fix.setting != "":
		return t.fix
	case t.cause == Stalled && t.until != never:
		return fix{downAfter, fmt.Sprintf("Above %s, the length of this stall, it would not have been marked down.", moment(t.until-t.from))}
	}
	return fix{downAfter, "It sets this wait. Lower is faster, but takes shorter stalls for failures."}
}

// tellWronglyDown tells of replicas and peers that are marked down although no step struck them.
func (r *run) tellWronglyDown(g *group, told map[string]bool) {
	for _, e := range g.events[sentinel.SDown] {
		name := r.nameAt(e.Raw.Subject.Addr)
		stale := e.Raw.Subject.Role == sentinel.Peer && r.nodes[name] == nil && r.node(e.Node).Sentinel.StaleSentinels > 0
		if e.Raw.Subject.Role == sentinel.Master || told[name] || stale {
			continue
		}
		t := r.downTrouble(e)
		if t.cause != WrongAddress && t.cause != WrongPassword && t.cause != ErrorReplies {
			continue
		}
		told[name] = true
		role, price := "replica", "It cannot be promoted."
		if e.Raw.Subject.Role == sentinel.Peer {
			role, price = "sentinel", "It still counts towards the majority, but gives no vote."
		}
		f := Finding{
			At: e.At, Kind: Membership, Cause: t.cause, Nodes: []string{e.Node, name},
			Text: fmt.Sprintf("%s marks the %s %s down (%s). %s", e.Node, role, name, t.text, price),
		}
		if e.Raw.Subject.Role == sentinel.Replica {
			f.Group = g.name
		}
		f.suggest(t.fix)
		r.add(f)
	}
}
