package diagnose

import (
	"fmt"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// lastFault finds the latest interval of its term in which the master did not serve.
func (r *run) lastFault(g *group, master *node, term term) (fault trouble, found bool) {
	window := interval{term.from, r.history.Duration}
	consider := func(t trouble) {
		if !found || t.until > fault.until {
			fault, found = t, true
		}
	}
	if l, ok := overlapping(master.downtimes, window); ok {
		consider(downtimeReason(l))
	}
	if load := master.last(window.until, record.LoadingStarted); load != nil && load.At >= window.from {
		t := trouble{interval: master.lasted(load, record.LoadingEnded, record.Stopped), cause: StillLoading}
		if t.text = "loading its data " + t.interval.text(); t.until-t.from > time.Second {
			consider(t)
		}
	}
	if data := master.final.Data; data != nil && data.Role == sentinel.Replica {
		t := trouble{interval: interval{0, never}, cause: ClaimsReplica}
		if change := master.last(never, record.Started, record.BecameReplica); change != nil {
			t.from = change.At
		}
		t.text = fmt.Sprintf("a replica of %s %s", data.Master, t.interval.text())
		consider(t)
	}
	for _, s := range g.watchers {
		if view := s.finalView(g.name); view != nil && g.judges(s, master, window.until) {
			if t, ok := r.addressTrouble(view.Master.Addr, sentinel.Master, window.until); ok && t.cause == Moved {
				consider(t)
			}
		}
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

// undetected says why no sentinel marked down a master that had failed.
func (r *run) undetected(g *group, master *node, fault trouble) reason {
	end := min(fault.until, r.history.Duration)
	s := reason{nodes: []string{master.Name}, Numbers: Numbers{Waited: end - fault.from}}
	var blind tally
	var judge *node
	var judged time.Duration // when the judge would have marked the master down
	for _, w := range g.watchers {
		if _, cut := r.cutBetween(w.Name, master.Name, instant(fault.from)); fault.cut && !cut {
			continue
		}
		limit, from := g.downAfter(w), max(min(end, fault.from+fault.lag), g.watchingSince(w, end))
		if t, ok := r.cannotJudge(g, w, master, interval{min(end, from+limit+grace), end}); ok {
			if blind.add(w.Name, t.text); t.cause == Tilted || t.cause == JammedLink {
				s.cause, s.fix = t.cause, t.fix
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
		s.cause, s.fix = RunEnded, fix{downAfter, "The sentinels wait this long before they mark a master down."}
		s.text = fmt.Sprintf("%s is not yet marked down, since the run ended within the %s that the sentinels wait", subject, moment(s.Limit))
		if began := end - s.Waited; began > fault.from+fault.lag {
			s.text += fmt.Sprintf(". %s could count only from %s", judge.Name, moment(began))
		}
	default:
		s.cause, s.fix = BackInTime, fix{downAfter, "A master that answers again within this time is never marked down, even if it has lost its data."}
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

// cannotJudge says why a sentinel could not mark the master down in a window in which that was due.
func (r *run) cannotJudge(g *group, s, master *node, due interval) (trouble, bool) {
	downtime, wasDown := overlapping(s.downtimes, due)
	tilt, tilted := s.tiltIn(due)
	jump, jumped := overlapping(s.jumps, interval{0, due.until})
	switch named := g.namedBy(s, due.until); {
	case tilted && (!wasDown || downtime.stalled()):
		return trouble{cause: Tilted, text: "in TILT, since " + tilt.reason, fix: tilt.fix}, true
	case wasDown:
		return downtimeReason(downtime), true
	case jumped && jump.from-jump.by > due.from-g.downAfter(s):
		return trouble{cause: ClockJumped, text: "blinded by a clock step of " + moment(jump.by)}, jump.by < 0
	case s.final.Sentinel != nil && s.finalView(g.name) == nil:
		return trouble{cause: Forgot, text: "no longer monitoring it"}, true
	case named != master.Name:
		return trouble{cause: Overtaken, text: "watching " + named + " instead"}, true
	}
	return r.jam(g, s, due.until)
}

var jamFix = fix{downAfter, "Lower, a slow connection is more often replaced before it fills. A sentinel's restart frees one that has."}

// jam reports a link to the master that had been jammed for a down-after by then, and still is at the end.
func (r *run) jam(g *group, s *node, by time.Duration) (trouble, bool) {
	view := s.finalView(g.name)
	if view == nil || !view.Master.Jammed {
		return trouble{}, false
	}
	since := r.history.Duration - millis(s.final.Wall-view.Master.LastReply)
	return trouble{cause: JammedLink, text: "sending no PING, on a link that is full of unanswered commands", fix: jamFix}, since+millis(view.DownAfter) <= by
}

func (g *group) downAfter(s *node) time.Duration {
	if view := s.finalView(g.name); view != nil {
		return millis(view.DownAfter)
	}
	return millis(g.options[s.Name].DownAfter)
}
