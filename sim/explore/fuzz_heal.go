package explore

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// Heal returns a copy of a scenario that goes on past its end. At that moment it repairs the network, undoes
// edits to passwords, renames and announced addresses, restarts whatever is down and fires no more steps. It then runs until within has passed since the
// last fault ended; 0 stands for long enough for a failover and the repairs after it.
//
// What is down depends on the run, so the copy is right only for the scenario's own seed.
func Heal(scenario *scenarios.Scenario, within time.Duration) (*scenarios.Scenario, error) {
	damage, err := new(Fuzzer).simulate(withoutExpect(scenario))
	if err != nil {
		return nil, err
	}
	healed, calm := damage.heal(scenario, false)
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
	*record.History
}

func (f *Fuzzer) stopped() bool { return f.ctx != nil && f.ctx.Err() != nil }

func (f *Fuzzer) simulate(scenario *scenarios.Scenario) (simulation, error) {
	plan, err := scenario.Resolve()
	if err != nil {
		return simulation{}, err
	}
	return Guard(plan.Seed, func() (simulation, error) {
		return simulation{sim.New(plan, plan.Seed, sim.Options{Journal: true, Context: f.ctx}).History()}, nil
	})
}

func withoutExpect(scenario *scenarios.Scenario) *scenarios.Scenario {
	played := *scenario
	played.Expect = scenarios.Expect{}
	return &played
}

// firedOnly returns a copy of the scenario that was run, in which no step fires more often than it did.
func (s simulation) firedOnly(scenario *scenarios.Scenario) *scenarios.Scenario {
	firings := make([]int, len(scenario.Steps))
	for _, fired := range s.Steps {
		if fired.Index >= 0 {
			firings[fired.Index]++
		}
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

// heal adds to a copy of the scenario that was run the steps that undo its faults, and tells when the
// last of those that end by themselves does. If calm is 0, the copy must first be run again:
// without a step that never fired, a node's join may be the first to name it, which makes it absent.
// If leftForGood is set, data nodes that have left stay away, so that only a failover can replace them.
func (s simulation) heal(scenario *scenarios.Scenario, leftForGood bool) (healed *scenarios.Scenario, calm time.Duration) {
	healed, calm = s.firedOnly(scenario), scenario.Duration
	if len(healed.Steps) < len(scenario.Steps) && slices.ContainsFunc(healed.Steps, func(step scenarios.Step) bool { return step.Action == scenarios.Join }) {
		return healed, 0
	}
	for _, fired := range s.Acts() {
		calm = max(calm, fired.Until)
	}
	for _, remedy := range s.remedies(healed.Steps, leftForGood) {
		remedy.At = scenario.Duration
		healed.Steps = append(healed.Steps, remedy)
	}
	return healed, calm
}

func (s simulation) remedies(steps []scenarios.Step, leftForGood bool) (remedies []scenarios.Step) {
	if slices.ContainsFunc(s.Cuts, func(cut record.Cut) bool { return cut.Until == record.Never }) {
		remedies = append(remedies, scenarios.Step{Action: scenarios.Heal})
	}
	remedies = append(remedies, s.Plan.Undo(steps)...)
	for _, fired := range s.Steps {
		if fired.Action == scenarios.Drain && slices.ContainsFunc(fired.Nodes, s.isInPod) {
			inPods := slices.DeleteFunc(slices.Clone(fired.Nodes), func(name string) bool { return !s.isInPod(name) })
			remedies = append(remedies, scenarios.Step{Action: scenarios.Uncordon, Targets: inPods})
		}
	}
	down := scenarios.Step{Action: scenarios.Restart}
	for i, node := range s.Final {
		switch exiting, edits := s.needs(&s.Plan.Nodes[i], node.Addr != s.Initial[i].Addr); {
		case leftForGood && node.Status == record.Absent && s.Plan.Nodes[i].Data != nil && (s.Plan.Nodes[i].Pod == "" || len(edits) == 0):
		case len(edits) > 0:
			remedies = append(remedies, scenarios.Step{Action: scenarios.Restart, Targets: []string{node.Name}, Boot: scenarios.Boot{Set: edits}})
		case exiting || node.Status != record.Running && node.Status != record.Frozen:
			down.Targets = append(down.Targets, node.Name)
		}
	}
	if down.Targets != nil {
		remedies = append(remedies, down)
	}
	return remedies
}

// needs says whether a node has been told to exit, and which edits put its settings right again.
func (s simulation) needs(node *scenarios.Node, moved bool) (exiting bool, edits scenarios.Settings) {
	edits = scenarios.Settings{}
	for _, name := range []string{"announce-ip", "replica-announce-ip"} {
		if moved && node.Settings[name] == node.Name { // its config file has the old address
			edits[name] = node.Name
		}
	}
	for _, fired := range s.Steps {
		if fired.Index < 0 || !slices.Contains(fired.Nodes, node.Name) {
			continue
		}
		step := &s.Plan.Scenario.Steps[fired.Index]
		command := strings.ToUpper(step.Command)
		exiting = step.Action == scenarios.Stop || strings.HasPrefix(command, simulateFailure) || exiting && step.Action != scenarios.Restart
		for _, m := range mistakesFor(node) {
			if _, edited := step.Boot.Set[m.name]; edited {
				edits[m.name] = m.undo(node)
			}
		}
		if strings.HasPrefix(command, monitor) && node.Sentinel != nil { // which starts a group without its settings
			maps.Copy(edits, groupSettings(node))
		}
	}
	return exiting, edits
}

// usualRecovery is time enough for most healed clusters: for a failover, and the INFO replies that it
// takes to demote a stray master or repoint a stray replica.
func (s simulation) usualRecovery() time.Duration {
	downAfter, failoverTimeout := timeouts(s.Plan)
	return (25*time.Second + downAfter + failoverTimeout).Round(time.Second)
}

// patientRecovery is time enough for any healed cluster that is not stuck: for TCP's longest back-off
// or for TILT, for clocks that were set back to catch up, and for many elections in a row to split.
func (s simulation) patientRecovery() time.Duration {
	const longestBackOff, elections = 2 * time.Minute, 8
	_, failoverTimeout := timeouts(s.Plan)
	patience := s.usualRecovery() + longestBackOff + elections*2*failoverTimeout
	for _, fired := range s.Steps {
		patience += fired.By.Abs()
	}
	if len(s.Plan.Workloads) > 0 {
		patience += podsPatience
	}
	return patience.Round(time.Second)
}
