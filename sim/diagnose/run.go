package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"sort"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// never is the end of an interval of time that outlasts the run.
const never = time.Duration(math.MaxInt64)

// longestTick is the most that a sentinel sleeps between two ticks.
const longestTick = 100 * time.Millisecond

// grace is how long the news of a promotion normally takes: a leader sees it within about a second,
// and its hello then tells the rest.
const grace = 2 * time.Second

// run is a result, indexed so that what held at any moment can be looked up.
type run struct {
	plan      *scenarios.Plan
	history   *record.History
	nodes     map[string]*node
	sentinels []*node
	groups    []*group
	cuts      []cut
	// sdowns holds each +sdown and -sdown, by who judged whom.
	sdowns map[[2]string][]*record.Event
	// announcers holds the node that announces a host, if only one does.
	announcers map[string]string
	findings   []Finding
}

// interval is an interval of time.
type interval struct{ from, until time.Duration }

func (s interval) bounds() interval { return s }

// overlapping finds the last of some intervals, in order of their start, that touches the window.
func overlapping[T interface{ bounds() interval }](all []T, window interval) (found T, ok bool) {
	i := sort.Search(len(all), func(i int) bool { return all[i].bounds().from > window.until })
	if i == 0 || all[i-1].bounds().until < window.from {
		return found, false
	}
	return all[i-1], true
}

func instant(at time.Duration) interval { return interval{at, at} }

// node gives the node of that name. For an address that no node had, it is one that recorded nothing.
func (r *run) node(name string) *node {
	if n, ok := r.nodes[name]; ok {
		return n
	}
	return &node{Node: &scenarios.Node{Name: name}}
}

func newRun(history *record.History) *run {
	plan := history.Plan
	r := &run{
		plan: plan, history: history, nodes: map[string]*node{},
		announcers: map[string]string{}, sdowns: map[[2]string][]*record.Event{},
	}
	for i := range plan.Nodes {
		r.addNode(&plan.Nodes[i])
	}
	for _, state := range history.Initial {
		r.node(state.Name).initial = state
	}
	for _, state := range history.Final {
		n := r.node(state.Name)
		if n.final = state; state.Sentinel != nil {
			n.finalViews = map[string]*sentinel.GroupView{}
			for i, view := range state.Sentinel.Groups {
				n.finalViews[view.Name] = &state.Sentinel.Groups[i]
			}
		}
	}
	r.readSteps()
	for i := range history.Journal {
		if entry := &history.Journal[i]; entry.Kind != record.SentinelEvent && r.nodes[entry.Node] != nil {
			r.nodes[entry.Node].read(&note{entry, i})
		}
	}
	for _, n := range r.nodes {
		if count := len(n.downtimes); count > 0 && n.downtimes[count-1].until > history.Duration {
			n.downtimes[count-1].until = never
		}
	}
	r.readEvents()
	return r
}

func (r *run) addNode(planned *scenarios.Node) {
	n := &node{Node: planned, notes: map[record.EntryKind][]*note{}}
	r.nodes[n.Name] = n
	if n.Absent {
		n.downtimes = []downtime{{interval{0, never}, downAbsent}}
	}
	announced := ""
	switch {
	case n.Sentinel != nil:
		r.sentinels, announced = append(r.sentinels, n), n.Sentinel.AnnounceIP
	case n.Data != nil:
		announced = n.Data.AnnounceIP
	}
	if _, shared := r.announcers[announced]; shared {
		r.announcers[announced] = ""
	} else if announced != "" {
		r.announcers[announced] = n.Name
	}
}

// nameAt gives the node that has an address or announces it, or else the address.
func (r *run) nameAt(addr sentinel.Addr) string {
	if name, ok := r.history.Directory.Addrs[addr]; ok {
		return name
	}
	return cmp.Or(r.announcers[addr.Host], addr.String())
}

// cut is a partition or a cut, from its step to the next heal.
type cut struct {
	interval
	sides map[string]int
}

func (r *run) readSteps() {
	healed := 0               // cuts before this index have ended
	open := map[string]bool{} // a cut made again changes nothing
	for _, step := range r.history.Steps {
		switch action := step.Action; {
		case action.Is(scenarios.SplitsNetwork):
			if key := fmt.Sprint(step.Sides); !open[key] {
				open[key] = true
				r.cuts = append(r.cuts, newCut(step))
			}
		case action.Is(scenarios.HealsNetwork):
			for ; healed < len(r.cuts); healed++ {
				r.cuts[healed].until = step.At
			}
			clear(open)
		case action == scenarios.Busy:
			for _, name := range step.Nodes {
				n := r.node(name)
				n.scripts = append(n.scripts, interval{step.At, step.Until})
			}
		case action == scenarios.FailDisk:
			for _, name := range step.Nodes {
				n := r.node(name)
				n.diskFaults = append(n.diskFaults, interval{step.At, step.Until})
			}
		case action == scenarios.ClockJump:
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
	c := cut{interval{step.At, never}, map[string]int{}}
	for i, side := range step.Sides {
		for _, name := range side {
			c.sides[name] = i + 1
		}
	}
	return c
}

// cutBetween finds the latest interval in the window in which two nodes could not talk. A cut in one
// direction counts, since TCP needs both.
func (r *run) cutBetween(a, b string, window interval) (found interval, ok bool) {
	i := sort.Search(len(r.cuts), func(i int) bool { return r.cuts[i].from > window.until })
	for i--; i >= 0 && r.cuts[i].until >= window.from && (!ok || r.cuts[i].until == found.until); i-- {
		if sides := r.cuts[i].sides; sides[a] != 0 && sides[b] != 0 && sides[a] != sides[b] {
			found, ok = r.cuts[i].interval, true
		}
	}
	return found, ok
}

func (r *run) add(f Finding) {
	f.Times = 1
	f.Until = min(max(f.Until, f.At), r.history.Duration)
	r.findings = append(r.findings, f)
}

func millis(m sentinel.Millis) time.Duration { return time.Duration(m) * time.Millisecond }

// grounds gives the numbers behind an event; all are 0 if it has none.
func grounds(e *record.Event) sentinel.Reason {
	if e == nil || e.Raw.Why == nil {
		return sentinel.Reason{}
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
