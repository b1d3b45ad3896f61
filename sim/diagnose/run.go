package diagnose

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

const never = record.Never

// longestTick is the most that a sentinel sleeps between two ticks.
const longestTick = 100 * time.Millisecond

// grace is how long the news of a promotion normally takes: a leader sees it within about a second,
// and its hello then tells the rest.
const grace = 2 * time.Second

var periods = sentinel.DefaultPeriods()

// run is a History, indexed so that what held at any moment can be looked up.
type run struct {
	plan    *scenarios.Plan
	history *record.History
	// sparse: the History has the sentinels' events, but not the numbers behind them, nor the nodes' states.
	sparse    bool
	nodes     map[string]*node
	sentinels []*node
	groups    []*group
	cuts      []cut
	paths     map[[2]string][]record.PathState // those looked up so far
	// sdowns holds each +sdown and -sdown, by who judged whom.
	sdowns map[[2]string][]*record.Event
	// announcers holds the node that announces a host, if only one does.
	announcers map[string]string
	refusals   map[[2]string][]refusal // by server and peer
	findings   []Finding
	entries    map[*sentinel.Event]*record.Entry // of a History from logs
}

type interval struct{ from, until time.Duration }

func (s interval) bounds() interval { return s }

// within is how much of the interval lies in a window.
func (s interval) within(window interval) time.Duration {
	return min(s.until, window.until) - max(s.from, window.from)
}

// touching gives those of some intervals, which are in order of their start and end, that touch the window.
func touching[T interface{ bounds() interval }](all []T, window interval) []T {
	from := sort.Search(len(all), func(i int) bool { return all[i].bounds().until >= window.from })
	until := sort.Search(len(all), func(i int) bool { return all[i].bounds().from > window.until })
	return all[from:max(from, until)]
}

// overlapping gives the last of them.
func overlapping[T interface{ bounds() interval }](all []T, window interval) (found T, ok bool) {
	if all = touching(all, window); len(all) == 0 {
		return found, false
	}
	return all[len(all)-1], true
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
	r := &run{
		plan: history.Plan, history: history, sparse: history.Final == nil, nodes: map[string]*node{},
		refusals: map[[2]string][]refusal{},
		paths:    map[[2]string][]record.PathState{}, announcers: map[string]string{}, sdowns: map[[2]string][]*record.Event{},
	}
	for i := range r.plan.Nodes {
		r.addNode(&r.plan.Nodes[i])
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
	for i, step := range history.Steps {
		for _, name := range step.Nodes {
			n := r.node(name)
			if n.steps = append(n.steps, i); r.step(step).Boot.Set != nil {
				n.edits = append(n.edits, i)
			}
		}
	}
	for _, c := range history.Cuts {
		r.cuts = append(r.cuts, newCut(c))
	}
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
	r.readRefusals()
	r.indexEntries()
	r.readEvents()
	return r
}

func (r *run) addNode(planned *scenarios.Node) {
	n := &node{Node: planned, notes: map[record.EntryKind][]*note{}, lookups: map[string][]*note{}}
	r.nodes[n.Name] = n
	if n.Absent {
		n.downtimes = []downtime{{interval{0, never}, downAbsent}}
	}
	announced := n.announces()
	switch {
	case n.Sentinel != nil:
		r.sentinels = append(r.sentinels, n)
	case n.Data != nil:
		if first := r.plan.Nodes[r.plan.Groups[n.Group].Master].Name; n.Data.ReplicaOf != scenarios.NoOne && first != n.Name {
			n.firstMaster = cmp.Or(n.Data.ReplicaOf, first)
		}
	}
	if _, shared := r.announcers[announced]; shared {
		r.announcers[announced] = ""
	} else if announced != "" {
		r.announcers[announced] = n.Name
	}
}

func (r *run) dataNodes() (all []*node) {
	for _, g := range r.groups {
		all = append(all, g.data...)
	}
	return all
}

// nameAt gives the node that has an address or announces it, or else the address.
func (r *run) nameAt(addr sentinel.Addr) string {
	if name, ok := r.history.Directory.Addrs[addr]; ok {
		return name
	}
	for _, n := range r.history.Initial {
		if n.Addr.Host == addr.Host {
			return n.Name
		}
	}
	return cmp.Or(r.announcers[addr.Host], addr.String())
}

// monitored reports whether some sentinel's monitor line gives this port for a node.
func (r *run) monitored(name string, port int) bool {
	return slices.ContainsFunc(r.sentinels, func(s *node) bool {
		return slices.ContainsFunc(s.Sentinel.Watches, func(w scenarios.Watch) bool { return w.Monitor.Host == name && w.Monitor.Port == port })
	})
}

func (r *run) step(fired record.FiredStep) scenarios.Step { return r.history.StepOf(fired) }

// stepsOn gives the steps that acted on a node in a window.
func (r *run) stepsOn(n *node, window interval) []int {
	from := sort.Search(len(n.steps), func(i int) bool { return r.history.Steps[n.steps[i]].At >= window.from })
	until := sort.Search(len(n.steps), func(i int) bool { return r.history.Steps[n.steps[i]].At > window.until })
	return n.steps[from:max(from, until):max(from, until)]
}

// blameStep blames the last step up to a time that did this to a node. For a command, one of the
// words must be among its first three.
func (r *run) blameStep(n *node, at time.Duration, action scenarios.Action, words ...string) Evidence {
	for _, i := range slices.Backward(r.stepsOn(n, interval{0, at})) {
		sent := strings.Fields(strings.ToUpper(r.step(r.history.Steps[i]).Command))
		if r.history.Steps[i].Action == action && (words == nil || slices.ContainsFunc(sent[:min(3, len(sent))], func(word string) bool { return slices.Contains(words, word) })) {
			return Evidence{Steps: []int{i}}
		}
	}
	return Evidence{}
}

// blameNote blames the steps that acted on a node at the moment of its note.
func (r *run) blameNote(x *note) Evidence {
	return Evidence{Steps: r.stepsOn(r.node(x.Node), instant(x.At))}
}

func (r *run) add(f Finding) {
	if f.Kind == Election && r.history.Unknown.Votes {
		f.Certainty, f.Details = Unknown, append(f.Details, "the logs do not say which group each vote was for, so these counts are a guess")
	}
	r.adviseForPods(&f)
	f.Times = 1
	f.Until = min(max(f.Until, f.At), r.history.Duration)
	if r.fromLogs() {
		r.placeInLogs(&f)
	} else if r.sparse && f.Cause != "" {
		f.merge(inferred)
	}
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
