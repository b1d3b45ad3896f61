package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// Fault is a kind of failure.
type Fault string

// The kinds of failure.
const (
	Crash    Fault = "crash"
	PowerOff Fault = "power-off"
	Restart  Fault = "restart"
	Cut      Fault = "cut"
	Freeze   Fault = "freeze"
	Manual   Fault = "manual-failover"
	Pair     Fault = "pair"  // two hosts lose power together
	None     Fault = "none"  // always tried, as some settings cannot keep a healthy group working
	Stall    Fault = "stall" // always tried, if the load has any
)

// Faults lists the kinds of failure that can be chosen.
var Faults = []Fault{Crash, PowerOff, Restart, Cut, Freeze, Manual, Pair, DeletePod, Rollout, Drain, Liveness, AllPods}

// The names, in a row, of the run with no failure and of the two ways to fail over by hand.
const (
	NothingFails = "nothing fails"
	ByCommand    = "SENTINEL FAILOVER by hand"
	ByRecipe     = "a planned failover, by the recipe"
)

// faultAt leaves the clients time to connect and to have writes that can be lost.
const faultAt = 5 * time.Second

// failure is one thing that can go wrong in a deployment.
type failure struct {
	in        *deployment
	fault     Fault
	targets   []string // as a step names them
	place     string   // "host" or "zone"; empty for a process
	nodes     nodes
	stall     []scenarios.Step
	successor bool // it strikes a replica that has become the master
	// slowLookups: names that are gone are slow to fail.
	slowLookups bool
}

// key names the same failure in a deployment that a remedy has changed.
func (f failure) key() string { return fmt.Sprint(f.fault, f.targets, f.successor, f.slowLookups) }

// heals reports whether the failure ends by itself. The others that last must be repaired.
func (f failure) heals() bool { return f.fault == Cut || f.fault == Freeze }

// lasts reports whether the failure goes on for the deployment's hold.
func (f failure) lasts() bool {
	return f.heals() || f.fault == Crash || f.fault == PowerOff || f.fault == Pair
}

// hits counts those of some nodes that the failure takes away.
func (f failure) hits(some nodes) int { return len(some) - len(some.without(f.nodes...)) }

func (f failure) hitsMaster() bool { return f.hits(f.in.masters) > 0 }

// failuresOf lists what can go wrong in a deployment, the plainest first.
func failuresOf(d *deployment, faults []Fault) []failure {
	var all []failure
	meet := func(place, name string, hit nodes, faults ...Fault) {
		for _, fault := range faults {
			all = append(all, failure{in: d, fault: fault, targets: []string{name}, place: place, nodes: hit})
		}
	}
	for _, node := range d.servers {
		meet("", node.Name, nodes{node}, Crash, Restart, Cut)
	}
	hosts := d.servers.hosts()
	for _, host := range hosts {
		meet("host", host.name, host.nodes, PowerOff)
		if host.name != host.nodes[0].Name {
			meet("host", host.name, host.nodes, Crash, Restart, Cut)
		}
	}
	for _, zone := range d.servers.zones() {
		meet("zone", zone.name, zone.nodes, PowerOff, Crash, Restart, Cut)
	}
	meet("", d.master.Name, nodes{d.master}, Freeze)
	meet("", d.sentinels[0].Name, nil, Manual)
	for i, first := range hosts {
		for _, second := range hosts[i+1:] {
			targets := []string{min(first.name, second.name), max(first.name, second.name)}
			all = append(all, failure{in: d, fault: Pair, targets: targets, place: "host", nodes: slices.Concat(first.nodes, second.nodes)})
		}
	}
	all = slices.DeleteFunc(withWorkloads(d, append(all, successorFailures(d)...)), func(f failure) bool {
		crashes := f.fault == Restart && inPod(f.nodes[0]) && slices.Contains(faults, Crash)
		return !slices.Contains(faults, f.fault) && !crashes
	})
	for i, steps := range d.stalls {
		all = append(all, failure{in: d, fault: Stall, targets: []string{fmt.Sprint(i)}, stall: steps})
	}
	return slices.Insert(all, 0, failure{in: d, fault: None})
}

// subject says who fails, such as "host a (m1+s1)".
func (f failure) subject() string {
	const fewNodes = 4
	names := func(nodes nodes) string {
		if len(nodes) > fewNodes {
			return fmt.Sprintf("%d processes", len(nodes))
		}
		return strings.Join(f.in.shortNames(nodes...), "+")
	}
	switch {
	case f.fault == Pair:
		hosts := f.nodes.hosts()
		return fmt.Sprintf("two hosts (%s, %s)", names(hosts[0].nodes), names(hosts[1].nodes))
	case f.successor:
		return "the next master, " + names(f.nodes) + ","
	case f.place == "":
		return f.in.role(f.nodes[0]) + " " + names(f.nodes)
	case f.targets[0] == f.nodes[0].Name:
		return names(f.nodes) + "'s host"
	}
	return fmt.Sprintf("%s %s (%s)", f.place, f.targets[0], names(f.nodes))
}

func (f failure) String() string {
	switch {
	case f.containerText() != "":
		return f.containerText()
	case f.fault == None:
		return NothingFails
	case f.fault == Manual && f.in.recipe:
		return ByRecipe
	case f.fault == Manual:
		return ByCommand
	case f.fault == Stall && len(f.stall) > 1:
		return "the network has its recurring faults"
	case f.fault == Stall:
		who := strings.Replace(strings.Join(f.stall[0].Targets, "+"), "current-", "the ", 1)
		return who + " stalls for " + text.Duration(f.stall[0].For)
	}
	return f.subject() + " " + faultVerbs[f.fault]
}

var faultVerbs = map[Fault]string{
	Crash: "crashes", PowerOff: "loses power", Restart: "restarts at once",
	Cut: "is cut off", Freeze: "freezes", Pair: "lose power",
}

// steps make the failure happen. One that lasts is over after the hold, unless it is to go on for good.
func (f failure) steps(forGood bool) (steps []scenarios.Step) {
	if steps := f.containerSteps(forGood); steps != nil {
		return steps
	}
	d := f.in
	step := scenarios.Step{At: faultAt, Action: scenarios.Action(f.fault), Targets: f.targets}
	repair := scenarios.Step{At: faultAt + d.hold, Action: scenarios.Restart, Targets: f.targets}
	switch f.fault {
	case None:
		return nil
	case Restart:
		return []scenarios.Step{step}
	case Stall:
		for _, step := range f.stall {
			step.At, step.Every, step.Times = faultAt+step.At-f.stall[0].At, 0, 0
			steps = append(steps, step)
		}
		return steps
	case Manual:
		if d.recipe {
			return d.PlannedFailover(0).Steps(faultAt)
		}
		step.Action, step.Command = scenarios.Command, "SENTINEL FAILOVER "+d.Groups[0].MasterName
		return []scenarios.Step{step}
	case Freeze:
		if step.Action, step.For = scenarios.Pause, d.hold; forGood {
			step.For += d.patience + time.Minute
		}
		return []scenarios.Step{step}
	case Pair:
		step.Action = scenarios.PowerOff
	case Cut:
		step = scenarios.Step{At: faultAt, Action: scenarios.Partition, Sides: [][]string{slices.Clone(f.targets), {scenarios.Others}}}
		repair = scenarios.Step{At: repair.At, Action: scenarios.Heal}
	}
	if forGood {
		return []scenarios.Step{step}
	}
	return []scenarios.Step{step, repair}
}

// over is when the failure has ended, if it does not go on for good.
func (f failure) over() time.Duration {
	if f.lasts() || f.fault == None {
		return faultAt + f.in.hold
	}
	steps := f.steps(false)
	return steps[len(steps)-1].At + steps[len(steps)-1].For
}

// scenario is the failure as an ordinary scenario that runs until the given time.
func (f failure) scenario(end time.Duration, forGood bool) *scenarios.Scenario {
	s := f.in.Scenario.Clone()
	s.Description, s.Duration = f.String(), end
	s.Steps = slices.DeleteFunc(f.steps(forGood), func(step scenarios.Step) bool { return step.At > end })
	if f.slowLookups && s.DNS != nil {
		s.DNS.FailedLookup = new(slowLookup)
	}
	if f.fault == Cut && f.hitsMaster() {
		side := &s.Steps[0].Sides[0]
		*side = append(*side, addNeighbours(f.in, s)...)
	}
	return s
}

// addNeighbours adds, for each client, one that is cut off with the master and goes on writing to it. As
// they are pinned, their lost writes count and their outage does not.
func addNeighbours(d *deployment, s *scenarios.Scenario) (names []string) {
	all := slices.Clone(d.all)
	s.Client = nil // the common settings must not reach the neighbours
	for _, client := range d.clients {
		name := all.freeName(prefix(s, 0) + "c")
		setOwn(s, client.Name, client.Settings)
		setOwn(s, name, withSetting(onlyWriteSettings(client.Settings), "kind", pinned))
		all, names = append(all, &scenarios.Node{Name: name, Host: name, Client: client.Client}), append(names, name)
	}
	arrange(s, all)
	return names
}
