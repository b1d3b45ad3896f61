package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/layout"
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
	nodes   []*layout.Node
}

// key names the same failure in a layout that a remedy has changed.
func (f failure) key() string { return string(f.fault) + " " + strings.Join(f.targets, " ") }

// heals reports whether the failure ends by itself, after the timeline's hold.
func (f failure) heals() bool { return f.fault == Cut || f.fault == Freeze }

// hits counts the nodes with a role that the failure takes away.
func (f failure) hits(role layout.Role) int {
	if f.fault == Manual {
		return 0
	}
	return len((&layout.Layout{Nodes: f.nodes}).WithRole(role))
}

// failuresOf lists what can go wrong in a deployment, the plainest first.
func failuresOf(d *deployment, faults []Fault) []failure {
	all := []failure{{fault: None}}
	meet := func(place, name string, nodes []*layout.Node, faults ...Fault) {
		for _, fault := range faults {
			all = append(all, failure{fault: fault, targets: []string{name}, place: place, nodes: nodes})
		}
	}
	nodes := servers(d.Layout)
	for _, node := range nodes {
		meet("", node.Name, []*layout.Node{node}, Crash, Restart, Cut)
	}
	hosts := layout.ByHost(nodes)
	for _, host := range hosts {
		meet("host", host.Name, host.Nodes, PowerOff)
		if host.Name != host.Nodes[0].Name {
			meet("host", host.Name, host.Nodes, Crash, Restart, Cut)
		}
	}
	for _, zone := range layout.ByZone(nodes) {
		meet("zone", zone.Name, zone.Nodes, PowerOff, Crash, Restart, Cut)
	}
	meet("", d.master.Name, []*layout.Node{d.master}, Freeze)
	if len(d.sentinels) > 0 {
		meet("", d.sentinels[0].Name, d.sentinels[:1], Manual)
	}
	for i, first := range hosts {
		for _, second := range hosts[i+1:] {
			targets := []string{min(first.Name, second.Name), max(first.Name, second.Name)}
			all = append(all, failure{fault: Pair, targets: targets, place: "host", nodes: slices.Concat(first.Nodes, second.Nodes)})
		}
	}
	return slices.DeleteFunc(all, func(f failure) bool { return f.fault != None && !slices.Contains(faults, f.fault) })
}

// subject says who fails, such as "host a (m1, s1)".
func (f failure) subject() string {
	const fewNodes = 4
	names := func(nodes []*layout.Node, between string) string {
		if len(nodes) > fewNodes {
			return fmt.Sprintf("%d processes", len(nodes))
		}
		return strings.Join(shortNames(nodes...), between)
	}
	switch {
	case f.fault == Pair:
		hosts := layout.ByHost(f.nodes)
		return fmt.Sprintf("two hosts (%s, %s)", names(hosts[0].Nodes, "+"), names(hosts[1].Nodes, "+"))
	case f.place == "":
		return string(f.nodes[0].Role) + " " + names(f.nodes, "")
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
	config := d.data(d.master)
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
func (f failure) scenario(d *deployment, t timeline, end time.Duration) *scenarios.Scenario {
	l := d.Layout
	step := scenarios.Step{At: faultAt, Action: scenarios.Action(f.fault), Targets: f.targets}
	switch f.fault {
	case Pair:
		step.Action = scenarios.PowerOff
	case Freeze:
		step.Action, step.For = scenarios.Pause, t.hold
	case Manual:
		step.Action, step.Command = scenarios.Command, "SENTINEL FAILOVER "+d.master.Group
	case Cut:
		side := slices.Clone(f.targets)
		if f.hits(layout.Master) > 0 {
			l = l.Clone()
			side = append(side, addNeighbour(l).Name)
		}
		step = scenarios.Step{At: faultAt, Action: scenarios.Partition, Sides: [][]string{side, {scenarios.Others}}}
	}
	s := l.Scenario()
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
func addNeighbour(l *layout.Layout) *layout.Node {
	probe := l.WithRole(layout.Client)[0]
	settings := scenarios.Settings{"kind": pinned}
	for _, name := range []string{"write-every", "value-size", "password", "wait-replicas", "wait-timeout"} {
		if value, ok := probe.Settings[name]; ok {
			settings[name] = value
		}
	}
	return add(l, layout.Node{Role: layout.Client, Group: probe.Group, Settings: settings}, "c")
}
