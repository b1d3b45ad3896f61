package audit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

// Runbook says which steps to audit. The zero value stands for the plan's own.
type Runbook struct {
	Builtin string              // written for the plan's first group
	From    *scenarios.Scenario // its steps, its duration, and the nodes that they add
}

func (r Runbook) check() error {
	switch {
	case r.Builtin == "":
	case r.From != nil:
		return errors.New("a runbook is a built-in or comes from a scenario: set Builtin or From, not both")
	case !IsBuiltinRunbook(r.Builtin):
		return fmt.Errorf("there is no built-in runbook %q: give one of %s", r.Builtin, strings.Join(slices.Sorted(maps.Keys(builtinRunbooks)), ", "))
	}
	return nil
}

// runbookScenario gives the deployment with the audit's load and the runbook's steps.
func (s *source) runbookScenario(runbook Runbook) (*scenarios.Scenario, error) {
	if runbook == (Runbook{}) {
		return s.withLoad()
	}
	group := 0
	if from := runbook.From; from != nil && len(from.Steps) > 0 {
		group = max(0, slices.IndexFunc(s.plan.Groups, func(g scenarios.GroupPlan) bool { return g.Name == from.Steps[0].Group }))
	}
	d, err := s.group(group)
	if err != nil {
		return nil, err
	} else if runbook.From == nil {
		return d.withBuiltinRunbook(runbook.Builtin)
	}
	return d.withStepsOf(runbook.From)
}

// withLoad keeps the scenario's own clients, since its steps may name them.
func (s *source) withLoad() (*scenarios.Scenario, error) {
	own := s.plan.Scenario.Clone()
	if s.load.DataSize > 0 {
		for _, n := range allNodes(s.plan).where(isData) {
			setOwn(own, n.Name, scenarios.Settings{"data-size": redistext.FormatSize(s.load.DataSize)})
		}
	}
	for g, group := range s.plan.Groups {
		if s.load.Rate == 0 && s.load.ValueSize == 0 && s.load.Client == "" {
			break
		}
		load := s.load
		load.Rate /= float64(len(group.Clients))
		for _, i := range group.Clients {
			alone := *s.plan
			alone.Nodes = s.plan.Nodes[i : i+1]
			settings, err := clientSettings(&alone, g, load)
			if err != nil {
				return nil, err
			}
			setOwn(own, s.plan.Nodes[i].Name, scenarios.Settings{"write-every": scenarios.FormatDuration(usualTick), "pipeline": "1"})
			setOwn(own, s.plan.Nodes[i].Name, settings[0])
		}
	}
	return own, nil
}

// withStepsOf takes another scenario's steps. A node that they add is like the deployment's first of its
// kind, with the host and the settings that the other scenario gives it by name.
func (d *deployment) withStepsOf(from *scenarios.Scenario) (*scenarios.Scenario, error) {
	layout := from.Clone()
	layout.Steps, layout.Expect = nil, scenarios.Expect{}
	theirs, err := layout.Resolve()
	if err != nil {
		return nil, err
	}
	var edits []edit
	for _, n := range allNodes(theirs).where(isServer) {
		joins := func(step scenarios.Step) bool {
			return step.Action == scenarios.Join && slices.ContainsFunc(step.Targets, func(name string) bool { return in(n, name) })
		}
		if d.all.has(n.Name) || !slices.ContainsFunc(from.Steps, joins) {
			continue
		}
		added, like := *n, d.master
		if added.Group = min(n.Group, 0); isSentinel(n) {
			like = d.sentinels[0]
		}
		edits = append(edits, add(&added, like), func(_ *deployment, s *scenarios.Scenario) { setOwn(s, n.Name, from.Nodes[n.Name]) })
	}
	grown, err := d.with(edits...)
	if err != nil {
		return nil, err
	}
	s := grown.Scenario.Clone()
	s.Steps, s.Duration = from.Clone().Steps, from.Duration
	if _, err := s.Resolve(); err != nil {
		return nil, fmt.Errorf("the runbook does not suit this deployment: %w\nsentsim import shows the names of its nodes", err)
	}
	return s, nil
}

// dropFuture takes away the reseed steps that picked one future of the runbook, since an audit tries its own.
// Those among other steps stay, so that each step keeps its number and the one that it follows.
func dropFuture(s *scenarios.Scenario) {
	for len(s.Steps) > 0 && s.Steps[len(s.Steps)-1].Action.Is(scenarios.OnlyChance) {
		s.Steps = s.Steps[:len(s.Steps)-1]
	}
}

func checkRunbook(s *scenarios.Scenario) error {
	if len(s.Steps) == 0 {
		return errors.New("the runbook has no steps")
	} else if len(s.Steps) > MaxRunbookSteps {
		return fmt.Errorf("the runbook has %d steps, and an audit takes at most %d", len(s.Steps), MaxRunbookSteps)
	}
	if i := slices.IndexFunc(s.Steps, func(step scenarios.Step) bool { return step.Every != 0 || step.Times > 1 }); i >= 0 {
		return fmt.Errorf("step %d repeats, and a runbook must come to an end: take out every and times", i+1)
	}
	return nil
}
