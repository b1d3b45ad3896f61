package record

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// Check refuses a History whose parts do not fit its plan or each other,
// as one from a file may. The diagnosis and the reports rely on that.
func (h *History) Check() error {
	nodes, groups := map[string]*scenarios.Node{}, map[string]bool{"": true}
	index := map[string]int{}
	for i := range h.Plan.Nodes {
		nodes[h.Plan.Nodes[i].Name], index[h.Plan.Nodes[i].Name] = &h.Plan.Nodes[i], i
	}
	for _, g := range h.Plan.Groups {
		groups[g.Name] = true
	}
	promoted := map[string]bool{}
	for _, entry := range h.Journal {
		if e := entry.Event; e != nil && e.Kind == sentinel.PromotedReplica {
			promoted[h.Plan.GroupAt(index[entry.Node], e.Group)] = true
		}
	}
	known := func(names ...string) bool { return all(names, func(name string) bool { return nodes[name] != nil }) }
	inRun := func(at time.Duration) bool { return at >= 0 && at <= h.Duration }
	isStep := func(i int) bool { return i >= 0 && i < len(h.Steps) }
	states := func(list []NodeState) bool {
		return list == nil || slices.EqualFunc(list, h.Plan.Nodes, func(s NodeState, n scenarios.Node) bool {
			return s.Name == n.Name && (s.Data == nil || n.Data != nil) && (s.Sentinel == nil || n.Sentinel != nil)
		})
	}
	for _, part := range []struct {
		name string
		fits bool
	}{
		{"duration", h.Duration == h.Plan.Scenario.Duration},
		{"groups", slices.EqualFunc(h.Groups, h.Plan.Groups, func(g GroupResult, plan scenarios.GroupPlan) bool {
			return g.Name == plan.Name && (g.Failover == nil || promoted[g.Name]) && all(g.Intervals, func(i Interval) bool {
				return inRun(i.From) && inRun(i.To) && known(i.Nodes...) && (i.Kind == NoMaster || len(i.Nodes) > 1)
			})
		})},
		{"clients", all(h.Clients, func(c ClientResult) bool {
			return known(c.Name) && nodes[c.Name].Client != nil && groups[c.Group]
		})},
		{"steps", all(h.Steps, func(s FiredStep) bool {
			return inRun(s.At) && s.Index < len(h.Plan.Scenario.Steps) && known(s.Nodes...) && known(slices.Concat(s.Sides...)...) &&
				(s.Index < 0 || s.Action == h.Plan.Scenario.Steps[s.Index].Action)
		})},
		{"cuts", all(h.Cuts, func(c Cut) bool { return isStep(c.Step) && len(c.Sides) > 1 })},
		{"changes of paths", all(h.PathChanges, func(c PathChange) bool {
			return (c.Step == NoStep || isStep(c.Step)) && (c.Ends == nil || len(c.Ends) == 2)
		})},
		{"states", states(h.Initial) && states(h.Final) && all(h.Tracks, func(t Track) bool { return len(t.States) > 0 })},
		{"journal", slices.IsSortedFunc(h.Journal, func(a, b Entry) int { return cmp.Compare(a.At, b.At) }) &&
			all(h.Journal, func(e Entry) bool {
				if !inRun(e.At) || !known(e.Node) || e.Role > sentinel.Peer {
					return false
				} else if e.Event == nil {
					return e.Kind != SentinelEvent
				}
				// A simulated run's log is written from these figures.
				if e.Event.Why == nil && h.Server == "" && slices.Contains(eventsWithFigures, e.Event.Kind) {
					return false
				}
				return e.Kind == SentinelEvent && nodes[e.Node].Sentinel != nil && e.Event.Kind != "" && e.Event.Subject.Role <= sentinel.Peer
			})},
	} {
		if !part.fits {
			return fmt.Errorf("something in its %s does not fit", part.name)
		}
	}
	return nil
}

var eventsWithFigures = []sentinel.EventKind{sentinel.Monitor, sentinel.ODown, sentinel.PeerVoted, sentinel.FailoverDelayed}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
