package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

const downAfter = "down-after-milliseconds"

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
				Text: fmt.Sprintf("No sentinel marks %s down any more.", s.master),
			})
		}
	}
}

// tellDelay tells why a suspicion went no further, or not for a while. Where that kept the last
// master in place to the end, the blocker tells it.
func (r *run) tellDelay(g *group, s *suspicion) {
	f := Finding{At: s.sdowns[len(s.sdowns)-1].At, Until: s.until, Kind: Agreement, Group: g.name}
	var why reason
	switch {
	case g.terms[g.termAt(s.from)].master != s.master || s == g.decisive && len(s.rounds) == 0:
		return
	case r.fromLogs() && s.odown != nil:
		return
	case s.odown == nil:
		why = r.noQuorum(g, s)
		f.Text = "No quorum forms: " + why.text + "."
	case len(s.rounds) == 0 || s.rounds[0].attempts[0].from > s.odown.At+time.Second:
		if why = r.retryDelay(g, s, s.odown, s.odown.At); why.cause != RetryDelay {
			return
		}
		f.At, f.Kind, f.Text = s.odown.At, Election, "No election starts yet: "+why.text+"."
	default:
		return
	}
	f.Nodes, f.Numbers = why.nodes, why.Numbers
	f.because(why)
	r.add(f)
}

// tellShortFaults tells of a master's downtimes that ended before anyone marked it down.
func (r *run) tellShortFaults(g *group) {
	for _, master := range g.data {
		for i, d := range master.downtimes {
			term := g.terms[g.termAt(d.from)]
			last := i == len(master.downtimes)-1
			downAgain := !last && master.downtimes[i+1].from == d.until
			if g.suspectedIn(d.interval) || downAgain || term.master != master.Name || d.until >= term.until || d.until-d.from < time.Second ||
				g.outcome.Failovers == 0 && g.decisive == nil && last {
				continue
			}
			why := r.undetected(g, master, r.downtimeReason(master, d))
			f := Finding{At: d.until, Kind: Recovery, Group: g.name, Nodes: why.nodes, Numbers: why.Numbers, Text: "Nothing comes of it: " + why.text + "."}
			f.because(why)
			r.add(f)
		}
	}
}

// silence is the window of the wait behind a +sdown.
func silence(sdown *record.Event) interval {
	return interval{sdown.At - millis(grounds(sdown).Waited), sdown.At}
}

// silenceReason says why a sentinel had no answer from the subject of its +sdown. The fault may be its own.
func (r *run) silenceReason(g *group, sdown *record.Event) reason {
	window, observer := silence(sdown), r.node(sdown.Node)
	var all []reason
	if jumped := observer.last(window.until, record.ClockStepped); jumped != nil && jumped.At >= window.from && jumped.Count > 0 {
		by := jumped.length()
		text := fmt.Sprintf("well, but the clock of %s jumped by %s", sdown.Node, moment(by))
		all = append(all, reason{interval: interval{jumped.At - by, jumped.At}, cause: ClockJumped, text: text, Evidence: r.blameNote(jumped)})
		window.from = min(jumped.At, window.from+by) // the wait is by that clock
	}
	if own := r.troubles(sdown.Node, r.subjectOf(sdown), window); accountFor(own, window) {
		all = own
	} else {
		all = append(all, own...)
		for _, d := range touching(observer.downtimes, window) {
			if why := r.downtimeReason(observer, d); d.stalled() && len(all) < mostDetails {
				why.text, why.lag = fmt.Sprintf("not heard, since %s itself was %s", sdown.Node, why.text), never
				all = append(all, why)
			}
		}
	}
	certain := slices.DeleteFunc(slices.Clone(all), func(why reason) bool { return why.cause == SlowNetwork })
	if why, ok := r.ownDelay(g, sdown); ok && !accountFor(certain, window) {
		for _, other := range certain {
			if other.until >= window.until { // from there on, a PING would have been in vain
				why.until = min(why.until, other.from)
			}
		}
		all = slices.Insert(all, 0, why)
	}
	if why, ok := mainOf(all, window); ok {
		return why
	}
	return reason{interval: window, cause: NoReply, text: "nothing that was recorded shows why", Evidence: Evidence{Certainty: Unknown}}
}

// ownDelay finds the short waits of a sentinel's own, which are enough only for a short down-after.
func (r *run) ownDelay(g *group, sdown *record.Event) (reason, bool) {
	window, observer, ping := silence(sdown), r.node(sdown.Node), millis(periods.Ping)
	why := reason{interval: interval{window.from, never}, Evidence: inferred}
	if saved := observer.first(window, record.ConfigSaved); saved != nil && observer.Sentinel.SaveTime > longestTick {
		why.cause, why.text, why.fix = SlowDisk, fmt.Sprintf("not heard, since %s was blocked saving its config file", sdown.Node), saveTimeFix
		why.Settings = []string{saveTimeFix.setting}
		return why, true
	}
	closed, recently := "", interval{window.from - ping, window.until}
	if e := g.latest(sentinel.SwitchMaster, sdown.Node, window.until); e != nil && e.At >= recently.from {
		closed = "it closed its connections at the switch"
	} else if end := r.node(sdown.Subject).first(recently, record.ClientsKilled, record.Stopped); end != nil {
		closed = "its connections were closed at " + moment(end.At)
	}
	why.cause, why.Settings = RedialDelay, []string{downAfter}
	why.text = fmt.Sprintf("running, but %s sent it no PING: %s, and it may reconnect only once in %s", sdown.Node, closed, moment(ping))
	why.fix = fix{downAfter, "Keep it well above 1000. Below that, a sentinel's wait to reconnect is enough to mark a healthy node down."}
	return why, closed != "" && millis(grounds(sdown).Limit) <= ping+longestTick
}

// downReason says why a sentinel marked a master down, by whichever rule. The text follows the master's name.
func (r *run) downReason(g *group, sdown *record.Event) reason {
	master := r.node(sdown.Subject)
	if r.fromLogs() {
		return r.loggedSilence(g, sdown)
	}
	switch grounds(sdown).Cause {
	case sentinel.ClaimsToBeReplica:
		why := r.roleReason(master, sdown.At)
		if wrong, misled := r.misannounced(g, master.Name, sdown.At); misled && master.follows(sdown.At) == master.Name {
			why.text, why.fix, why.Evidence = "was told to replicate from itself, since "+wrong.text, wrong.fix, wrong.Evidence
		}
		if why.cause = ClaimsReplica; why.fix.setting == "" {
			why.fix = fix{downAfter, "The limit for a master that calls itself a replica is this plus 20s."}
		}
		return why
	case sentinel.Rebooted:
		why := reason{cause: LoadingTooLong, fix: fix{"master-reboot-down-after-period", "It is how long a restarted master may load before it counts as down."}}
		if started := master.last(sdown.At, record.Started); started != nil {
			why.text, why.Evidence = "restarted at "+moment(started.At), r.blameNote(started)
		}
		return why
	}
	return r.silenceReason(g, sdown)
}

func (r *run) detection(g *group, s *suspicion) Finding {
	first, numbers := s.sdowns[0], grounds(s.sdowns[0])
	f := Finding{
		At: first.At, Until: s.sdowns[len(s.sdowns)-1].At, Kind: Detection, Group: g.name,
		Nodes:   append([]string{first.Node, s.master}, loggers(s.sdowns[1:])...),
		Numbers: Numbers{Waited: millis(numbers.Waited), Limit: millis(numbers.Limit), Count: int64(len(s.sdowns))},
	}
	why, waited := r.downReason(g, first), fmt.Sprintf("for %s, and the limit is %s.", moment(f.Waited), moment(f.Limit))
	if r.sparse {
		waited = fmt.Sprintf("for more than the limit of %s.", moment(f.Limit))
	}
	if !r.history.Knows(downAfter) {
		f.Waited, f.Limit, waited = 0, 0, "for longer than "+downAfter+"."
	}
	f.suggest(fix{downAfter, "It sets this wait. Lower is faster, but takes shorter stalls for failures."})
	if why.cause == Stalled && why.until != never && why.lag == 0 && why.details == nil {
		f.Advice = fmt.Sprintf("Above %s, the length of this stall, it would not have been marked down.", moment(why.Waited))
	}
	f.because(why)
	f.Text = fmt.Sprintf("%s marks %s down (SDOWN): ", first.Node, s.master)
	switch {
	case numbers.Limit == 0:
		f.Text += "it was so even before the run began."
	case why.cause == ClaimsReplica:
		f.Text += "it has called itself a replica " + waited
	case why.cause == LoadingTooLong:
		f.Text += "since its restart was seen, it has been loading " + waited
	default:
		f.Text += "no valid reply to PING " + waited
		why.text += r.countStart(why, first)
	}
	if why.text != "" {
		f.Details = []string{s.master + ": " + why.text}
	}
	if due := (interval{why.from + f.Limit + grace, first.At - 1}); !r.fromLogs() && why.cause != ClaimsReplica && why.from > 0 && due.from < due.until {
		if late, ok := r.cannotJudge(g, r.node(first.Node), s.master, due); ok && late.cause != Overtaken {
			f.Details = append(f.Details, fmt.Sprintf("%s was late, being %s", first.Node, late.text))
			f.suggest(cmp.Or(late.fix, fix{f.Setting, f.Advice}))
		}
	}
	for _, other := range why.details {
		f.Details = append(f.Details, s.master+", also: "+other)
	}
	if len(s.sdowns) > 1 && numbers.Limit != 0 && !r.untimed() {
		f.Details = append(f.Details, fmt.Sprintf("%s within %s", act(loggers(s.sdowns[1:]), "follow"), moment(f.Until-f.At)))
	}
	return f
}

// countStart says when a sentinel began to count, which is not at the fault itself.
func (r *run) countStart(why reason, sdown *record.Event) string {
	late := silence(sdown).from - why.from
	switch {
	case r.fromLogs() || late > 2*millis(periods.Ping) || late < 0 || why.Certainty != Seen || why.fix.setting != "" || why.lag != 0:
		return ""
	case why.closes:
		return ". Its connections broke at once, so all who could reach it began to count together"
	case r.sparse:
		return ". Nothing signals that, so each sentinel counts from its own next PING"
	}
	return fmt.Sprintf(". Nothing signals that, so each sentinel counts from its own next PING, %s from %s", sdown.Node, moment(silence(sdown).from))
}
