package sim

import (
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

// sighting is what a step that waits has seen of a node.
type sighting struct {
	record.NodeState
	data  record.DataState
	view  sentinel.View
	fresh bool // it is of this look
}

// sight is good for one look. A runbook takes a thousand, and most end at the first few nodes. So a
// node's state is copied only when it is asked for, and over the last copy.
func (w *World) sight() script.Sight {
	if w.sightings == nil {
		w.sightings = make([]sighting, len(w.members))
	}
	for i := range w.sightings {
		w.sightings[i].fresh = false
	}
	return script.Sight{State: w.sighted, Owner: w.env.Names.Owner, PodsBusy: !w.PodsSettled()}
}

func (w *World) sighted(node int) *record.NodeState {
	m, seen := w.members[node], &w.sightings[node]
	if seen.fresh {
		return &seen.NodeState
	}
	seen.fresh, seen.Status, seen.Data, seen.Sentinel = true, m.Status(), nil, nil
	if m.Running() && m.data != nil {
		seen.data = m.data.OwnState()
		seen.Data = &seen.data
	} else if m.Running() && m.sentinel != nil {
		seen.view = m.sentinel.State().ViewOver(seen.view)
		seen.Sentinel = &seen.view
	}
	return &seen.NodeState
}
