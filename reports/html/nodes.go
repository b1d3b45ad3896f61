package html

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/record"
)

// node is a node with all its changes of state.
type node struct {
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

// state and belief are the History's, with their times in the page's unit.
type state struct {
	record.State
	At micros `json:"at"`
}

type belief struct {
	record.Belief
	At      micros `json:"at"`
	RetryAt micros `json:"retryAt,omitempty"`
}

type watch struct {
	Group   string   `json:"group"`
	Beliefs []belief `json:"beliefs"`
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

// nodesOf leaves out the clients of which the History shows no writes.
func nodesOf(h *record.History) (nodes []node) {
	clients := map[string]record.ClientResult{}
	for _, client := range h.Clients {
		if client.Group == h.NodeGroup(client.Name) { // an application may use other groups too
			clients[client.Name] = client
		}
	}
	for i, planned := range h.Plan.Nodes {
		n := node{Name: planned.Name, Kind: "sentinel", Zone: planned.Zone, Group: h.NodeGroup(planned.Name)}
		n.States, n.Watches = trackOf(h.Tracks[i])
		if planned.Host != planned.Name {
			n.Host = planned.Host
		}
		switch client := clients[n.Name]; {
		case planned.Data != nil:
			n.Kind = "data"
		case planned.Client != nil && h.Server != "" && client.Spans == nil:
			continue
		case planned.Client != nil:
			n.Kind, n.Every = "client", microsOf(planned.Client.WriteEvery)
			if client.Kind == record.Application { // its pace is its own, so only its waits are stalls
				n.Every = 0
			}
			n.Outage = between(client.OutageFrom, client.OutageFrom+client.Outage)
			for _, s := range client.Spans {
				n.Writes = append(n.Writes, writes{between(s.From, s.To), s.Fate, s.Count, s.Node, s.Cause})
			}
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func trackOf(track record.Track) ([]state, []watch) {
	states, watches := make([]state, len(track.States)), make([]watch, len(track.Watches))
	for i, s := range track.States {
		states[i] = state{s, microsOf(s.At)}
	}
	for i, w := range track.Watches {
		watches[i] = watch{w.Group, make([]belief, len(w.Beliefs))}
		for j, b := range w.Beliefs {
			watches[i].Beliefs[j] = belief{b, microsOf(b.At), microsOf(b.RetryAt)}
		}
	}
	return states, watches
}

// runsAgain gives the first time after from at which a node starts, or else the end.
func runsAgain(states []record.State, from, end time.Duration) time.Duration {
	first, _ := slices.BinarySearchFunc(states, from+1, func(s record.State, at time.Duration) int { return cmp.Compare(s.At, at) })
	for _, s := range states[first:] {
		if s.Status == record.Running {
			return s.At
		}
	}
	return end
}

// networksOf gives the network at time 0 and after each cut and heal.
func networksOf(h *record.History) (networks []network) {
	times := []time.Duration{0}
	for _, cut := range h.Cuts {
		times = append(times, cut.From, cut.Until)
	}
	slices.Sort(times)
	coming, open := h.Cuts, []record.Cut(nil)
	for _, at := range slices.Compact(times) {
		for ; len(coming) > 0 && coming[0].From <= at; coming = coming[1:] {
			open = append(open, coming[0])
		}
		if open = slices.DeleteFunc(open, func(cut record.Cut) bool { return cut.Until <= at }); at != record.Never {
			networks = append(networks, networkOf(h, at, open))
		}
	}
	return networks
}

func networkOf(h *record.History, at time.Duration, cuts []record.Cut) network {
	n := network{At: microsOf(at)}
	if len(cuts) == 0 {
		return n
	}
	// Nodes that are on the same side of every cut are cut off alike.
	sides := map[string]int{}
	for _, own := range h.Plan.Nodes {
		var key string
		for _, cut := range cuts {
			key += fmt.Sprint(cut.SideOf(own.Name), " ")
		}
		if _, known := sides[key]; !known {
			sides[key], n.Sides = len(n.Sides), append(n.Sides, nil)
		}
		n.Sides[sides[key]] = append(n.Sides[sides[key]], own.Name)
	}
	for from := range n.Sides {
		for to := range n.Sides {
			if slices.ContainsFunc(cuts, func(cut record.Cut) bool { return cut.Drops(n.Sides[from][0], n.Sides[to][0]) }) {
				n.Cuts = append(n.Cuts, [2]int{from, to})
			}
		}
	}
	return n
}
