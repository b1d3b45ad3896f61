package simtest

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
)

// DataFaults is Faults less those that would make a client wait for a sentinel, which go-redis and valkey-go
// cannot do on virtual time. Only data nodes stop or stall, the network keeps its speed, and clients are on
// no side of a partition, so they reach everyone.
func DataFaults(cluster *scenarios.Scenario, space explore.Space) *rapid.Generator[*scenarios.Scenario] {
	return rapid.Custom(func(t *rapid.T) *scenarios.Scenario {
		scenario := Faults(cluster, space).Draw(t, "faults")
		plan, err := scenario.Resolve()
		must(t, err)
		var steps []scenarios.Step
		for _, step := range scenario.Steps {
			switch {
			case step.Action == scenarios.Heal:
			case step.Action == scenarios.Partition:
				if step.Sides = withoutClients(plan, step.Sides); len(step.Sides) < 2 {
					continue
				}
			case len(step.Targets) == 0 || slices.ContainsFunc(step.Targets, func(name string) bool { return !onlyData(plan, name, step.Action) }):
				continue
			}
			steps = append(steps, step)
		}
		scenario.Steps = steps
		return scenario
	})
}

// withoutClients names the servers on each side. It gives no sides if they depend on who has a role.
func withoutClients(plan *scenarios.Plan, sides [][]string) [][]string {
	sideOf, others := map[int]int{}, -1
	for side, names := range sides {
		for _, name := range names {
			if name == scenarios.Others {
				others = side
			} else if plan.Members[name] == nil {
				return nil
			}
			for _, node := range plan.Members[name] {
				sideOf[node] = side
			}
		}
	}
	servers := make([][]string, len(sides))
	for i, node := range plan.Nodes {
		side, named := sideOf[i]
		if !named {
			side = others
		}
		if side >= 0 && node.Client == nil {
			servers[side] = append(servers[side], node.Name)
		}
	}
	return slices.DeleteFunc(servers, func(names []string) bool { return names == nil })
}

// onlyData reports whether an action on a target is sure to reach nothing but data nodes.
func onlyData(plan *scenarios.Plan, target string, action scenarios.Action) bool {
	byRole := target == scenarios.CurrentMaster || target == scenarios.CurrentReplicas
	for i, node := range plan.Nodes {
		reached := byRole && node.Data != nil || slices.Contains(plan.Members[target], i)
		mates := []int{i}
		if action.Is(scenarios.HostWide) {
			mates = plan.Members[node.Host]
		}
		if reached && slices.ContainsFunc(mates, func(mate int) bool { return plan.Nodes[mate].Data == nil }) {
			return false
		}
	}
	return byRole || plan.Members[target] != nil
}
