package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// unlike keeps, of the trials at one point of a runbook, the first of those that differ only in names.
// The world is at that point.
func (a *auditor) unlike(trials []*runbookTrial, w *sim.World, steps []record.FiredStep) []*runbookTrial {
	if a.thorough || len(trials) == 0 {
		return trials
	}
	first := trials[0]
	shape, parts := shapeOf(first.in, a.podNames(first.in)), first.partsIn(steps)
	for i, state := range w.State() {
		node := first.in.all[i]
		shape.labels[node] += fmt.Sprint(state.Status, w.Master(max(node.Group, 0)) == node.Name, parts[node.Name].at(first.point))
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(trials, func(t *runbookTrial) (again bool) {
		kind := t.class + shape.with(t.nodes)
		again, seen[kind] = seen[kind], true
		return again
	})
}

// part is what each step of a runbook has to do with one node; "" for nothing.
type part []string

// partsIn gives the parts by the names of the nodes.
func (t *runbookTrial) partsIn(steps []record.FiredStep) map[string]part {
	parts := map[string]part{}
	note := func(name string, i int, what string) {
		if parts[name] == nil {
			parts[name] = make(part, len(steps))
		}
		parts[name][i] += what
	}
	for i, fired := range steps {
		step := &t.plan.Scenario.Steps[fired.Index]
		for _, name := range fired.Nodes {
			note(name, i, fmt.Sprint(step.Action, step.Command, step.Boot, step.For))
		}
		named := strings.Fields(step.Command)
		for _, condition := range step.WaitFor {
			named = append(named, condition.Nodes...)
		}
		for _, value := range step.Boot.Set {
			named = append(named, strings.Fields(value)...)
		}
		for _, name := range named {
			note(name, i, " named")
		}
		for side, names := range fired.Sides {
			for _, name := range names {
				note(name, i, fmt.Sprint(" side ", side))
			}
		}
	}
	return parts
}

// at is the same for two nodes that have met the same steps by a point, and are to meet the same kinds
// of step. The one whose turn it is stands apart, and so does the next.
func (p part) at(point int) string {
	point = min(point, len(p))
	acts := func(some part) part {
		return slices.DeleteFunc(slices.Clone(some), func(s string) bool { return s == "" })
	}
	return fmt.Sprintf("%q %q %q", acts(p[:point]), p[max(point-1, 0):min(point+1, len(p))], slices.Compact(acts(p[point:])))
}
