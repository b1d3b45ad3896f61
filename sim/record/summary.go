package record

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// Summarize works out every Outcome, and which steps were skipped. It needs the Plan, Cuts and
// PathChanges, each group's Name, Master and Intervals, and the Clients, Steps and Events, but no
// journal. Without an event's Raw part, rounds, split votes and needless failovers are not counted.
func (h *History) Summarize() {
	events, clients := map[string][]*Event{}, map[string][]*ClientResult{}
	for i := range h.Events {
		events[h.Events[i].Group] = append(events[h.Events[i].Group], &h.Events[i])
	}
	for i := range h.Clients {
		clients[h.Clients[i].Group] = append(clients[h.Clients[i].Group], &h.Clients[i])
	}
	h.Outcome = Outcome{}
	var lastStep time.Duration
	for _, step := range h.Acts() {
		if step.Actor == "" {
			lastStep = max(lastStep, step.Until)
		}
	}
	for i := range h.Groups {
		g := &h.Groups[i]
		run := groupRun{h, i, events[g.Name], clients[g.Name]}
		g.Outcome = Outcome{Master: g.Master, Failover: run.firstFailover(), Needless: run.countNeedless(), Unrecovered: run.endsBadly(g)}
		g.countElections(run.events)
		g.addClients(run.clients)
		g.addIntervals(h.Duration)
		g.Redundancy, g.NotRedundant = max(0, min(g.RedundantFrom, h.Duration)-lastStep), g.RedundantFrom == Never
		h.add(&g.Outcome)
	}
	if len(h.Groups) > 0 {
		h.Master = h.Groups[0].Master
	}
	h.Skipped, h.Judged = h.skippedSteps(), !reflect.ValueOf(h.Plan.Scenario.Expect).IsZero()
}

// groupRun is one group's part of a run.
type groupRun struct {
	*History
	index   int
	events  []*Event
	clients []*ClientResult
}

// endsBadly reports whether the run ends with no master, with one that most running sentinels mark
// down, or with a client that follows the sentinels and has not been able to write for a while.
func (g *groupRun) endsBadly(group *GroupResult) bool {
	noMaster := func(i Interval) bool { return i.Kind == NoMaster && i.To >= g.Duration }
	waiting := func(c *ClientResult) bool { return !c.Pinned && c.Waiting > pingCycle }
	if slices.ContainsFunc(group.Intervals, noMaster) || slices.ContainsFunc(g.clients, waiting) {
		return true
	}
	sdowns, lead := markedDown(g.events, group.Master), 0
	if len(sdowns) == 0 {
		return false
	}
	for i := range g.Plan.Nodes {
		name := g.Plan.Nodes[i].Name
		if g.options(name).Quorum == 0 || g.killed(name, g.Duration, g.Duration) {
			continue
		}
		if lead--; slices.ContainsFunc(sdowns, func(e *Event) bool { return e.Node == name }) {
			lead += 2
		}
	}
	return lead > 0
}

// killed reports whether a node had no process at some moment between two times.
func (g *groupRun) killed(node string, from, to time.Duration) bool {
	_, found := faultAt(g.processFaults(node, scenarios.EndsProcess), from, to)
	return found
}

// countNeedless counts the failovers that replaced a master for its silence although it had not been
// killed and was not cut off at the promotion: it had only stalled, or the network was poor. They are
// the price of a short down-after-milliseconds.
func (g *groupRun) countNeedless() (count int) {
	for i, e := range g.events {
		if e.Kind != sentinel.PromotedReplica {
			continue
		}
		tried := lastOwn(g.events[:i], e.Node, "", sentinel.TryFailover)
		if tried < 0 || reasons(g.events[tried]).Forced {
			continue
		}
		master := g.events[tried].Subject
		down := lastOwn(g.events[:i], e.Node, master, sentinel.SDown)
		if down < 0 || reasons(g.events[down]).Cause != sentinel.Silent {
			continue
		}
		since, _ := g.waitBegan(g.events[down])
		cutOff := func(c Cut) bool {
			return c.From <= e.At && c.Until > e.At && c.SideOf(master) >= 0
		}
		if !g.killed(master, since, e.At) && !slices.ContainsFunc(g.Cuts, cutOff) {
			count++
		}
	}
	return count
}

// skippedSteps lists the scenario's steps that never did anything.
func (h *History) skippedSteps() (skipped []SkippedStep) {
	steps := h.Plan.Scenario.Steps
	fired, hit := make([]bool, len(steps)), make([]bool, len(steps))
	for _, step := range h.Steps {
		if i := step.Index; i >= 0 && i < len(steps) {
			sides := slices.DeleteFunc(slices.Clone(step.Sides), func(side []string) bool { return len(side) == 0 })
			fired[i], hit[i] = true, hit[i] || len(step.Nodes) > 0 || len(sides) > 1 || len(steps[i].Targets)+len(steps[i].Sides) == 0
		}
	}
	for i := range steps {
		step, why := &steps[i], "it was due after the end of the run"
		switch {
		case hit[i]:
			continue
		case fired[i]:
			why = "it found no such node"
		case h.Waiting[i] != "":
			why = "it still waited at the end (" + h.Waiting[i] + ")"
		case step.After != nil && i > 0 && !fired[i-1]:
			why = "it follows step " + strconv.Itoa(i) + ", which never fired"
		case step.When != nil:
			why = "its trigger, " + cmp.Or(step.When.Event, "an event") + ", did not come in time"
		}
		skipped = append(skipped, SkippedStep{i, step.Describe(), why})
	}
	return skipped
}

// WorstFirst orders the groups, as indexes, by how much they deserve a look.
func (r *Result) WorstFirst() []int {
	failed := map[string]bool{}
	for _, failure := range r.Failures {
		failed[failure.Group] = true
	}
	rank := map[bool]int64{true: 1}
	order, harms := make([]int, len(r.Groups)), make([][]int64, len(r.Groups))
	for i, g := range r.Groups {
		down := g.NoMaster
		if g.Failover != nil {
			down = max(down, g.Failover.Time())
		}
		// Clients that never had to wait differ only by chance.
		order[i], harms[i] = i, []int64{
			rank[g.Unrecovered], rank[failed[g.Name]], g.Writes.Lost, int64(down), int64(g.TwoMasters), int64(g.Outage / time.Second), int64(g.Elections),
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(harms[b], harms[a]) })
	return order
}

func (o *Outcome) countElections(events []*Event) {
	candidates, won := map[int64]int{}, map[int64]bool{} // by epoch
	for _, e := range events {
		switch {
		case e.Kind == sentinel.PromotedReplica:
			o.Failovers++
		case e.Kind == sentinel.TryFailover:
			o.Elections++
			if e.Raw != nil {
				candidates[e.Raw.Epoch]++
			}
		case e.Kind == sentinel.ElectedLeader && e.Raw != nil:
			won[e.Raw.Epoch] = true
		}
	}
	o.Rounds = len(candidates)
	for epoch, count := range candidates {
		if count > 1 && !won[epoch] {
			o.SplitVotes++
		}
	}
}

func (o *Outcome) addClients(clients []*ClientResult) {
	allPinned := !slices.ContainsFunc(clients, func(c *ClientResult) bool { return !c.Pinned })
	for _, c := range clients {
		own := c.Outcome()
		if c.Pinned && !allPinned {
			own.Outage = 0
		}
		o.add(own)
	}
}

func (g *GroupResult) addIntervals(end time.Duration) {
	for _, interval := range g.Intervals {
		switch length, open := interval.To-interval.From, interval.To >= end; interval.Kind {
		case TwoMasters:
			g.TwoMasters, g.TwoMastersOpen = g.TwoMasters+length, open
		case TwoWritable:
			g.TwoWritable, g.TwoWritableOpen = g.TwoWritable+length, open
		case NoMaster:
			g.NoMaster, g.NoMasterOpen = g.NoMaster+length, open
		}
	}
}
