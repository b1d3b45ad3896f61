package html

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// actor is a node with all its changes of state.
type actor struct {
	Name    string   `json:"name"`
	Kind    string   `json:"kind"`
	Host    string   `json:"host,omitempty"`
	Zone    string   `json:"zone,omitempty"`
	Group   string   `json:"group,omitempty"`
	States  []state  `json:"states"`
	Watches []watch  `json:"watches"`
	Writes  []writes `json:"writes"`
	Every   micros   `json:"every"`
	Outage  stretch  `json:"outage"`
}

type state struct {
	At       micros        `json:"at"`
	Status   record.Status `json:"status"`
	IsMaster bool          `json:"isMaster,omitempty"`
	Master   string        `json:"master,omitempty"`
	Linked   bool          `json:"linked,omitempty"`
	Loading  bool          `json:"loading,omitempty"`
	Refusal  string        `json:"refusal,omitempty"`
	Tilt     bool          `json:"tilt,omitempty"`
}

type watch struct {
	Group   string   `json:"group"`
	Beliefs []belief `json:"beliefs"`
}

type belief struct {
	At         micros `json:"at"`
	Master     string `json:"master,omitempty"`
	Suspect    string `json:"suspect,omitempty"`
	ODown      bool   `json:"odown,omitempty"`
	Failover   string `json:"failover,omitempty"`
	RetryAt    micros `json:"retryAt,omitempty"`
	Vote       string `json:"vote,omitempty"`
	VoteEpoch  int64  `json:"voteEpoch,omitempty"`
	OthersDown string `json:"othersDown,omitempty"`
}

type writes struct {
	stretch
	Fate  record.Fate `json:"fate"`
	Count int64       `json:"count"`
	Node  string      `json:"node"`
	Cause string      `json:"cause"`
}

// network sorts the nodes into sides whose members are all cut off alike.
type network struct {
	At    micros     `json:"at"`
	Sides [][]string `json:"sides"`
	Cuts  [][2]int   `json:"cuts"`
}

// trackStates reads a node's state whenever the journal has an entry of it, and every node's at each
// step. So the page shows what the nodes held, and infers nothing from their events.
func trackStates(world *tappedWorld, plan *scenarios.Plan, result *record.History) ([]actor, []network) {
	actors, index := castOf(plan, result)
	var networks []network
	var names *record.Directory
	for _, stop := range stopsOf(result) {
		world.RunUntil(stop.at)
		var nodes []record.NodeState
		if stop.node == "" {
			nodes, names = world.State(), world.Directory()
			if now := networkOf(microsOf(stop.at), nodes); len(networks) == 0 || len(now.Cuts)+len(networks[len(networks)-1].Cuts) > 0 {
				networks = append(networks, now)
			}
		} else if node, ok := world.NodeIn(stop.node, stop.group); ok {
			nodes = append(nodes, node)
		}
		for _, node := range nodes {
			actors[index[node.Name]].observe(stop, node, names)
		}
	}
	return actors, networks
}

// stop is a time at which to read a node or, if none is named, all of them. Of a sentinel only the
// group is read, if one is named.
type stop struct {
	at          time.Duration
	node, group string
}

func stopsOf(result *record.History) []stop {
	stops := []stop{{}}
	for _, step := range result.Steps {
		stops = append(stops, stop{at: step.At})
	}
	for _, entry := range result.Journal {
		switch e := entry.Event; {
		case entry.At <= 0 || entry.Kind == record.ConfigSaved:
		case e == nil:
			stops = append(stops, stop{at: entry.At, node: entry.Node})
		case e.Kind != sentinel.NewEpoch && e.Kind != sentinel.PeerVoted:
			stops = append(stops, stop{entry.At, entry.Node, e.Group})
		}
	}
	slices.SortFunc(stops, func(a, b stop) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.node, b.node), cmp.Compare(a.group, b.group))
	})
	return slices.Compact(stops)
}

func castOf(plan *scenarios.Plan, result *record.History) ([]actor, map[string]int) {
	actors, index := make([]actor, len(plan.Nodes)), map[string]int{}
	for i, node := range plan.Nodes {
		a := actor{Name: node.Name, Kind: "sentinel", Zone: node.Zone}
		if node.Host != node.Name {
			a.Host = node.Host
		}
		if node.Sentinel == nil {
			a.Kind, a.Group = "data", plan.Groups[node.Group].Name
		}
		actors[i], index[node.Name] = a, i
	}
	for _, client := range result.Clients {
		a := &actors[index[client.Name]]
		a.Kind, a.Every = "client", microsOf(plan.Nodes[index[client.Name]].Client.WriteEvery)
		a.Outage = between(client.OutageFrom, client.OutageFrom+client.Outage)
		for _, s := range client.Spans {
			a.Writes = append(a.Writes, writes{between(s.From, s.To), s.Fate, s.Count, s.Node, s.Cause})
		}
	}
	return actors, index
}

// observe adds to the actor's tracks whatever has changed.
func (a *actor) observe(stop stop, node record.NodeState, names *record.Directory) {
	at := stop.at
	var last state
	if len(a.States) > 0 {
		last = a.States[len(a.States)-1]
	}
	now := stateOf(node, last.IsMaster)
	if now.At = last.At; now != last {
		now.At = microsOf(at)
		a.States = append(a.States, now)
	}
	if a.Kind != "sentinel" {
		return
	}
	beliefs := beliefsOf(at, node, names)
	for i := range a.Watches {
		if w := &a.Watches[i]; stop.group == "" || stop.group == w.Group {
			w.add(at, beliefs[w.Group])
			delete(beliefs, w.Group)
		}
	}
	if node.Sentinel == nil {
		return
	}
	for _, g := range node.Sentinel.Groups {
		if first, isNew := beliefs[g.Name]; isNew {
			a.Watches = append(a.Watches, watch{Group: g.Name, Beliefs: []belief{{}}})
			a.Watches[len(a.Watches)-1].add(at, first)
		}
	}
}

func (w *watch) add(at time.Duration, now belief) {
	last := w.Beliefs[len(w.Beliefs)-1]
	if now.At = last.At; now != last {
		now.At = microsOf(at)
		w.Beliefs = append(w.Beliefs, now)
	}
}

// runsAgain gives the first time from then on at which the node starts, or else the end.
func (a *actor) runsAgain(from, end micros) micros {
	first, _ := slices.BinarySearchFunc(a.States, from+1, func(s state, at micros) int { return cmp.Compare(s.At, at) })
	for _, s := range a.States[first:] {
		if s.Status == record.Running {
			return s.At
		}
	}
	return end
}

func stateOf(node record.NodeState, wasMaster bool) state {
	s := state{Status: node.Status}
	switch data := node.Data; {
	case data != nil && data.Role == sentinel.Master:
		s.IsMaster, s.Loading, s.Refusal = true, data.Loading, data.Refusal
	case data != nil:
		s.Master, s.Linked, s.Loading = data.Master, data.LinkUp, data.Loading
	case node.Sentinel != nil:
		s.Tilt = node.Sentinel.Tilt
	case node.Client != nil:
		s.Master, s.Linked = node.Client.Master, node.Client.Connected
	default:
		s.IsMaster = wasMaster
	}
	return s
}

func beliefsOf(at time.Duration, node record.NodeState, names *record.Directory) map[string]belief {
	if node.Sentinel == nil {
		return nil
	}
	beliefs := make(map[string]belief, len(node.Sentinel.Groups))
	for i := range node.Sentinel.Groups {
		g := &node.Sentinel.Groups[i]
		b := belief{Master: names.Name(g.Announced), ODown: g.ODown}
		if g.Master.SDown {
			b.Suspect = names.Name(g.Master.Addr)
		}
		if g.Failover != sentinel.NoFailover {
			b.Failover = g.Failover.String()
		} else if g.ODown && g.RetryAt > node.Wall {
			b.RetryAt = microsOf(at.Truncate(time.Millisecond) + time.Duration(g.RetryAt-node.Wall)*time.Millisecond)
		}
		if !g.Vote.IsZero() {
			b.Vote, b.VoteEpoch = strings.Join(names.IDs[g.Vote], "/"), g.VoteEpoch
		}
		var down []string
		for _, records := range [][]sentinel.InstanceView{g.Replicas, g.Peers} {
			for j := range records {
				if records[j].SDown {
					down = append(down, names.Name(records[j].Addr))
				}
			}
		}
		slices.Sort(down)
		b.OthersDown = strings.Join(down, ", ")
		beliefs[g.Name] = b
	}
	return beliefs
}

func networkOf(at micros, nodes []record.NodeState) network {
	unheard := map[string][]string{}
	for _, node := range nodes {
		for _, other := range node.CutFrom {
			unheard[other] = append(unheard[other], node.Name)
		}
	}
	n := network{At: at}
	if len(unheard) == 0 {
		return n
	}
	var firsts []record.NodeState
	for _, node := range nodes {
		side := slices.IndexFunc(firsts, func(first record.NodeState) bool {
			return slices.Equal(first.CutFrom, node.CutFrom) && slices.Equal(unheard[first.Name], unheard[node.Name])
		})
		if side < 0 {
			side, firsts, n.Sides = len(firsts), append(firsts, node), append(n.Sides, nil)
		}
		n.Sides[side] = append(n.Sides[side], node.Name)
	}
	for from := range firsts {
		for to := range firsts {
			if slices.Contains(firsts[from].CutFrom, firsts[to].Name) {
				n.Cuts = append(n.Cuts, [2]int{from, to})
			}
		}
	}
	return n
}
