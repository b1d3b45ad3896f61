package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// lastFault finds the latest interval of its term in which the master did not serve.
func (r *run) lastFault(g *group, master *node, term term) (fault reason, found bool) {
	window := interval{term.from, r.history.Duration}
	consider := func(why reason) {
		if !found || why.until > fault.until {
			fault, found = why, true
		}
	}
	if d, ok := overlapping(master.downtimes, window); ok {
		consider(r.downtimeReason(master, d))
	}
	if load := master.last(window.until, record.LoadingStarted); load != nil && load.At >= window.from {
		why := reason{interval: master.lasted(load, record.LoadingEnded, record.Stopped), cause: StillLoading, Evidence: r.blameNote(load)}
		if why.text = "loading its data " + why.interval.text(); why.until-why.from > time.Second {
			consider(why)
		}
	}
	if master.follows(window.until) != "" {
		why := r.roleReason(master, window.until)
		why.cause, why.until, why.text = ClaimsReplica, never, "it "+why.text
		consider(why)
	}
	for _, s := range g.watchers {
		if view := s.finalView(g.name); view != nil && g.judges(s, master, window.until) {
			if why, ok := r.addressTrouble(view.Master.Addr, sentinel.Master, window.until); ok && why.cause == Moved {
				consider(why)
			}
		}
		if why, ok := r.cutOff(master.Name, s.Name, window); ok && g.judges(s, master, min(why.until, window.until)) {
			consider(why)
		}
	}
	return fault, found
}

// judges reports whether a sentinel ran, and watched this master, at that moment.
func (g *group) judges(s, master *node, at time.Duration) bool {
	return s.running(at) && g.namedBy(s, at) == master.Name
}

// undetected says why no sentinel marked down a master that had failed.
func (r *run) undetected(g *group, master *node, fault reason) reason {
	end := min(fault.until, r.history.Duration)
	why := reason{nodes: []string{master.Name}, Numbers: Numbers{Waited: end - fault.from}}
	var unable tally
	var judge *node
	var judged time.Duration // when the judge would have marked the master down
	for _, w := range g.watchers {
		if _, cut := r.cutOff(master.Name, w.Name, instant(fault.from)); fault.cut && !cut {
			continue
		}
		limit, from := g.downAfter(w), max(min(end, fault.from+fault.lag), g.watchingSince(w, end))
		if own, ok := r.cannotJudge(g, w, master.Name, interval{min(end, from+limit+grace), end}); ok {
			if unable.addReason(w.Name, own); own.cause == Tilted || own.cause == JammedLink || own.cause == ClockJumped {
				why.cause, why.fix = own.cause, own.fix
			}
		} else if judge == nil || from+limit < judged {
			judge, judged, why.Limit, why.Waited = w, from+limit, limit, end-from
		}
	}
	subject := fmt.Sprintf("%s (%s)", master.Name, fault.text)
	switch {
	case judge == nil:
		if why.Evidence = unable.Evidence; why.cause == "" {
			why.cause, why.fix = NoSentinel, placeFix
		}
		why.text = fmt.Sprintf("%s had no sentinel to judge it (%s)", subject, unable.inline())
		if len(g.watchers) == 0 {
			why.text = "no sentinel watches " + subject
		}
	case fault.cause == StillLoading:
		why.cause, why.Limit, why.Evidence = StillLoading, millis(g.options[judge.Name].RebootDownAfter), fault.Evidence
		why.text = fmt.Sprintf("%s was %s, and Sentinel takes its LOADING reply for a sign of life", master.Name, fault.text)
		why.fix = fix{"master-reboot-down-after-period", "Set well below the load time, it makes a restarted master that is still loading count as down (Redis 7.0 and later)."}
	case fault.until == never:
		if fault.cause == ClaimsReplica {
			why.Limit += 2 * millis(periods.Info)
		}
		why.cause, why.fix = RunEnded, fix{downAfter, "The sentinels wait this long before they mark a master down."}
		why.text = fmt.Sprintf("%s is not yet marked down, since the run ended within the %s that the sentinels wait", subject, moment(why.Limit))
		if began := end - why.Waited; began > fault.from+fault.lag {
			why.text += fmt.Sprintf(". %s could count only from %s", judge.Name, moment(began))
		}
	case r.sparse && slices.ContainsFunc(r.history.Steps, func(s record.FiredStep) bool { return s.At == end && r.step(s).Boot.Address != "" }):
		why.cause, why.Certainty = Moved, Unknown
		why.text = subject + " came back at another address, and the record does not show why no sentinel marked it down"
	default:
		why.cause, why.fix = BackInTime, fix{downAfter, "A master that answers again within this time is never marked down, even if it has lost its data."}
		back := "after " + moment(end-fault.from)
		if end == fault.from {
			back = "at once"
		}
		why.text = fmt.Sprintf("%s was back %s, before any PING had gone unanswered for %s (%s)", subject, back, moment(why.Limit), downAfter)
	}
	return why
}

// watchingSince gives when a sentinel last began afresh to count a master's silence.
func (g *group) watchingSince(s *node, at time.Duration) (since time.Duration) {
	if woke := s.last(at, record.Started, record.Resumed); woke != nil {
		since = woke.At
	}
	if behind, ok := overlapping(s.clockBehind, interval{0, at}); ok && behind.until <= at {
		since = max(since, behind.until)
	}
	for _, kind := range []sentinel.EventKind{sentinel.Monitor, sentinel.ResetMaster, sentinel.SwitchMaster} {
		if e := g.latest(kind, s.Name, at); e != nil {
			since = max(since, e.At)
		}
	}
	return since
}

// cannotJudge says why a sentinel could not mark the master down in a window in which that was due.
// Of several reasons it gives the one that lasted longest.
func (r *run) cannotJudge(g *group, s *node, master string, due interval) (reason, bool) {
	var all []reason
	if tilt, ok := s.tiltIn(due); ok {
		all = append(all, tilt.reason("in TILT, since "+tilt.why.text))
	}
	if d, ok := overlapping(s.downtimes, due); ok && (!d.stalled() || len(all) == 0) {
		all = append(all, r.downtimeReason(s, d))
	}
	if why, ok := r.clockBehind(s, due); ok {
		all = append(all, why)
	}
	if why, forgot := r.forgot(g, s.Name, due.until); forgot && !g.monitors(s, due.until) {
		why.text = "not monitoring it since " + moment(why.from)
		all = append(all, why)
	} else if named := g.namedBy(s, due.until); named != master && s.running(due.until) {
		all = append(all, reason{interval: interval{g.watchingSince(s, due.until), never}, cause: Overtaken, text: "watching " + named + " instead"})
	}
	if why, ok := mainOf(all, due); ok {
		return why, true
	}
	return r.jam(g, s, due.until)
}

// jam reports a link to the master that had been jammed for a down-after by then, and still is at the end.
func (r *run) jam(g *group, s *node, by time.Duration) (reason, bool) {
	view := s.finalView(g.name)
	if view == nil || !view.Master.Jammed {
		return reason{}, false
	}
	since := r.history.Duration - millis(s.final.Wall-view.Master.LastReply)
	return reason{cause: JammedLink, text: "sending no PING, on a link that is full of unanswered commands", fix: jamFix}, since+millis(view.DownAfter) <= by
}

func (g *group) downAfter(s *node) time.Duration {
	if view := s.finalView(g.name); view != nil {
		return millis(view.DownAfter)
	}
	return millis(g.options[s.Name].DownAfter)
}
