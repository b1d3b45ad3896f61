package scenarios

import (
	"maps"
	"slices"
	"time"
)

// Clone returns a deep copy.
func (s *Scenario) Clone() *Scenario {
	c := *s
	c.Seed, c.Replay = copyOf(c.Seed), copyOf(c.Replay)
	c.Cluster = Cluster{c.Cluster.Master, c.Cluster.Replicas.clone(), c.Cluster.Sentinels.clone(), c.Cluster.Clients.clone()}
	c.Groups = cloneList(c.Groups, Group.clone)
	c.Hosts, c.Zones = cloneList(c.Hosts, Place.clone), cloneList(c.Zones, Place.clone)
	c.Sentinel, c.Redis, c.Client = maps.Clone(c.Sentinel), maps.Clone(c.Redis), maps.Clone(c.Client)
	c.Nodes = cloneMap(c.Nodes, maps.Clone)
	c.Network = c.Network.clone()
	if c.DNS != nil {
		c.DNS = new(c.DNS.clone())
	}
	c.Steps = cloneList(c.Steps, Step.Clone)
	c.Expect = c.Expect.clone()
	return &c
}

// Clone returns a deep copy.
func (s Step) Clone() Step {
	s.When, s.Targets, s.Sides = copyOf(s.When), slices.Clone(s.Targets), cloneList(s.Sides, slices.Clone)
	s.Network, s.DNS, s.Boot.Set = s.Network.clone(), s.DNS.clone(), maps.Clone(s.Boot.Set)
	return s
}

func (n *Nodes) clone() *Nodes {
	if n == nil {
		return nil
	}
	return &Nodes{n.Count, slices.Clone(n.Names)}
}

func (g Group) clone() Group {
	g.Replicas, g.Clients, g.WatchedBy = g.Replicas.clone(), g.Clients.clone(), slices.Clone(g.WatchedBy)
	g.Sentinel, g.Redis, g.Client = maps.Clone(g.Sentinel), maps.Clone(g.Redis), maps.Clone(g.Client)
	g.Overrides = cloneMap(g.Overrides, maps.Clone)
	return g
}

func (p Place) clone() Place { return Place{p.Name, slices.Clone(p.Members)} }

func (n Network) clone() Network {
	links := cloneList(n.Links, func(l Link) Link { return Link{l.Between, l.clone()} })
	return Network{n.Quality.clone(), n.CrossZone.clone(), links, copyOf(n.SynLinearTimeouts)}
}

func (q Quality) clone() Quality { return Quality{copyOf(q.Latency), copyOf(q.Jitter), copyOf(q.Loss)} }

func (d DNS) clone() DNS {
	d.Lookup, d.FailedLookup = copyOf(d.Lookup), copyOf(d.FailedLookup)
	if d.Fail != nil {
		d.Fail = new(slices.Clone(*d.Fail))
	}
	return d
}

func (e Expect) clone() Expect {
	e.Outcome = e.Outcome.clone()
	e.Groups, e.Clients = cloneMap(e.Groups, Outcome.clone), cloneMap(e.Clients, ClientOutcome.clone)
	e.Events = cloneList(e.Events, func(event EventExpectation) EventExpectation {
		event.Before, event.Count = copyOf(event.Before), cloneBounds(event.Count)
		return event
	})
	e.Replies = cloneList(e.Replies, func(reply ReplyExpectation) ReplyExpectation {
		reply.Before = copyOf(reply.Before)
		return reply
	})
	return e
}

func (o Outcome) clone() Outcome {
	o.Master, o.Converges, o.ClientOutcome = slices.Clone(o.Master), copyOf(o.Converges), o.ClientOutcome.clone()
	o.Failovers, o.Elections = cloneBounds(o.Failovers), cloneBounds(o.Elections)
	o.FailoverTime, o.TwoMasters, o.NoMaster = cloneBounds(o.FailoverTime), cloneBounds(o.TwoMasters), cloneBounds(o.NoMaster)
	return o
}

func (o ClientOutcome) clone() ClientOutcome {
	return ClientOutcome{cloneBounds(o.WriteOutage), cloneBounds(o.LostWrites)}
}

func cloneBounds[T int64 | time.Duration](b *Bounds[T]) *Bounds[T] {
	if b == nil {
		return nil
	}
	return &Bounds[T]{copyOf(b.Min), copyOf(b.Max)}
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func cloneList[T any](list []T, clone func(T) T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = clone(list[i])
	}
	return list
}

func cloneMap[T any](m map[string]T, clone func(T) T) map[string]T {
	m = maps.Clone(m)
	for name, value := range m {
		m[name] = clone(value)
	}
	return m
}
