package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func (r *run) readEvents() {
	byName := map[string]*group{}
	for i, plan := range r.plan.Groups {
		r.groups = append(r.groups, r.newGroup(i, plan))
		byName[plan.Name] = r.groups[i]
	}
	for _, s := range r.sentinels {
		for _, watch := range s.Sentinel.Watches {
			g := r.groups[watch.Group]
			g.watchers, g.options[s.Name] = append(g.watchers, s), watch.GroupOptions
		}
	}
	for _, entry := range r.history.Journal {
		if former := r.node(entry.Peer); entry.Kind == record.TookAddress && former.Data != nil {
			g := r.groups[former.Group]
			g.takeovers = append(g.takeovers, takeover{entry.At, former.Name, entry.Node})
		}
	}
	for _, events := range [][]record.Event{r.initialEvents(), r.history.Events} {
		for i := range events {
			switch e := &events[i]; {
			case e.Kind == sentinel.Tilt || e.Kind == sentinel.TiltOver:
				r.readTilt(r.node(e.Node), e)
			case byName[e.Group] != nil:
				r.readEvent(byName[e.Group], e)
			}
		}
	}
	for _, g := range r.groups {
		g.applyTakeovers(never)
		g.countVotes()
		for _, s := range g.suspected {
			r.dropStoppedMarkers(g, s, r.history.Duration)
		}
		last := g.terms[len(g.terms)-1]
		for _, s := range g.suspicions {
			if s.master == last.master && s.until >= last.from && (g.decisive == nil || s.until == never || s.progress() >= g.decisive.progress()) {
				g.decisive = s
			}
		}
	}
}

// initialEvents turns what the sentinels already held at time 0 into events of that time. Their
// grounds have no limit, which tells them from those that were logged.
func (r *run) initialEvents() []record.Event {
	var events []record.Event
	for _, s := range r.sentinels {
		view := s.initial.Sentinel
		if view == nil {
			continue
		}
		add := func(kind sentinel.EventKind, group string, subject sentinel.InstanceView) {
			why := &sentinel.Reason{Cause: sentinel.Silent, Status: subject.LastStatus}
			events = append(events, record.Event{
				Node: s.Name, Kind: kind, Group: r.plan.GroupAt(r.plan.Members[s.Name][0], group), Subject: r.nameAt(subject.Addr),
				Raw: &sentinel.Event{Kind: kind, Subject: subject.Instance, Why: why},
			})
		}
		if view.Tilt {
			add(sentinel.Tilt, "", sentinel.InstanceView{})
		}
		for _, g := range view.Groups {
			for _, subject := range slices.Concat([]sentinel.InstanceView{g.Master}, g.Replicas, g.Peers) {
				if subject.SDown {
					add(sentinel.SDown, g.Name, subject)
				}
			}
			if g.ODown {
				add(sentinel.ODown, g.Name, g.Master)
			}
		}
	}
	return events
}

func (r *run) readEvent(g *group, e *record.Event) {
	if g.applyTakeovers(e.At); r.sparse {
		e = r.assumeGrounds(g, e)
	}
	if e.Kind == sentinel.SwitchMaster {
		if why, failed := r.unresolved(e.Node, e.Subject, instant(e.At)); failed && why.until > e.At {
			g.failedSwitches = append(g.failedSwitches, e)
			return
		}
	}
	g.events[e.Kind] = append(g.events[e.Kind], e)
	g.byNode[nodeEvent{e.Node, e.Kind}] = append(g.byNode[nodeEvent{e.Node, e.Kind}], e)
	switch e.Kind {
	case sentinel.SDown, sentinel.SDownOver:
		// A peer that has moved makes itself known again, so its old address says nothing about it.
		if subject := e.Raw.Subject; subject.Role != sentinel.Peer || r.node(e.Subject).movedFrom(subject.Addr, e.At) == nil {
			key := [2]string{e.Node, r.subjectOf(e)}
			r.sdowns[key] = append(r.sdowns[key], e)
		}
		if e.Raw.Subject.Role == sentinel.Master {
			r.readSDown(g, e)
		}
	case sentinel.ODown:
		if s := g.suspected[e.Subject]; s != nil && s.odown == nil {
			s.odown = e
		}
	case sentinel.TryFailover:
		r.beginAttempt(g, e)
	case sentinel.Monitor:
		// A sentinel that starts logs this too, for a master that may be stale.
		if started := r.node(e.Node).last(e.At, record.Started); r.fromLogs() && started == nil && g.latest(sentinel.Unmonitor, e.Node, e.At) == nil {
			break // its start is not in the log
		} else if started == nil || e.At-started.At > r.startTime() {
			g.beginTerm(e.At, e.Subject, nil)
		} else if now := g.terms[len(g.terms)-1]; e.At > now.from+grace && e.Subject != now.master &&
			!slices.ContainsFunc(g.watchers, func(s *node) bool { return g.namedBy(s, e.At) == now.master }) {
			g.beginTerm(e.At, e.Subject, nil)
			g.terms[len(g.terms)-1].reverted = true
		}
	case sentinel.SwitchMaster, sentinel.ResetMaster, sentinel.Unmonitor:
		for _, s := range g.suspected {
			g.release(s, e.Node, e.At)
		}
		g.endAttempt(e)
	default:
		g.advanceAttempt(e, e.Kind == sentinel.PromotedReplica && r.implied(e))
	}
}

func (r *run) readSDown(g *group, e *record.Event) {
	if s := g.suspected[e.Subject]; s != nil {
		r.dropStoppedMarkers(g, s, e.At)
	}
	s := g.suspected[e.Subject]
	if e.Kind == sentinel.SDownOver {
		if s != nil {
			g.release(s, e.Node, e.At)
		}
		return
	}
	if s == nil {
		s = &suspicion{interval: interval{e.At, never}, master: e.Subject, markers: map[string]*record.Event{}}
		g.suspicions, g.suspected[e.Subject] = append(g.suspicions, s), s
	}
	s.markers[e.Node] = e
	if s.sdownBy(e.Node) == nil {
		s.sdowns = append(s.sdowns, e)
	}
}

func (s *suspicion) sdownBy(name string) *record.Event {
	if i := slices.IndexFunc(s.sdowns, func(e *record.Event) bool { return e.Node == name }); i >= 0 {
		return s.sdowns[i]
	}
	return nil
}

// dropStoppedMarkers is needed since a sentinel that stops logs no -sdown.
func (r *run) dropStoppedMarkers(g *group, s *suspicion, now time.Duration) {
	var latest time.Duration
	for _, e := range s.sdowns {
		if held := s.markers[e.Node]; held != nil {
			if stop := r.node(e.Node).first(interval{held.At, now}, record.Stopped); stop != nil {
				latest = max(latest, stop.At)
				g.release(s, e.Node, latest)
			}
		}
	}
}

func (g *group) release(s *suspicion, marker string, at time.Duration) {
	delete(s.markers, marker)
	if len(s.markers) == 0 {
		s.until = at
		delete(g.suspected, s.master)
	}
}

func (g *group) round(epoch int64) *round {
	if g.byEpoch[epoch] == nil {
		g.byEpoch[epoch] = &round{epoch: epoch}
	}
	return g.byEpoch[epoch]
}

func (r *run) beginAttempt(g *group, e *record.Event) {
	round := g.round(e.Raw.Epoch)
	if len(round.attempts) == 0 {
		g.rounds = append(g.rounds, round)
		if s := g.suspected[e.Subject]; s != nil {
			s.rounds = append(s.rounds, round)
		}
	}
	g.endAttempt(e)
	a := &attempt{interval: interval{e.At, r.history.Duration}, node: e.Node, round: round, try: e}
	if stop := r.node(e.Node).first(a.interval, record.Stopped); stop != nil {
		a.until = stop.At
	}
	round.attempts, g.attempting[e.Node] = append(round.attempts, a), a
	g.attempts[e.Node] = append(g.attempts[e.Node], a)
}

// countVotes gives each vote to the attempt that asked for it. Real logs may have a vote just before its attempt.
func (g *group) countVotes() {
	for _, vote := range g.events[sentinel.VoteForLeader] {
		round := g.round(vote.Raw.Epoch)
		if a, ok := overlapping(g.attempts[vote.Subject], interval{vote.At, vote.At + time.Millisecond}); ok && vote.Raw.Epoch >= a.round.epoch {
			round, a.votes = a.round, append(a.votes, vote)
		}
		round.votes = append(round.votes, vote)
	}
}

func (g *group) advanceAttempt(e *record.Event, heard bool) {
	a := g.attempting[e.Node]
	if a == nil || heard {
		if e.Kind == sentinel.PromotedReplica { // of an attempt begun before time 0, or in no log
			g.beginTerm(e.At, e.Subject, nil)
		}
		return
	}
	switch e.Kind {
	case sentinel.ElectedLeader:
		a.elected = e
	case sentinel.SelectedReplica:
		a.selected = e
	case sentinel.StateWaitPromotion:
		a.ordered = e
	case sentinel.PromotedReplica:
		a.promoted, a.selected = e, cmp.Or(a.selected, e) // a real log may have a gap
		g.beginTerm(e.At, e.Subject, a)
	case sentinel.ReconfSent, sentinel.ReconfDone, sentinel.ReconfTimeout:
		a.reconfs = append(a.reconfs, e)
	case sentinel.FailoverEndForTimeout:
		a.timedOut = e
	case sentinel.FailoverEnd, sentinel.AbortNotElected, sentinel.AbortNoGoodReplica,
		sentinel.AbortReplicaTimeout, sentinel.AbortMasterTimeout:
		g.endAttempt(e)
	}
}

func (g *group) endAttempt(e *record.Event) {
	if a := g.attempting[e.Node]; a != nil && e.At <= a.until {
		a.end, a.until = e, e.At
	}
	delete(g.attempting, e.Node)
}
