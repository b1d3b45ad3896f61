package script

import (
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// Resolver looks up the names in steps. Nodes and groups are indexes in the plan.
type Resolver struct {
	Plan *scenarios.Plan
	// Master and Leader give who has that role in a group just now, or -1.
	Master, Leader func(group int) int
	// Fired gives the steps that have fired so far.
	Fired func() []record.FiredStep
	// Moved, if set, reports whether a node's pod has left the host that the plan puts it on.
	Moved func(node int) bool
}

// scope is what the words of a step are looked up in.
type scope struct {
	step  *scenarios.Step
	group int
	event *record.Event
}

// Firing is a step with its names looked up.
type Firing struct {
	Step  *scenarios.Step
	Group int
	Nodes []int      // for a host-wide action, all that share a host with those named
	Sides [][]int    // of a partition; the two ends of a cut
	Links [][2][]int // the ends of each of Step.Network.Links
}

// Resolve looks up a step's names. event is the one that set it off, or the zero event.
func (r *Resolver) Resolve(step *scenarios.Step, event *record.Event) Firing {
	f := Firing{Step: step, Group: r.group(step, event)}
	in := scope{step, f.Group, event}
	switch {
	case step.Action.Is(scenarios.SplitsNetwork):
		f.Sides = r.sides(step.Ends(), in)
	case step.Action.Is(scenarios.HostWide):
		f.Nodes = r.withHostMates(r.lookUp(step.Targets, in))
	case step.Action.Is(scenarios.AsksKubernetes):
		f.Nodes = r.withPodMates(r.lookUp(step.Targets, in), step.Action == scenarios.Rollout)
	default:
		f.Nodes = r.lookUp(step.Targets, in)
	}
	for _, link := range step.Network.Links {
		f.Links = append(f.Links, r.ends(link, in))
	}
	return f
}

// group is the one named, or else the event's, or else the first.
func (r *Resolver) group(step *scenarios.Step, event *record.Event) int {
	for _, name := range []string{step.Group, event.Group} {
		if name != "" {
			return max(0, slices.IndexFunc(r.Plan.Groups, func(g scenarios.GroupPlan) bool { return g.Name == name }))
		}
	}
	return 0
}

func (r *Resolver) lookUp(names []string, in scope) []int {
	var nodes []int
	for _, name := range names {
		nodes = append(nodes, r.members(name, in)...)
	}
	slices.Sort(nodes)
	return slices.DeleteFunc(slices.Compact(nodes), func(node int) bool { return node < 0 })
}

func (r *Resolver) members(name string, in scope) []int {
	switch group, event := in.group, in.event; name {
	case scenarios.CurrentMaster:
		return []int{r.Master(group)}
	case scenarios.Leader:
		return []int{r.Leader(group)}
	case scenarios.CurrentReplicas:
		g, master := &r.Plan.Groups[group], r.Master(group)
		return slices.DeleteFunc(append([]int{g.Master}, g.Replicas...), func(node int) bool { return node == master })
	case scenarios.AllSentinels:
		return r.where(func(node int) bool { return r.Plan.Nodes[node].Sentinel != nil })
	case scenarios.AllClients:
		return r.Plan.Groups[group].Clients
	case scenarios.MasterHost:
		return r.withHostMates(r.lookUp([]string{scenarios.CurrentMaster}, in))
	case scenarios.TakenDown:
		return r.takenDown(in.step)
	case scenarios.EventNode:
		return r.Plan.Members[event.Node]
	case scenarios.EventSubject:
		return r.Plan.Members[event.Subject]
	}
	if r.Moved == nil {
		return r.Plan.Members[name]
	}
	return slices.DeleteFunc(slices.Clone(r.Plan.Members[name]), func(i int) bool {
		node := &r.Plan.Nodes[i]
		return node.Host == name && node.Pod != name && r.Moved(i)
	})
}

// withPodMates leaves out the nodes that are in no pod.
func (r *Resolver) withPodMates(nodes []int, wholeWorkloads bool) (mates []int) {
	for _, w := range r.Plan.Workloads {
		var all []int
		named := false
		for _, pod := range w.Members {
			isNamed := slices.ContainsFunc(pod.Containers, func(node int) bool { return has(nodes, node) })
			if named = named || isNamed; isNamed || wholeWorkloads {
				all = append(all, pod.Containers...)
			}
		}
		if named {
			mates = append(mates, all...)
		}
	}
	slices.Sort(mates)
	return mates
}

func (r *Resolver) where(chosen func(node int) bool) (nodes []int) {
	for node := range r.Plan.Nodes {
		if chosen(node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (r *Resolver) withHostMates(nodes []int) []int {
	hosts := make([]string, len(nodes))
	for i, node := range nodes {
		if hosts[i] = r.Plan.Nodes[node].Host; r.Moved != nil && r.Moved(node) {
			hosts[i] = r.Plan.Nodes[node].Pod
		}
	}
	return r.lookUp(hosts, scope{})
}

func (r *Resolver) sides(names [][]string, in scope) [][]int {
	sides, named := make([][]int, len(names)), make([]bool, len(r.Plan.Nodes))
	for i := range names {
		sides[i] = r.lookUp(names[i], in)
		for _, node := range sides[i] {
			named[node] = true
		}
	}
	for i := range names {
		if slices.Contains(names[i], scenarios.Others) {
			sides[i] = append(sides[i], r.where(func(node int) bool { return !named[node] })...)
			slices.Sort(sides[i])
		}
	}
	return sides
}

func (r *Resolver) ends(link scenarios.Link, in scope) [2][]int {
	return [2][]int(r.sides([][]string{link.Between[:1], link.Between[1:]}, in))
}

func (r *Resolver) matches(step *scenarios.Step, event *record.Event) bool {
	when := step.When
	if when.Event != "" && when.Event != string(event.Kind) || step.Group != "" && event.Group != "" && step.Group != event.Group {
		return false
	}
	is := func(wanted, name string) bool {
		return wanted == "" || slices.ContainsFunc(r.members(wanted, scope{step, r.group(step, event), event}), func(node int) bool {
			return node >= 0 && r.Plan.Nodes[node].Name == name
		})
	}
	return is(when.Node, event.Node) && is(when.Subject, event.Subject)
}

// Record describes a firing for the run's result, with roles replaced by who had them.
func (r *Resolver) Record(f Firing, at time.Duration, index int) record.FiredStep {
	fired := record.FiredStep{At: at, Until: at + f.Step.For, By: f.Step.By, Index: index, Action: f.Step.Action, Nodes: r.names(f.Nodes)}
	for _, side := range f.Sides {
		fired.Sides = append(fired.Sides, r.names(side))
	}
	isRole := func(name string) bool { return r.Plan.Members[name] == nil && name != scenarios.Others }
	named := *f.Step
	named.Targets, named.Sides = slices.Clone(named.Targets), slices.Clone(named.Sides)
	for i, side := range fired.Sides {
		switch {
		case len(side) == 0 || !slices.ContainsFunc(f.Step.Ends()[i], isRole):
		case named.Sides != nil:
			named.Sides[i] = side
		default:
			named.Targets[i] = strings.Join(side, " ")
		}
	}
	if slices.ContainsFunc(named.Targets, isRole) && f.Sides == nil {
		if named.Targets = fired.Nodes; len(named.Targets) == 0 {
			named.Targets = []string{"nobody (no " + strings.Join(f.Step.Targets, ", no ") + ")"}
		}
	}
	fired.Text = named.Describe()
	return fired
}

func (r *Resolver) names(nodes []int) (names []string) {
	for _, node := range nodes {
		names = append(names, r.Plan.Nodes[node].Name)
	}
	return names
}

// Words splits a command step, and puts an address where it names a node or the current master.
func (r *Resolver) Words(f Firing, host func(node int) string) []string {
	words, _ := redistext.Split(f.Step.Command) // the plan has been checked
	at := 0
	switch verb := strings.ToUpper(strings.Join(words[:min(2, len(words))], " ")); {
	case strings.HasPrefix(verb, "REPLICAOF "), strings.HasPrefix(verb, "SLAVEOF "):
		at = 1
	case verb == "SENTINEL MONITOR":
		at = 3
	case strings.HasPrefix(verb, "FAILOVER "):
		at = slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, "to") }) + 1
	}
	if len(words) > 2 && strings.EqualFold(words[0], "sentinel") {
		words[2] = r.Plan.MasterName(words[2])
	}
	if at > 0 && at < len(words) {
		if node := r.Node(words[at], f.Group); node >= 0 {
			words[at] = host(node)
		}
	}
	return words
}

// Node looks up a node's name or current-master. It gives -1 for anything else.
func (r *Resolver) Node(name string, group int) int {
	if name == scenarios.CurrentMaster {
		return r.Master(group)
	}
	if nodes := r.Plan.Members[name]; len(nodes) == 1 && r.Plan.Nodes[nodes[0]].Name == name {
		return nodes[0]
	}
	return -1
}
