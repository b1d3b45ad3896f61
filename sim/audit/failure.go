package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
	Pair     Fault = "pair" // two hosts lose power together
	None     Fault = "none" // always tried, as some settings cannot keep a healthy group working
)

// Faults lists the kinds of failure that can be chosen.
var Faults = []Fault{Crash, PowerOff, Restart, Cut, Freeze, Manual, Pair}

// faultAt leaves the clients time to connect and to have writes that can be lost.
const faultAt = 5 * time.Second

// failure is one thing that can go wrong in a layout.
type failure struct {
	fault   Fault
	targets []string // as a step names them
	place   string   // "host" or "zone"; empty for a process
	nodes   nodes
	in      *deployment
}

// key names the same failure in a layout that a remedy has changed.
func (f failure) key() string { return string(f.fault) + " " + strings.Join(f.targets, " ") }

// heals reports whether the failure ends by itself, after the timeline's hold.
func (f failure) heals() bool { return f.fault == Cut || f.fault == Freeze }

// hits counts those of some nodes that the failure takes away.
func (f failure) hits(some nodes) int {
	if f.fault == Manual {
		return 0
	}
	return len(some) - len(some.without(f.nodes...))
}

func (f failure) hitsMaster() bool { return f.hits(f.in.masters) > 0 }

// failuresOf lists what can go wrong in a deployment, the plainest first.
func failuresOf(d *deployment, faults []Fault) []failure {
	all := []failure{{fault: None, in: d}}
	meet := func(place, name string, hit nodes, faults ...Fault) {
		for _, fault := range faults {
			all = append(all, failure{fault: fault, targets: []string{name}, place: place, nodes: hit, in: d})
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
	meet("", d.sentinels[0].Name, d.sentinels[:1], Manual)
	for i, first := range hosts {
		for _, second := range hosts[i+1:] {
			targets := []string{min(first.name, second.name), max(first.name, second.name)}
			all = append(all, failure{fault: Pair, targets: targets, place: "host", nodes: slices.Concat(first.nodes, second.nodes), in: d})
		}
	}
	return slices.DeleteFunc(all, func(f failure) bool { return f.fault != None && !slices.Contains(faults, f.fault) })
}

// subject says who fails, such as "host a (m1, s1)".
func (f failure) subject() string {
	const fewNodes = 4
	names := func(nodes nodes, between string) string {
		if len(nodes) > fewNodes {
			return fmt.Sprintf("%d processes", len(nodes))
		}
		return strings.Join(f.in.shortNames(nodes...), between)
	}
	switch {
	case f.fault == Pair:
		hosts := f.nodes.hosts()
		return fmt.Sprintf("two hosts (%s, %s)", names(hosts[0].nodes, "+"), names(hosts[1].nodes, "+"))
	case f.place == "":
		return f.in.role(f.nodes[0]) + " " + names(f.nodes, "")
	case f.targets[0] == f.nodes[0].Name:
		return names(f.nodes, "") + "'s host"
	}
	return fmt.Sprintf("%s %s (%s)", f.place, f.targets[0], names(f.nodes, "+"))
}

func (f failure) String() string {
	switch f.fault {
	case None:
		return "nothing fails"
	case Manual:
		return "SENTINEL FAILOVER by hand"
	}
	return f.subject() + " " + map[Fault]string{
		Crash: "crashes", PowerOff: "loses power", Restart: "restarts at once",
		Cut: "is cut off", Freeze: "freezes", Pair: "lose power",
	}[f.fault]
}

// timeline is how long failures last. A remedy is tried on the timeline of the original layout, so
// that figures compare.
type timeline struct {
	// hold is time enough to detect a failure, to fence the master and to fail over. Cuts and freezes
	// last this long.
	hold time.Duration
	// patience is how much longer a run goes on if it has not recovered: time for two more elections,
	// for a client's kernel to give up on a connect, and to load the data.
	patience time.Duration
}

// settle is time enough, after a heal, for connections to resume and an old master to be demoted.
const settle = 35 * time.Second

func timelineOf(d *deployment) timeline {
	const failover, retries, connect, longest = 20 * time.Second, 2, 135 * time.Second, 2 * time.Hour
	config := d.master.Data
	load := time.Duration(2*config.DataSize/config.LoadRate+config.DataSize/config.SyncRate) * time.Second
	return timeline{
		hold:     (max(d.downAfter, d.maxLag) + failover + 2*d.writeEvery).Round(5 * time.Second),
		patience: min(max(retries*2*d.failoverTimeout+settle, connect)+load, longest).Round(time.Second),
	}
}

func (t timeline) healAt() time.Duration { return faultAt + t.hold }

// end is when a run that goes well is over.
func (t timeline) end(f failure) time.Duration {
	if f.heals() {
		return t.healAt() + settle
	}
	return t.healAt()
}

// scenario is the failure as an ordinary scenario that runs until the given time.
func (f failure) scenario(t timeline, end time.Duration) *scenarios.Scenario {
	s := f.in.Scenario.Clone()
	step := scenarios.Step{At: faultAt, Action: scenarios.Action(f.fault), Targets: f.targets}
	switch f.fault {
	case Pair:
		step.Action = scenarios.PowerOff
	case Freeze:
		step.Action, step.For = scenarios.Pause, t.hold
	case Manual:
		step.Action, step.Command = scenarios.Command, "SENTINEL FAILOVER "+f.in.Groups[0].Name
	case Cut:
		side := slices.Clone(f.targets)
		if f.hitsMaster() {
			side = append(side, addNeighbour(f.in, s))
		}
		step = scenarios.Step{At: faultAt, Action: scenarios.Partition, Sides: [][]string{side, {scenarios.Others}}}
	}
	s.Description, s.Duration = f.String(), end
	if f.fault != None {
		s.Steps = append(s.Steps, step)
	}
	if f.fault == Cut && end > t.healAt() {
		s.Steps = append(s.Steps, scenarios.Step{At: t.healAt(), Action: scenarios.Heal})
	}
	return s
}

// addNeighbour adds a client that is cut off with the master and goes on writing to it. As it is
// pinned, its lost writes count and its outage does not.
func addNeighbour(d *deployment, s *scenarios.Scenario) string {
	name := d.all.freeName(prefix(s, 0) + "c")
	clients := d.all.where(isClient)
	for _, client := range clients { // the common settings must not reach the neighbour
		setOwn(s, client.Name, client.Settings)
	}
	s.Client = nil
	setOwn(s, name, scenarios.Settings{"kind": pinned})
	for _, setting := range []string{"write-every", "value-size", "password", "wait-replicas", "wait-timeout"} {
		if value, ok := clients[0].Settings[setting]; ok {
			s.Nodes[name][setting] = value
		}
	}
	arrange(s, append(slices.Clone(d.all), &scenarios.Node{Name: name, Host: name, Client: clients[0].Client}))
	return name
}
