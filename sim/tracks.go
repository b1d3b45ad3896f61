package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// tracker fills a History's Tracks. It reads a node after each instant in which the node noted
// something, so the tracks show what the nodes held and infer nothing from their events.
type tracker struct {
	changed []change
	pending map[change]bool
	watches map[change]int // the place of a sentinel's group in its Watches
}

// change names a node to read. Of a sentinel only the group is read, if one is named.
type change struct {
	node  int
	group string
}

// trackSoon has a node read once the present instant is over.
func (w *World) trackSoon(node int, group string) {
	if c := (change{node, group}); !w.tracker.pending[c] {
		w.tracker.pending[c], w.tracker.changed = true, append(w.tracker.changed, c)
		w.env.Clock.Interrupt()
	}
}

func (w *World) trackAllSoon() {
	for i := range w.members {
		w.trackSoon(i, "")
	}
}

func (w *World) track() {
	for _, c := range w.tracker.changed {
		node, track := w.stateOf(w.members[c.node], c.group), &w.history.Tracks[c.node]
		track.Add(w.Now(), briefState(node, track.Last().IsMaster))
		w.trackBeliefs(c, node, track)
		delete(w.tracker.pending, c)
	}
	w.tracker.changed = w.tracker.changed[:0]
}

func (w *World) trackBeliefs(c change, node record.NodeState, track *record.Track) {
	beliefs := map[string]record.Belief{}
	for i := 0; node.Sentinel != nil && i < len(node.Sentinel.Groups); i++ {
		g := &node.Sentinel.Groups[i]
		group := w.plan.GroupAt(c.node, g.Name)
		beliefs[group] = w.beliefOf(g, node.Wall)
		if _, known := w.tracker.watches[change{c.node, g.Name}]; !known {
			w.tracker.watches[change{c.node, g.Name}] = len(track.Watches)
			track.Watches = append(track.Watches, record.Watch{Group: group})
		}
	}
	if i, known := w.tracker.watches[c]; known {
		track.Watches[i].Add(w.Now(), beliefs[track.Watches[i].Group])
	} else if c.group == "" {
		for i, watch := range track.Watches {
			track.Watches[i].Add(w.Now(), beliefs[watch.Group])
		}
	}
}

func briefState(node record.NodeState, wasMaster bool) record.State {
	s := record.State{Status: node.Status}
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

func (w *World) beliefOf(g *sentinel.GroupView, wall sentinel.Millis) record.Belief {
	name := w.env.Names.Name
	b := record.Belief{Master: name(g.Announced), ODown: g.ODown}
	if g.Master.SDown {
		b.Suspect = name(g.Master.Addr)
	}
	if g.Failover != sentinel.NoFailover {
		b.Failover = g.Failover.String()
	} else if g.ODown && g.RetryAt > wall {
		b.RetryAt = w.Now().Truncate(time.Millisecond) + time.Duration(g.RetryAt-wall)*time.Millisecond
	}
	if !g.Vote.IsZero() {
		b.Vote, b.VoteEpoch = w.ownerOf(g.Vote), g.VoteEpoch
	}
	var down []string
	for _, others := range [][]sentinel.InstanceView{g.Replicas, g.Peers} {
		for i := range others {
			if others[i].SDown {
				down = append(down, name(others[i].Addr))
			}
		}
	}
	slices.Sort(down)
	b.OthersDown = strings.Join(down, ", ")
	return b
}
