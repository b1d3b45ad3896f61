package diagnose

import (
	"cmp"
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
	takeovers      []takeover
	applied        int
	suspicions     []*suspicion
	failedSwitches []*record.Event // logged, but without effect
	rounds         []*round
	// decisive is the suspicion of the last master that came nearest to a failover, or outlasted the run.
	decisive *suspicion

	suspected  map[string]*suspicion // open, by master
	attempting map[string]*attempt   // open, by sentinel
	attempts   map[string][]*attempt // by sentinel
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
	// reverted: the sentinels restarted from config files that name this master.
	reverted bool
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
	// votes are those cast for it. A candidate asks in its current epoch, which may have passed the round's.
	votes []*record.Event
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
		attempts: map[string][]*attempt{},
	}
	if index < len(r.history.Groups) {
		g.outcome = r.history.Groups[index]
	}
	for _, i := range append([]int{plan.Master}, plan.Replicas...) {
		g.data = append(g.data, r.nodes[r.plan.Nodes[i].Name])
	}
	g.terms = []term{{interval: interval{0, never}, master: g.data[0].Name}}
	named := map[string]bool{}
	for _, s := range r.sentinels {
		named[g.firstNamedBy(s)] = true
	}
	if len(named) == 1 {
		g.terms[0].master = g.firstNamedBy(r.sentinels[0])
	}
	return g
}

func (g *group) beginTerm(at time.Duration, master string, by *attempt) {
	last := &g.terms[len(g.terms)-1]
	if by != nil || last.master != master {
		last.until = at
		g.terms = append(g.terms, term{interval{at, never}, master, by, false})
	}
}

// firstNamedBy gives the master in a sentinel's original config file.
func (g *group) firstNamedBy(s *node) string {
	watch := s.Watch(g.data[0].Group)
	switch {
	case watch == nil || watch.Monitor.Host == "":
		return g.data[0].Name
	case slices.ContainsFunc(g.data, func(n *node) bool { return n.Name == watch.Monitor.Host }):
		return watch.Monitor.Host
	}
	return sentinel.Addr{Host: watch.Monitor.Host, Port: cmp.Or(watch.Monitor.Port, sentinel.DefaultDataPort)}.String()
}

// namedBy gives the master that a sentinel watched at that moment.
func (g *group) namedBy(s *node, at time.Duration) string {
	named, since := g.firstNamedBy(s), time.Duration(-1)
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

// since gives a sentinel's last event of one kind up to a time, unless one of the others has followed.
func (g *group) since(name string, at time.Duration, kind sentinel.EventKind, others ...sentinel.EventKind) *record.Event {
	e := g.latest(kind, name, at)
	for _, other := range others {
		if later := g.latest(other, name, at); e != nil && later != nil && later.At >= e.At {
			return nil
		}
	}
	return e
}

// odownOf gives the +odown by which a sentinel had a quorum against its master at that moment, or nil.
func (g *group) odownOf(name string, at time.Duration) *record.Event {
	return g.since(name, at, sentinel.ODown, sentinel.ODownOver, sentinel.SwitchMaster, sentinel.ResetMaster, sentinel.Monitor, sentinel.Unmonitor)
}

func (g *group) monitors(s *node, at time.Duration) bool {
	return g.since(s.Name, at, sentinel.Unmonitor, sentinel.Monitor) == nil
}

// suspectedIn reports whether the last suspicion that began by the end of a window touches it.
func (g *group) suspectedIn(window interval) bool {
	i := sort.Search(len(g.suspicions), func(i int) bool { return g.suspicions[i].from > window.until })
	return i > 0 && g.suspicions[i-1].until >= window.from
}
