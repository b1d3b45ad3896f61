package diagnose

import (
	"slices"
	"sort"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// group is what the sentinels logged about one monitored master, sorted into what belongs together.
type group struct {
	name     string
	outcome  record.GroupResult
	data     []*node
	watchers []*node
	options  map[string]sentinel.GroupOptions // by sentinel, at the start
	events   map[sentinel.EventKind][]*record.Event
	byNode   map[nodeEvent][]*record.Event

	terms []term
	// takeovers are the restarts of one data node at another's address. The first few have been applied to terms.
	takeovers  []takeover
	applied    int
	suspicions []*suspicion
	rounds     []*round
	// decisive is the suspicion of the last master that came nearest to a failover, or outlasted the run.
	decisive *suspicion

	suspected  map[string]*suspicion // open, by master
	attempting map[string]*attempt   // open, by sentinel
	byEpoch    map[int64]*round
}

type nodeEvent struct {
	node string
	kind sentinel.EventKind
}

// furthestTerms is how many terms a search passes through, which keeps the work linear.
const furthestTerms = 8

// term is the time from a promotion, or from time 0, to the next.
type term struct {
	interval
	master string
	by     *attempt // nil for the first, and where an operator named the master
}

// takeover makes a node, to the sentinels, the one whose address it took.
type takeover struct {
	at       time.Duration
	from, to string
}

func (g *group) applyTakeovers(until time.Duration) {
	for ; g.applied < len(g.takeovers) && g.takeovers[g.applied].at <= until; g.applied++ {
		if t := g.takeovers[g.applied]; g.terms[len(g.terms)-1].master == t.from {
			g.beginTerm(t.at, t.to, nil)
		}
	}
}

// suspicion is an interval in which some sentinel marked a master down.
type suspicion struct {
	interval
	master  string
	sdowns  []*record.Event // each sentinel's first
	odown   *record.Event   // the first
	markers map[string]*record.Event
	rounds  []*round
}

// round is the election of one epoch.
type round struct {
	epoch    int64
	attempts []*attempt
	votes    []*record.Event
}

// attempt is one sentinel's try at a failover. Events that it did not reach are nil.
type attempt struct {
	interval
	node  string
	round *round

	try, elected, selected, ordered, promoted, timedOut *record.Event
	// end is the abort, the +failover-end, or the switch or reset that cut the attempt short.
	end     *record.Event
	reconfs []*record.Event
	// voters are those who voted for it. A candidate asks in its current epoch, which may have passed the round's.
	voters []string
}

func (a *attempt) endedBy(kind sentinel.EventKind) bool { return a.end != nil && a.end.Kind == kind }

func (a *attempt) byCommand() bool { return grounds(a.try).Forced || grounds(a.try).Coordinated }

// latest gives a sentinel's last event of one kind up to a time, or nil.
func (g *group) latest(kind sentinel.EventKind, name string, at time.Duration) *record.Event {
	events := g.byNode[nodeEvent{name, kind}]
	if i := sort.Search(len(events), func(i int) bool { return events[i].At > at }); i > 0 {
		return events[i-1]
	}
	return nil
}

// termAt gives the index of the term at that moment.
func (g *group) termAt(at time.Duration) int {
	return max(0, sort.Search(len(g.terms), func(i int) bool { return g.terms[i].from > at })-1)
}

// between gives the group's events of one kind in a window.
func (g *group) between(kind sentinel.EventKind, window interval) []*record.Event {
	events := g.events[kind]
	from := sort.Search(len(events), func(i int) bool { return events[i].At >= window.from })
	until := sort.Search(len(events), func(i int) bool { return events[i].At > window.until })
	return events[from:max(from, until)]
}

func (r *run) newGroup(index int, plan scenarios.GroupPlan) *group {
	g := &group{
		name: plan.Name, options: map[string]sentinel.GroupOptions{}, events: map[sentinel.EventKind][]*record.Event{},
		byNode: map[nodeEvent][]*record.Event{}, suspected: map[string]*suspicion{}, attempting: map[string]*attempt{}, byEpoch: map[int64]*round{},
	}
	if index < len(r.history.Groups) {
		g.outcome = r.history.Groups[index]
	}
	for _, i := range append([]int{plan.Master}, plan.Replicas...) {
		g.data = append(g.data, r.nodes[r.plan.Nodes[i].Name])
	}
	g.terms = []term{{interval: interval{0, never}, master: g.data[0].Name}}
	return g
}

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
	for _, fired := range r.history.Steps {
		if former := r.node(r.step(fired).Boot.Address); former.Data != nil && len(fired.Nodes) == 1 {
			g := r.groups[former.Group]
			g.takeovers = append(g.takeovers, takeover{fired.At, former.Name, fired.Nodes[0]})
		}
	}
	for _, events := range [][]record.Event{r.initialEvents(), r.history.Events} {
		for i := range events {
			switch e := &events[i]; {
			case e.Raw == nil:
			case e.Kind == sentinel.Tilt || e.Kind == sentinel.TiltOver:
				r.node(e.Node).readTilt(e)
			case byName[e.Group] != nil:
				r.readEvent(byName[e.Group], e)
			}
		}
	}
	for _, g := range r.groups {
		g.applyTakeovers(never)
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
				Node: s.Name, Kind: kind, Group: group, Subject: r.nameAt(subject.Addr),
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
	g.applyTakeovers(e.At)
	g.events[e.Kind] = append(g.events[e.Kind], e)
	g.byNode[nodeEvent{e.Node, e.Kind}] = append(g.byNode[nodeEvent{e.Node, e.Kind}], e)
	switch e.Kind {
	case sentinel.SDown, sentinel.SDownOver:
		// A peer that has moved makes itself known again, so its old address says nothing about it.
		if subject := e.Raw.Subject; subject.Role != sentinel.Peer || r.node(e.Subject).movedFrom(subject.Addr, e.At) == nil {
			key := [2]string{e.Node, r.nameAt(subject.Addr)}
			r.sdowns[key] = append(r.sdowns[key], e)
		}
		if e.Raw.Subject.Role == sentinel.Master {
			r.readSDown(g, e)
		}
	case sentinel.ODown:
		if s := g.suspected[e.Subject]; s != nil && s.odown == nil {
			s.odown = e
		}
	case sentinel.VoteForLeader:
		round := g.round(e.Raw.Epoch)
		if a := g.attempting[e.Subject]; a != nil && e.At <= a.until && e.Raw.Epoch >= a.round.epoch {
			round, a.voters = a.round, appendNew(a.voters, e.Node)
		}
		round.votes = append(round.votes, e)
	case sentinel.TryFailover:
		r.beginAttempt(g, e)
	case sentinel.Monitor:
		// A sentinel that starts logs this too, for a master that may be stale.
		if started := r.node(e.Node).last(e.At, record.Started); started == nil || started.At < e.At {
			g.beginTerm(e.At, e.Subject, nil)
		}
	case sentinel.SwitchMaster, sentinel.ResetMaster, sentinel.Unmonitor:
		for _, s := range g.suspected {
			g.release(s, e.Node, e.At)
		}
		g.endAttempt(e)
	default:
		g.advanceAttempt(e)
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
	a := &attempt{interval: interval{e.At, r.history.Duration}, node: e.Node, round: round, try: e}
	if stop := r.node(e.Node).first(a.interval, record.Stopped); stop != nil {
		a.until = stop.At
	}
	round.attempts, g.attempting[e.Node] = append(round.attempts, a), a
}

func (g *group) advanceAttempt(e *record.Event) {
	a := g.attempting[e.Node]
	if a == nil {
		if e.Kind == sentinel.PromotedReplica { // of an attempt begun before time 0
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
		a.promoted = e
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

func (g *group) beginTerm(at time.Duration, master string, by *attempt) {
	last := &g.terms[len(g.terms)-1]
	if by != nil || last.master != master {
		last.until = at
		g.terms = append(g.terms, term{interval{at, never}, master, by})
	}
}
