package postmortem

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// window is when something may have happened.
type window struct{ first, last time.Duration }

func exactly(at time.Duration) window { return window{at, at} }

func (w window) meets(other window) bool {
	return w.first-tick <= other.last && other.first-tick <= w.last
}

// narrowed gives the times that are in both. If there are none, the earlier end wins.
func (w window) narrowed(other window) window {
	last := min(w.last, other.last)
	return window{min(max(w.first, other.first), last), last}
}

// gap is a time in which a sentinel got no answer from a node.
type gap struct {
	observer, subject string
	from, to          window // to.last is Never if no log shows an end
	marked            line
	reset             time.Duration // when the observer began to watch the node anew, if it has not marked it since
	wasReset          bool
	assumed           bool // the observer's log does not show it, but it stood for election
}

// sight is who lost sight of whom and when, for one value of down-after-milliseconds.
type sight struct {
	*evidence
	downAfter time.Duration
	own       map[string]int64
	gaps      []*gap // by the latest start
}

func (e *evidence) sight(downAfter int64, own map[string]int64) *sight {
	s := &sight{evidence: e, downAfter: time.Duration(downAfter) * time.Millisecond, own: own}
	for _, observer := range e.observers {
		s.gaps = append(s.gaps, s.gapsOf(observer)...)
	}
	for _, l := range e.all.within(e.start, e.end).of(sentinel.TryFailover, sentinel.VoteForLeader) {
		s.addCandidate(l)
	}
	slices.SortStableFunc(s.gaps, func(a, b *gap) int { return cmp.Compare(a.from.last, b.from.last) })
	return s
}

func (s *sight) waitOf(observer string) time.Duration {
	return cmp.Or(time.Duration(s.own[observer])*time.Millisecond, s.downAfter)
}

// gapsOf follows one sentinel's log. A switch or a restart clears its marks with no -sdown, so a gap
// goes on across one if the node is marked again as soon as it can be.
func (s *sight) gapsOf(observer string) (gaps []*gap) {
	own, wait := s.logOf[observer].within(0, s.end), s.waitOf(observer)
	open := map[string]*gap{}
	for i, l := range own {
		switch g := open[l.Peer]; {
		case l.kind == sentinel.SwitchMaster || l.kind == started || l.kind == sentinel.ResetMaster:
			for _, g := range gaps {
				if open[g.subject] == g && (l.kind != sentinel.SwitchMaster || slices.Contains(s.data, g.subject)) && (g.reset == 0 || l.At < g.to.last) {
					g.to, g.reset, g.wasReset = window{s.lastLook(own[:i], l), l.At + wait}, l.At, true
				}
			}
		case !slices.Contains(s.data, l.Peer) && !slices.Contains(s.sentinels, l.Peer):
		case l.kind == sentinel.SDown && g != nil && (g.reset == 0 || s.lossBefore(own[:i], l).first <= g.reset):
			g.to, g.reset = window{l.At, record.Never}, 0
		case l.kind == sentinel.SDown:
			open[l.Peer] = &gap{observer: observer, subject: l.Peer, from: s.lossBefore(own[:i], l), to: window{l.At, record.Never}, marked: l}
			gaps = append(gaps, open[l.Peer])
		case l.kind == sentinel.SDownOver && g == nil && len(own[:i].within(l.At-tick, l.At).of(sentinel.TryFailover)) == 0:
			before := min(s.start, own[0].At) - wait - pingPeriod
			gaps = append(gaps, &gap{observer: observer, subject: l.Peer, from: exactly(before), to: window{l.At - redial, l.At}, marked: l})
		case l.kind == sentinel.SDownOver && g != nil:
			g.to, g.reset = window{max(g.to.first-pingPeriod, s.lastLook(own[:i], l)-redial), l.At}, 0
			delete(open, l.Peer)
		}
	}
	// A sentinel dials at most once a second, so with a wait that short it can mark a node that is well after a switch.
	gaps = slices.DeleteFunc(gaps, func(g *gap) bool {
		return wait < pingPeriod && g.to.last < g.marked.At+tick && len(own.within(g.marked.At-wait-tick, g.marked.At).of(sentinel.SwitchMaster)) > 0
	})
	for _, g := range gaps {
		// A log that ends before the node could be marked again does not show that it came back.
		if g.reset > 0 && (own.last().At < g.to.last && (s.end < g.to.last+tick || len(s.observers) == 1) || !s.judges(observer, g.to.last+tick, gaps)) {
			g.to.last = record.Never
		}
	}
	return gaps
}

// lastLook is the last time, up to a line, at which its sentinel is known to have judged the nodes.
func (s *sight) lastLook(past lines, l line) time.Duration {
	if l.kind == started && len(past) > 0 {
		return past.last().At
	}
	changes := past.of(sentinel.Tilt, sentinel.TiltOver)
	if last := changes.last(); last.Entry == nil || last.kind == sentinel.TiltOver && last.At < l.At-tick {
		return l.At
	}
	for i := len(changes) - 1; i >= 0; i-- {
		if changes[i].kind == sentinel.Tilt && (i == 0 || changes[i-1].kind == sentinel.TiltOver) {
			return changes[i].At - s.downAfter - pingPeriod // it may have been frozen before that
		}
	}
	return s.start
}

// lossBefore is when the node of a +sdown may have stopped answering.
func (s *sight) lossBefore(past lines, marked line) window {
	wait := s.waitOf(marked.Node)
	at, looked := marked.At, s.lastLook(past, marked)
	if at < s.start { // it was down before the incident, for however long
		at = s.start - wait - 2*pingPeriod
		looked = at
	}
	for i := len(past) - 1; i >= 0 && past[i].At > looked-wait-tick; i-- {
		if p := past[i]; p.kind == started || p.kind == sentinel.SwitchMaster && slices.Contains(s.data, marked.Peer) {
			looked = min(looked, s.lastLook(past[:i], p))
		}
	}
	return window{looked - wait - pingPeriod, at - wait}
}

// addCandidate adds a gap for an election that no +sdown in the logs explains: its candidate had lost the master.
func (s *sight) addCandidate(l line) {
	candidate := l.Node
	if l.kind == sentinel.VoteForLeader {
		candidate = l.Peer
	}
	master := s.masterAt(l.At)
	if l.kind == sentinel.VoteForLeader && len(s.logOf[candidate].within(0, l.At+tick).of(sentinel.TryFailover)) > 0 || !slices.Contains(s.sentinels, candidate) ||
		l.kind == sentinel.TryFailover && (s.isForced(l) || s.isCoordinated(l)) ||
		slices.ContainsFunc(s.gaps, func(g *gap) bool {
			return g.subject == master && g.marked.At <= l.At && g.to.last >= l.At-infoPeriod
		}) {
		return
	}
	lost := l.At - s.downAfter - tick/2
	if l.kind == sentinel.TryFailover && s.hadQuorum(l) {
		lost = s.logOf[l.Node].within(0, l.At).of(sentinel.ODown).last().At - s.downAfter - tick/2
	}
	s.gaps = append(s.gaps, &gap{observer: candidate, subject: master, from: window{lost - 2*pingPeriod, lost}, to: window{l.At, record.Never}, marked: l, assumed: true, wasReset: true})
}

// judges reports whether a sentinel would have logged a +sdown that was due at some time.
func (s *sight) judges(observer string, at time.Duration, gaps []*gap) bool {
	own := s.logOf[observer]
	next := own.within(at, record.Never)
	switch {
	case at > s.end || at < s.loggedFrom(observer):
		return false
	case own.within(0, at).of(sentinel.Tilt, sentinel.TiltOver, started).last().kind == sentinel.Tilt:
		return false
	case len(own.within(at-s.waitOf(observer), at).of(started)) > 0:
		return false
	case len(next) > 0 && (next[0].kind == started || next[0].kind == sentinel.Tilt && next[0].At < at+s.downAfter+pingPeriod):
		return false
	}
	return !slices.ContainsFunc(gaps, func(g *gap) bool { // it is silent, and another has lost it
		since := own.within(g.from.last+tick, max(at, g.marked.At+2*pingPeriod))
		return g.subject == observer && g.from.first <= at && at <= g.to.last && len(since.of(sentinel.SDown, sentinel.TryFailover)) == 0 &&
			len(since.within(0, at)) == 0 && (len(next) == 0 || next[0].At >= g.to.first-tick)
	})
}

// gapAt finds the gap that a sentinel had if a node was out of its reach from some time on.
func (s *sight) gapAt(observer, subject string, from time.Duration) *gap {
	for _, g := range s.gaps {
		if g.observer == observer && g.subject == subject && g.from.first <= from+tick && g.to.last >= from+s.waitOf(observer)-pingPeriod {
			return g
		}
	}
	return nil
}

// mayHaveLost reports whether a sentinel's log allows that a node was out of its reach for the time of another's gap.
func (s *sight) mayHaveLost(observer, subject string, like *gap) bool {
	from, wait := like.from.last, s.waitOf(observer)
	due := from + wait + pingPeriod
	if switched := s.logOf[observer].within(from, due).of(sentinel.SwitchMaster); slices.Contains(s.data, subject) && len(switched) > 0 {
		if due = switched.last().At + wait + tick; like.to.first < due && like.to.last != record.Never { // its wait began again
			return true
		}
	}
	return observer == subject || !slices.Contains(s.observers, observer) || s.gapAt(observer, subject, from) != nil || !s.judges(observer, due, s.gaps)
}
