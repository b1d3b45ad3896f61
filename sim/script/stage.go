package script

import (
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// Stage looks up the names in steps. Nodes and groups are indexes in the plan.
type Stage struct {
	Plan *scenarios.Plan
	// Master and Leader give who has that role in a group just now, or -1.
	Master, Leader func(group int) int
}

// Firing is a step with its names looked up.
type Firing struct {
	Step  *scenarios.Step
	Group int
	Nodes []int      // for a power-off or clock jump, all that share a host with those named
	Sides [][]int    // of a partition; the two ends of a cut
	Links [][2][]int // the ends of each of Step.Network.Links
}

// Cast looks up a step's names. event is the one that set it off, or the zero event.
func (s *Stage) Cast(step *scenarios.Step, event *record.Event) Firing {
	f := Firing{Step: step, Group: s.group(step, event)}
	switch step.Action {
	case scenarios.Partition:
		f.Sides = s.sides(step.Sides, f.Group, event)
	case scenarios.Cut, scenarios.CutOneWay:
		f.Sides = s.sides([][]string{step.Targets[:1], step.Targets[1:]}, f.Group, event)
	case scenarios.SetNetwork:
		for _, link := range step.Network.Links {
			ends := s.sides([][]string{link.Between[:1], link.Between[1:]}, f.Group, event)
			f.Links = append(f.Links, [2][]int(ends))
		}
	case scenarios.PowerOff, scenarios.ClockJump:
		f.Nodes = s.withHostMates(s.lookUp(step.Targets, f.Group, event))
	case scenarios.Heal, scenarios.SetDNS:
	default:
		f.Nodes = s.lookUp(step.Targets, f.Group, event)
	}
	return f
}

// group is the one named, or else the event's, or else the first.
func (s *Stage) group(step *scenarios.Step, event *record.Event) int {
	for _, name := range []string{step.Group, event.Group} {
		if name != "" {
			return max(0, slices.IndexFunc(s.Plan.Groups, func(g scenarios.GroupPlan) bool { return g.Name == name }))
		}
	}
	return 0
}

func (s *Stage) lookUp(names []string, group int, event *record.Event) []int {
	var nodes []int
	for _, name := range names {
		nodes = append(nodes, s.members(name, group, event)...)
	}
	slices.Sort(nodes)
	return slices.DeleteFunc(slices.Compact(nodes), func(node int) bool { return node < 0 })
}

func (s *Stage) members(name string, group int, event *record.Event) []int {
	switch name {
	case scenarios.CurrentMaster:
		return []int{s.Master(group)}
	case scenarios.Leader:
		return []int{s.Leader(group)}
	case scenarios.CurrentReplicas:
		g, master := &s.Plan.Groups[group], s.Master(group)
		return slices.DeleteFunc(append([]int{g.Master}, g.Replicas...), func(node int) bool { return node == master })
	case scenarios.AllSentinels:
		return s.where(func(node int) bool { return s.Plan.Nodes[node].Sentinel != nil })
	case scenarios.EventNode:
		return s.Plan.Members[event.Node]
	case scenarios.EventSubject:
		return s.Plan.Members[event.Subject]
	}
	return s.Plan.Members[name]
}

func (s *Stage) where(chosen func(node int) bool) (nodes []int) {
	for node := range s.Plan.Nodes {
		if chosen(node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (s *Stage) withHostMates(nodes []int) []int {
	hosts := make([]string, len(nodes))
	for i, node := range nodes {
		hosts[i] = s.Plan.Nodes[node].Host
	}
	return s.lookUp(hosts, 0, nil)
}

func (s *Stage) sides(names [][]string, group int, event *record.Event) [][]int {
	sides, named := make([][]int, len(names)), make([]bool, len(s.Plan.Nodes))
	for i := range names {
		sides[i] = s.lookUp(names[i], group, event)
		for _, node := range sides[i] {
			named[node] = true
		}
	}
	for i := range names {
		if slices.Contains(names[i], scenarios.Others) {
			sides[i] = append(sides[i], s.where(func(node int) bool { return !named[node] })...)
			slices.Sort(sides[i])
		}
	}
	return sides
}

func (s *Stage) matches(step *scenarios.Step, event *record.Event) bool {
	when := step.When
	if when.Event != "" && when.Event != string(event.Kind) || step.Group != "" && event.Group != "" && step.Group != event.Group {
		return false
	}
	is := func(wanted, name string) bool {
		return wanted == "" || slices.ContainsFunc(s.members(wanted, s.group(step, event), event), func(node int) bool {
			return node >= 0 && s.Plan.Nodes[node].Name == name
		})
	}
	return is(when.Node, event.Node) && is(when.Subject, event.Subject)
}

// Record describes a firing for the run's result, with roles replaced by who had them.
func (s *Stage) Record(f Firing, at time.Duration, index int) record.FiredStep {
	fired := record.FiredStep{At: at, Until: at + f.Step.For, Index: index, Action: string(f.Step.Action), Nodes: s.names(f.Nodes)}
	for _, side := range f.Sides {
		fired.Sides = append(fired.Sides, s.names(side))
	}
	fired.Text = f.Step.Describe()
	if slices.ContainsFunc(f.Step.Targets, func(name string) bool { return s.Plan.Members[name] == nil }) && f.Sides == nil &&
		f.Step.Action != scenarios.Heal {
		cast := *f.Step
		if cast.Targets = fired.Nodes; len(cast.Targets) == 0 {
			cast.Targets = []string{"nobody (no " + strings.Join(f.Step.Targets, ", no ") + ")"}
		}
		fired.Text = cast.Describe()
	}
	return fired
}

func (s *Stage) names(nodes []int) (names []string) {
	for _, node := range nodes {
		names = append(names, s.Plan.Nodes[node].Name)
	}
	return names
}

// Words splits a command step, and puts an address where it names a node or the current master.
func (s *Stage) Words(f Firing, host func(node int) string) []string {
	words, _ := scenarios.SplitCommand(f.Step.Command) // the plan has been checked
	at := 0
	switch verb := strings.ToUpper(strings.Join(words[:min(2, len(words))], " ")); {
	case strings.HasPrefix(verb, "REPLICAOF "), strings.HasPrefix(verb, "SLAVEOF "):
		at = 1
	case verb == "SENTINEL MONITOR":
		at = 3
	}
	if at > 0 && at < len(words) {
		if node := s.Node(words[at], f.Group); node >= 0 {
			words[at] = host(node)
		}
	}
	return words
}

// Node looks up a node's name or current-master. It gives -1 for anything else.
func (s *Stage) Node(name string, group int) int {
	if name == scenarios.CurrentMaster {
		return s.Master(group)
	}
	if nodes := s.Plan.Members[name]; len(nodes) == 1 && s.Plan.Nodes[nodes[0]].Name == name {
		return nodes[0]
	}
	return -1
}
