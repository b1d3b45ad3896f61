package explore

import (
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// Heal returns a copy of a scenario that goes on past its end. At that moment it mends the network,
// restarts whatever is down and fires no more steps. It then runs until within has passed since the
// last fault ended; 0 stands for long enough for a failover and the repairs after it.
//
// What is down depends on the run, so the copy is right only for the scenario's own seed.
func Heal(scenario *scenarios.Scenario, within time.Duration) (*scenarios.Scenario, error) {
	damage, err := simulate(rehearsal(scenario))
	if err != nil {
		return nil, err
	}
	healed, calm := damage.mend(scenario)
	if calm == 0 {
		return Heal(healed, within)
	}
	if within == 0 {
		within = damage.usualRecovery()
	}
	healed.Duration = calm + within
	return healed, nil
}

// simulation is a finished run, with its journal.
type simulation struct {
	plan *scenarios.Plan
	*record.History
}

func simulate(scenario *scenarios.Scenario) (simulation, error) {
	plan, err := scenario.Resolve()
	if err != nil {
		return simulation{}, err
	}
	return Guard(plan.Seed, func() (simulation, error) {
		return simulation{plan, sim.Record(plan, plan.Seed)}, nil
	})
}

// rehearsal is a scenario as far as its healed copy will share it.
func rehearsal(scenario *scenarios.Scenario) *scenarios.Scenario {
	played := *scenario
	played.Expect = scenarios.Expect{}
	return &played
}

// firedOnly returns a copy of the rehearsed scenario in which no step fires more often than it did.
func (s simulation) firedOnly(scenario *scenarios.Scenario) *scenarios.Scenario {
	firings := make([]int, len(scenario.Steps))
	for _, fired := range s.Steps {
		firings[fired.Index]++
	}
	pruned := scenario.Clone()
	steps := pruned.Steps
	pruned.Steps = nil
	for i, step := range steps {
		if step.Times = firings[i]; step.Times == 1 {
			step.Times, step.Every = 0, 0
		}
		if firings[i] > 0 {
			pruned.Steps = append(pruned.Steps, step)
		}
	}
	return pruned
}

// mend adds to a copy of the rehearsed scenario the steps that undo its faults, and tells when the
// last of those that end by themselves does. If calm is 0, the copy must first be rehearsed again:
// without a step that never fired, a node's join may be the first to name it, which makes it absent.
func (s simulation) mend(scenario *scenarios.Scenario) (healed *scenarios.Scenario, calm time.Duration) {
	healed, calm = s.firedOnly(scenario), scenario.Duration
	if len(healed.Steps) < len(scenario.Steps) && has(healed.Steps, scenarios.Join) {
		return healed, 0
	}
	for _, fired := range s.Steps {
		calm = max(calm, fired.Until)
	}
	for _, remedy := range s.remedies(healed.Steps) {
		remedy.At = scenario.Duration
		healed.Steps = append(healed.Steps, remedy)
	}
	return healed, calm
}

func has(steps []scenarios.Step, action scenarios.Action) bool {
	return slices.ContainsFunc(steps, func(step scenarios.Step) bool { return step.Action == action })
}

func (s simulation) remedies(steps []scenarios.Step) (remedies []scenarios.Step) {
	if s.anyCut() {
		remedies = append(remedies, scenarios.Step{Action: scenarios.Heal})
	}
	remedies = append(remedies, s.plan.Undo(steps)...)
	if down := s.downOrDoomed(); len(down) > 0 {
		remedies = append(remedies, scenarios.Step{Action: scenarios.Restart, Targets: down})
	}
	return remedies
}

// downOrDoomed lists the nodes that do not run, or that have been told to exit and have yet to.
func (s simulation) downOrDoomed() (names []string) {
	doomed := map[string]bool{}
	for _, fired := range s.Steps {
		step := &s.plan.Scenario.Steps[fired.Index]
		for _, node := range fired.Nodes {
			exits := step.Action == scenarios.Stop || strings.HasPrefix(strings.ToUpper(step.Command), simulateFailure)
			doomed[node] = exits || doomed[node] && step.Action != scenarios.Restart
		}
	}
	for i := range s.Final {
		if node := &s.Final[i]; doomed[node.Name] || node.Status != record.Running && node.Status != record.Frozen {
			names = append(names, node.Name)
		}
	}
	return names
}

func (s simulation) anyCut() bool {
	for _, fired := range slices.Backward(s.Steps) {
		switch action := fired.Action; {
		case action.Is(scenarios.HealsNetwork):
			return false
		case action.Is(scenarios.SplitsNetwork):
			return true
		}
	}
	return false
}

// usualRecovery is time enough for most healed clusters: for a failover, and the INFO replies that it
// takes to demote a stray master or repoint a stray replica.
func (s simulation) usualRecovery() time.Duration {
	downAfter, failoverTimeout := timeouts(s.plan)
	return (25*time.Second + downAfter + failoverTimeout).Round(time.Second)
}

// patientRecovery is time enough for any healed cluster that is not stuck: for TCP's longest back-off
// or for TILT, for clocks that were set back to catch up, and for many elections in a row to split.
func (s simulation) patientRecovery() time.Duration {
	const longestBackOff, elections = 2 * time.Minute, 8
	_, failoverTimeout := timeouts(s.plan)
	patience := s.usualRecovery() + longestBackOff + elections*2*failoverTimeout
	for _, fired := range s.Steps {
		patience += s.plan.Scenario.Steps[fired.Index].By.Abs()
	}
	return patience.Round(time.Second)
}
