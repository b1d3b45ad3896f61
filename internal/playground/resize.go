package playground

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// names is a set of nodes, pods, hosts and zones.
type names map[string]bool

func (n names) has(name string) bool { return n[name] }

func (n names) from(list []string) []string { return slices.DeleteFunc(list, n.has) }

// followNodes keeps the rest of a scenario valid, and meaning what it did, after nodes came or went.
func (d *draft) followNodes() error {
	s := d.scenario
	d.keepNames()
	bare := scenarios.Scenario{Duration: s.Duration, Cluster: s.Cluster}
	for _, g := range s.Groups {
		bare.Groups = append(bare.Groups, scenarios.Group{Name: g.Name, Count: g.Count, Master: g.Master, Replicas: g.Replicas, Clients: g.Clients})
	}
	now, err := bare.Resolve()
	if err != nil {
		return err
	}
	gone := names{}
	for _, n := range d.plan.Nodes {
		if _, stays := now.Members[n.Name]; !stays {
			gone[n.Name] = true
		}
	}
	added := slices.DeleteFunc(slices.Clone(now.Nodes), func(n scenarios.Node) bool { return d.plan.Members[n.Name] != nil })
	if len(gone) > 0 {
		if err := d.forget(gone, &bare); err != nil {
			return err
		}
	}
	if len(gone) == 0 && len(added) > 0 {
		d.welcome(added, now)
	}
	return nil
}

// keepNames lets a number shorten or lengthen a list of names, and not replace it.
func (d *draft) keepNames() {
	s, old := d.scenario, d.plan.Scenario
	keep := func(now, was *scenarios.Nodes, prefix string) {
		if now == nil || was == nil || now.Count == 0 || now.Count > scenarios.MaxClients || len(was.Names) == 0 {
			return
		}
		kept := slices.Clone(was.Names[:min(now.Count, len(was.Names))])
		for n := len(kept) + 1; len(kept) < now.Count; n++ {
			if name := prefix + strconv.Itoa(n); d.plan.Members[name] == nil {
				kept = append(kept, name)
			}
		}
		*now = *scenarios.Named(kept...)
	}
	keep(s.Cluster.Replicas, old.Cluster.Replicas, "r")
	keep(s.Cluster.Sentinels, old.Cluster.Sentinels, "s")
	keep(s.Cluster.Clients, old.Cluster.Clients, "c")
	for i, g := range s.Groups {
		if i < len(old.Groups) && old.Groups[i].Name == g.Name {
			keep(g.Replicas, old.Groups[i].Replicas, g.Name+"-r")
			keep(g.Clients, old.Groups[i].Clients, g.Name+"-c")
		}
	}
}

// forget takes nodes out of all that names them. bare has the nodes that are left, and nothing else.
func (d *draft) forget(gone names, bare *scenarios.Scenario) error {
	s := d.scenario
	maps.DeleteFunc(s.Nodes, func(name string, _ scenarios.Settings) bool { return gone[name] })
	for i := range s.Groups {
		g := &s.Groups[i]
		if g.WatchedBy = gone.from(g.WatchedBy); g.WatchedBy != nil && len(g.WatchedBy) == 0 {
			return fmt.Errorf("no sentinel would be left to watch %s; change its watched-by first", g.Name)
		}
		maps.DeleteFunc(g.Overrides, func(name string, _ scenarios.Settings) bool { return gone[name] })
	}
	for i := 0; i < len(s.Workloads); i++ {
		w := &s.Workloads[i]
		listed := len(w.Pods) > 0
		if w.Pods = gone.fromEach(w.Pods); listed && len(w.Pods) == 0 {
			s.Workloads, i = slices.Delete(s.Workloads, i, i+1), i-1
		}
	}
	s.Workloads = orNil(s.Workloads)
	bare.Workloads = s.Workloads
	withPods, err := bare.Resolve()
	if err != nil {
		return err
	}
	for _, w := range d.plan.Workloads {
		gone[w.Name] = withPods.Members[w.Name] == nil
		for _, pod := range w.Members {
			gone[pod.Name] = withPods.Members[pod.Name] == nil
		}
	}
	s.Hosts = gone.fromPlaces(s.Hosts)
	if s.Zones = gone.fromPlaces(s.Zones); s.Zones == nil {
		s.Network.CrossZone = scenarios.Quality{}
	}
	gone.fromSurroundings(&s.Network, s.DNS)
	if len(s.Nodes) == 0 {
		s.Nodes = nil
	}
	calm := *s
	calm.Steps, calm.Expect = nil, scenarios.Expect{}
	plan, err := calm.Resolve()
	if err != nil {
		return err
	}
	d.forgetInSteps(gone, plan)
	d.forgetInExpect(gone, plan)
	return nil
}

func orNil[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

func (n names) fromEach(lists [][]string) (left [][]string) {
	for _, list := range lists {
		if list = n.from(list); len(list) > 0 {
			left = append(left, list)
		}
	}
	return left
}

// fromPlaces adds to the set the places that are left empty.
func (n names) fromPlaces(places []scenarios.Place) (left []scenarios.Place) {
	for _, place := range places {
		if place.Members = n.from(place.Members); len(place.Members) > 0 {
			left = append(left, place)
		} else {
			n[place.Name] = true
		}
	}
	return left
}

func (n names) fromSurroundings(network *scenarios.Network, dns *scenarios.DNS) {
	network.Links = orNil(slices.DeleteFunc(network.Links, func(l scenarios.Link) bool { return n[l.Between[0]] || n[l.Between[1]] }))
	if dns != nil && dns.Fail != nil {
		*dns.Fail = n.from(*dns.Fail)
	}
}

func (d *draft) forgetInSteps(gone names, plan *scenarios.Plan) {
	s := d.scenario
	var removed []string
	for i := len(s.Steps) - 1; i >= 0; i-- {
		step, was := &s.Steps[i], s.Steps[i].Describe()
		step.Targets, step.Sides = orNil(gone.from(step.Targets)), gone.fromEach(step.Sides)
		gone.fromSurroundings(&step.Network, &step.DNS)
		var conditions []scenarios.Condition
		for _, c := range step.WaitFor {
			aboutAll := len(c.Nodes) == 0
			if c.Nodes = gone.from(c.Nodes); aboutAll || len(c.Nodes) > 0 {
				conditions = append(conditions, c)
			}
		}
		if step.WaitFor = conditions; plan.CheckStep(*step) != nil {
			removed = append(removed, strconv.Quote(was))
			d.remove(i)
		}
	}
	if slices.Reverse(removed); len(removed) > 0 {
		d.note("Removed %s about nodes that are gone: %s.", text.Count(len(removed), "step"), text.List(removed, 3))
	}
}

func (d *draft) forgetInExpect(gone names, plan *scenarios.Plan) {
	e := &d.scenario.Expect
	groupGone := func(name string) bool {
		return name != "" && !slices.ContainsFunc(plan.Groups, func(g scenarios.GroupPlan) bool { return g.Name == name })
	}
	e.Master = orNil(gone.from(e.Master))
	maps.DeleteFunc(e.Groups, func(name string, _ scenarios.Outcome) bool { return groupGone(name) })
	for _, group := range plan.Groups {
		if outcome, expected := e.Groups[group.Name]; expected {
			if outcome.Master = orNil(gone.from(outcome.Master)); len(group.Clients) == 0 {
				outcome.ClientOutcome = scenarios.ClientOutcome{}
			}
			e.Groups[group.Name] = outcome
		}
	}
	if maps.DeleteFunc(e.Clients, func(name string, _ scenarios.ClientOutcome) bool { return gone[name] }); len(e.Clients) == 0 {
		e.Clients = nil
	}
	if len(namesOf(plan, "client")) == 0 {
		e.ClientOutcome = scenarios.ClientOutcome{}
	}
	e.Events = orNil(slices.DeleteFunc(e.Events, func(x scenarios.EventExpectation) bool { return gone[x.Node] || gone[x.Subject] || groupGone(x.Group) }))
	e.Replies = orNil(slices.DeleteFunc(e.Replies, func(x scenarios.ReplyExpectation) bool { return gone[x.Node] }))
	if !reflect.DeepEqual(*e, d.plan.Scenario.Expect) {
		d.note("The expect section no longer speaks of the nodes that are gone.")
	}
}

// welcome gives new nodes a place where the scenario lists every node, or every one of their kind.
func (d *draft) welcome(added []scenarios.Node, now *scenarios.Plan) {
	s, old := d.scenario, d.plan
	var partitions []*scenarios.Step
	for i := range s.Steps {
		if step := &s.Steps[i]; len(step.Sides) > 0 && len(d.members(slices.Concat(step.Sides...))) == len(old.Nodes) {
			partitions = append(partitions, step)
		}
	}
	var list []string
	for len(added) > 0 { // a plan lists the nodes of one kind and group together
		first, alike, peers := added[0], []string{}, names{}
		isAlike := func(n *scenarios.Node) bool { return kindOf(n) == kindOf(&first) && n.Group == first.Group }
		for ; len(added) > 0 && isAlike(&added[0]); added = added[1:] {
			alike = append(alike, added[0].Name)
		}
		for i := range now.Nodes {
			if peer := &now.Nodes[i]; isAlike(peer) && old.Members[peer.Name] != nil {
				peers[peer.Name] = true
			}
		}
		for _, step := range partitions {
			side := d.sideWithMost(step.Sides, peers)
			step.Sides[side] = append(step.Sides[side], alike...)
		}
		d.joinWorkload(alike, kindOf(&first), peers)
		if first.Data != nil && first.Group == 0 && len(s.Expect.Master) > 1 &&
			!slices.ContainsFunc(old.Groups[0].Replicas, func(i int) bool { return !slices.Contains(s.Expect.Master, old.Nodes[i].Name) }) {
			s.Expect.Master = append(s.Expect.Master, alike...)
		}
		list = append(list, alike...)
	}
	if len(partitions) > 0 {
		d.note("In each partition, %s joined the side with most nodes of that kind.", text.List(list, 6))
	}
	if len(s.Hosts)+len(s.Zones) > 0 {
		d.note("No host or zone lists %s yet.", text.List(list, 6))
	}
}

// members gives the nodes that names stood for before the edit.
func (d *draft) members(list []string) names {
	found := names{}
	for _, name := range list {
		for _, i := range d.plan.Members[name] {
			found[d.plan.Nodes[i].Name] = true
		}
	}
	return found
}

// sideWithMost breaks a tie for the larger side.
func (d *draft) sideWithMost(sides [][]string, peers names) (best int) {
	var most [2]int
	for i, side := range sides {
		members := d.members(side)
		score := [2]int{0, len(members)}
		for name := range members {
			if peers[name] {
				score[0]++
			}
		}
		if slices.Compare(score[:], most[:]) >= 0 {
			best, most = i, score
		}
	}
	return best
}

// joinWorkload gives nodes pods, if a workload lists the pods of their peers. Others pair their nodes by themselves.
func (d *draft) joinWorkload(added []string, kind string, peers names) {
	i := slices.IndexFunc(d.scenario.Workloads, func(w scenarios.Workload) bool { return slices.ContainsFunc(slices.Concat(w.Pods...), peers.has) })
	if i < 0 {
		return
	}
	w := &d.scenario.Workloads[i]
	for _, name := range added {
		lacksOne := slices.IndexFunc(w.Pods, func(pod []string) bool {
			other, existed := d.plan.Index(pod[0])
			return len(pod) < len(w.Pods[0]) && existed && kindOf(&d.plan.Nodes[other]) != kind
		})
		if lacksOne < 0 {
			w.Pods = append(w.Pods, []string{name})
		} else {
			w.Pods[lacksOne] = append(w.Pods[lacksOne], name)
		}
	}
}
