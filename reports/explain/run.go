package explain

import (
	"math"
	"sort"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// never is the end of a stretch of time that outlasts the run.
const never = time.Duration(math.MaxInt64)

// run is a result, indexed so that what held at any moment can be looked up.
type run struct {
	plan      *scenarios.Plan
	result    *record.Result
	nodes     map[string]*node
	sentinels []*node
	groups    []*group
	cuts      []cut
	// verdicts holds each +sdown and -sdown, by who judged whom.
	verdicts map[[2]string][]*record.Event
	findings []Finding
}

// stretch is a stretch of time.
type stretch struct{ from, until time.Duration }

func (s stretch) span() stretch { return s }

// overlapping finds the last of some stretches, in order of their start, that touches the window.
func overlapping[T interface{ span() stretch }](all []T, window stretch) (found T, ok bool) {
	i := sort.Search(len(all), func(i int) bool { return all[i].span().from > window.until })
	if i == 0 || all[i-1].span().until < window.from {
		return found, false
	}
	return all[i-1], true
}

func instant(at time.Duration) stretch { return stretch{at, at} }

// lapse is a stretch in which a process answered nothing.
type lapse struct {
	stretch
	how string // the Text of a Stopped entry, or one of the words below
}

const (
	lapsePaused  = "paused"
	lapseBusy    = "busy"
	lapseBlocked = "blocked"
	lapseAbsent  = "absent"
)

// stalled reports whether the process lived through the lapse.
func (l lapse) stalled() bool {
	return l.how == lapsePaused || l.how == lapseBusy || l.how == lapseBlocked
}

// node is what one process recorded.
type node struct {
	*scenarios.Node
	journal        []record.Entry
	notes          map[record.EntryKind][]int // indexes in the journal
	lapses         []lapse
	tilts          []tilt
	jumps          []jump
	initial, final record.NodeState
}

// jump is a step of a node's wall clock.
type jump struct {
	stretch
	by time.Duration
}

// last gives the node's latest note of these kinds up to a time, or nil.
func (n *node) last(at time.Duration, kinds ...record.EntryKind) *record.Entry {
	latest := -1
	for _, kind := range kinds {
		notes := n.notes[kind]
		if i := sort.Search(len(notes), func(i int) bool { return n.journal[notes[i]].At > at }); i > 0 {
			latest = max(latest, notes[i-1])
		}
	}
	if latest < 0 {
		return nil
	}
	return &n.journal[latest]
}

// first gives the node's earliest note of these kinds in a window, or nil.
func (n *node) first(window stretch, kinds ...record.EntryKind) *record.Entry {
	earliest := len(n.journal)
	for _, kind := range kinds {
		notes := n.notes[kind]
		if i := sort.Search(len(notes), func(i int) bool { return n.journal[notes[i]].At >= window.from }); i < len(notes) {
			earliest = min(earliest, notes[i])
		}
	}
	if earliest == len(n.journal) || n.journal[earliest].At > window.until {
		return nil
	}
	return &n.journal[earliest]
}

// all yields the node's notes of one kind.
func (n *node) all(kind record.EntryKind) func(func(*record.Entry) bool) {
	return func(yield func(*record.Entry) bool) {
		for _, i := range n.notes[kind] {
			if !yield(&n.journal[i]) {
				return
			}
		}
	}
}

// running reports whether the node had a process at that moment, be it stalled.
func (n *node) running(at time.Duration) bool {
	if change := n.last(at, record.Started, record.Stopped); change != nil {
		return change.Kind == record.Started
	}
	return !n.Absent
}

// node gives the node of that name. For an address that no node had, it is one that recorded nothing.
func (r *run) node(name string) *node {
	if n, ok := r.nodes[name]; ok {
		return n
	}
	return &node{Node: &scenarios.Node{Name: name}}
}

func newRun(plan *scenarios.Plan, result *record.Result) *run {
	r := &run{plan: plan, result: result, nodes: map[string]*node{}, verdicts: map[[2]string][]*record.Event{}}
	for i := range plan.Nodes {
		n := &node{Node: &plan.Nodes[i], journal: result.Journal, notes: map[record.EntryKind][]int{}}
		r.nodes[n.Name] = n
		if n.Sentinel != nil {
			r.sentinels = append(r.sentinels, n)
		}
		if n.Absent {
			n.lapses = []lapse{{stretch{0, never}, lapseAbsent}}
		}
	}
	for _, state := range result.Initial {
		r.node(state.Name).initial = state
	}
	for _, state := range result.Final {
		r.node(state.Name).final = state
	}
	r.readJournal()
	r.readSteps()
	r.readEvents()
	return r
}

func (r *run) readJournal() {
	for i := range r.result.Journal {
		entry := &r.result.Journal[i]
		n, ok := r.nodes[entry.Node]
		if !ok || entry.Kind == record.SentinelEvent {
			continue
		}
		n.notes[entry.Kind] = append(n.notes[entry.Kind], i)
		switch entry.Kind {
		case record.Stopped:
			n.beginLapse(lapse{stretch{entry.At, never}, entry.Text})
		case record.Paused:
			n.beginLapse(lapse{stretch{entry.At, never}, lapsePaused})
		case record.Blocked:
			n.beginLapse(lapse{stretch{entry.At, entry.At + millis(sentinel.Millis(entry.Count))}, lapseBlocked})
		case record.Started, record.Resumed:
			n.endLapse(entry.At)
		case record.WritesRefused:
			if entry.Text == "BUSY" {
				n.beginLapse(lapse{stretch{entry.At, never}, lapseBusy})
			}
		case record.WritesAccepted:
			if count := len(n.lapses); count > 0 && n.lapses[count-1].how == lapseBusy {
				n.endLapse(entry.At)
			}
		}
	}
}

func (n *node) beginLapse(l lapse) {
	n.endLapse(l.from)
	n.lapses = append(n.lapses, l)
}

func (n *node) endLapse(at time.Duration) {
	if count := len(n.lapses); count > 0 {
		n.lapses[count-1].until = min(n.lapses[count-1].until, at)
	}
}

// cut is a partition or a cut, from its step to the next heal.
type cut struct {
	stretch
	sides map[string]int
}

func (r *run) readSteps() {
	healed := 0               // cuts before this index have ended
	open := map[string]bool{} // a cut made again changes nothing
	for _, step := range r.result.Steps {
		switch scenarios.Action(step.Action) {
		case scenarios.Partition, scenarios.Cut, scenarios.CutOneWay:
			if key := sidesText(step.Sides); !open[key] {
				open[key] = true
				r.cuts = append(r.cuts, newCut(step))
			}
		case scenarios.Heal:
			for ; healed < len(r.cuts); healed++ {
				r.cuts[healed].until = step.At
			}
			clear(open)
		case scenarios.ClockJump:
			for _, name := range step.Nodes {
				n := r.node(name)
				n.jumps = append(n.jumps, jump{instant(step.At), r.step(step).By})
			}
		}
	}
}

// step gives the step that fired, or an empty one if it was applied from code.
func (r *run) step(fired record.FiredStep) scenarios.Step {
	if fired.Index < 0 {
		return scenarios.Step{}
	}
	return r.plan.Scenario.Steps[fired.Index]
}

func newCut(step record.FiredStep) cut {
	c := cut{stretch{step.At, never}, map[string]int{}}
	for i, side := range step.Sides {
		for _, name := range side {
			c.sides[name] = i + 1
		}
	}
	return c
}

// cutBetween finds the latest stretch in the window in which two nodes could not talk. A cut in one
// direction counts, since TCP needs both.
func (r *run) cutBetween(a, b string, window stretch) (found stretch, ok bool) {
	i := sort.Search(len(r.cuts), func(i int) bool { return r.cuts[i].from > window.until })
	for i--; i >= 0 && r.cuts[i].until >= window.from && (!ok || r.cuts[i].until == found.until); i-- {
		if sides := r.cuts[i].sides; sides[a] != 0 && sides[b] != 0 && sides[a] != sides[b] {
			found, ok = r.cuts[i].stretch, true
		}
	}
	return found, ok
}

func (r *run) add(f Finding) {
	f.Times = 1
	f.Until = min(max(f.Until, f.At), r.result.Duration)
	r.findings = append(r.findings, f)
}

func millis(m sentinel.Millis) time.Duration { return time.Duration(m) * time.Millisecond }

// grounds gives the numbers behind an event; all are 0 if it has none.
func grounds(e *record.Event) sentinel.Grounds {
	if e == nil || e.Raw.Why == nil {
		return sentinel.Grounds{}
	}
	return *e.Raw.Why
}

// retryAt is the true time before which the event's sentinel starts no attempt, or 0.
func retryAt(e *record.Event) time.Duration {
	if wall := grounds(e).RetryAt; wall != 0 {
		return e.At + millis(wall-e.Raw.At)
	}
	return 0
}
