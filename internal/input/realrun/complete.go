// Package realrun makes a History of a run on real servers. Such a run leaves the sentinels' events,
// each with no more than its time, node, kind and subject. The rest follows from those and from the
// scenario's steps, and is marked as inferred. What follows from neither is left unknown.
package realrun

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	simnode "github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

// run is a real run as far as it has been followed.
type run struct {
	*record.History
	now      time.Duration
	nodes    []*node // in the order of the plan
	byName   map[string]*node
	leaders  map[string]string   // the sentinel last elected, by group
	promoted map[[2]string]int64 // the epoch of a node's last promotion, by group and node
	resolver script.Resolver
	paths    *script.Paths
	schedule *script.Schedule
	waiting  []action       // by time
	causes   []record.Event // that the schedule has not seen yet
}

type node struct {
	*scenarios.Node
	index                  int
	state                  record.State
	saved                  record.State // a data node's role as its config file has it
	resumesAt, diskFailsTo time.Duration

	epoch       int64 // a sentinel's current one
	coordinated bool  // the last failover that it was asked for
	views       map[string]*view
}

// Complete makes a History of a real run of a plan. It does not change the result, and
// fails if that is not of this plan.
func Complete(plan *scenarios.Plan, result *record.Result) (*record.History, error) {
	own := *result
	own.Duration, own.Steps, own.Events = plan.Scenario.Duration, nil, causesFirst(result.Events)
	r := newRun(plan, &own)
	for _, e := range own.Events {
		if n := r.byName[e.Node]; n == nil || n.Sentinel == nil || e.Kind == "" || e.At < 0 || e.At > own.Duration {
			return nil, fmt.Errorf("the run is not of this scenario: it has the event %q from %q at %s", e.Kind, e.Node, text.Seconds(e.At))
		}
	}
	r.scheduleSteps(result.Steps)
	for i := range own.Events {
		r.advance(own.Events[i].At)
		r.readEvent(&own.Events[i], own.Events[i+1:])
	}
	r.advance(own.Duration)
	own.Clients = slices.Clone(own.Clients)
	for i := range own.Clients {
		own.Clients[i].Spans = joined(own.Clients[i].Spans)
	}
	r.Unknown.Writable, r.Unknown.Masters, r.Unknown.Outage = true, result.Groups == nil, result.Groups == nil
	if result.Groups == nil {
		r.summarize(result)
	}
	if err := r.Check(); err != nil {
		return nil, fmt.Errorf("the run is not of this scenario: %w", err)
	}
	return r.History, nil
}

// causesFirst orders events by time. A log's times are whole milliseconds, within which the sentinel
// that starts an election or sees a promotion goes first: the others only hear of it.
func causesFirst(events []record.Event) []record.Event {
	type moment struct {
		at   time.Duration
		node string
	}
	first := map[moment]int{}
	for _, e := range events {
		if e.Kind == sentinel.TryFailover || e.Kind == sentinel.PromotedReplica {
			first[moment{e.At, e.Node}] = -1
		}
	}
	return slices.SortedStableFunc(slices.Values(events), func(a, b record.Event) int {
		return cmp.Or(cmp.Compare(a.At, b.At), first[moment{a.At, a.Node}]-first[moment{b.At, b.Node}])
	})
}

func newRun(plan *scenarios.Plan, result *record.Result) *run {
	r := &run{
		History: &record.History{
			Result: result, Plan: plan, Tracks: make([]record.Track, len(plan.Nodes)),
			Directory: &record.Directory{Addrs: map[sentinel.Addr]string{}, IDs: map[sentinel.ID][]string{}},
		},
		byName: map[string]*node{}, leaders: map[string]string{}, promoted: map[[2]string]int64{}, paths: script.NewPaths(plan),
	}
	r.paths.RecordIn(r.History)
	r.resolver = script.Resolver{Plan: plan, Master: r.masterOf, Leader: func(group int) int {
		return slices.IndexFunc(r.nodes, func(n *node) bool { return n.Name == r.leaders[plan.Groups[group].Name] })
	}}
	r.resolver.Fired = func() []record.FiredStep { return r.Steps }
	for i := range plan.Nodes {
		n := &node{Node: &plan.Nodes[i], index: i, state: record.State{Status: record.Running}}
		r.nodes, r.byName[n.Name] = append(r.nodes, n), n
		who := r.instance(n.Name)
		if r.Directory.Addrs[who.Addr] = n.Name; n.Sentinel != nil {
			r.Directory.IDs[who.ID] = []string{n.Name}
		}
	}
	for _, n := range r.nodes {
		r.readOriginalConfig(n)
		if n.state = n.saved; n.Absent {
			n.state = record.State{Status: record.Absent}
		}
		r.track(n)
	}
	return r
}

// instance stands for a node in an event. A result keeps no addresses or ids, so the name serves as both.
func (r *run) instance(name string) sentinel.Instance {
	n := r.byName[name]
	if n == nil {
		var addr sentinel.Addr // no node had it
		if addr.UnmarshalText([]byte(name)) != nil {
			id, _ := sentinel.ParseID(name)
			return sentinel.Instance{Role: sentinel.Peer, ID: id}
		}
		if addr.Port != simnode.SentinelPort {
			return sentinel.Instance{Role: sentinel.Replica, Addr: addr}
		}
		return sentinel.Instance{Role: sentinel.Peer, Addr: addr}
	}
	if n.Sentinel == nil {
		return sentinel.Instance{Role: sentinel.Replica, Addr: sentinel.Addr{Host: name, Port: simnode.DataPort}}
	}
	return sentinel.Instance{Role: sentinel.Peer, Addr: sentinel.Addr{Host: name, Port: simnode.SentinelPort}, ID: sha1.Sum([]byte(name))}
}

// masterOf is the node named by the running sentinel with the highest config epoch, or -1.
func (r *run) masterOf(group int) int {
	master, highest := -1, int64(-1)
	for _, n := range r.nodes {
		if v := n.views[r.Plan.Groups[group].Name]; v != nil && n.hasProcess() && v.configEpoch > highest {
			master, highest = r.resolver.Node(v.Master, group), v.configEpoch
		}
	}
	return master
}

func (n *node) hasProcess() bool {
	return n.state.Status == record.Running || n.state.Status == record.Frozen
}

func (r *run) note(n *node, entry record.Entry) {
	entry.At, entry.Wall, entry.Node = r.now, sentinel.Millis(r.now.Milliseconds()), n.Name
	entry.Inferred = entry.Event == nil
	switch {
	case n.Sentinel != nil:
		entry.Role = sentinel.Peer
	case n.Data != nil && n.state.IsMaster:
		entry.Role = sentinel.Master
	case n.Data != nil && !n.state.RoleUnknown:
		entry.Role = sentinel.Replica
	}
	r.Journal = append(r.Journal, entry)
	r.track(n)
}

func (r *run) track(n *node) {
	track := &r.Tracks[n.index]
	track.Add(r.now, n.state)
	for i := range track.Watches {
		var belief record.Belief
		if v := n.views[track.Watches[i].Group]; v != nil && n.hasProcess() {
			belief = v.Belief
		}
		track.Watches[i].Add(r.now, belief)
	}
}

// joined makes one span of each run of writes that ended alike.
func joined(spans []record.WriteSpan) (runs []record.WriteSpan) {
	for _, s := range spans {
		if last := len(runs) - 1; last >= 0 && runs[last].Fate == s.Fate && runs[last].Node == s.Node {
			runs[last].To, runs[last].Count = s.To, runs[last].Count+s.Count
		} else {
			runs = append(runs, s)
		}
	}
	return runs
}

// summarize is for the shortest form of a result, which has only its master, its counts and its events.
func (r *run) summarize(short *record.Result) {
	for i, g := range r.Plan.Groups {
		r.Groups = append(r.Groups, record.GroupResult{Name: g.Name})
		if master := r.masterOf(i); master >= 0 {
			r.Groups[i].Master = r.nodes[master].Name
		}
	}
	r.Groups[0].Master = short.Master
	r.Summarize()
	if r.Writes = short.Writes; len(r.Groups) == 1 {
		r.Groups[0].Writes = short.Writes
	}
}
