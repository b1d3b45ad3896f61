package record

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// Cut is a time in which packets between the nodes of different sides were dropped.
type Cut struct {
	From, Until time.Duration // Until is Never if it did not heal
	Sides       [][]string
	OneWay      bool // only from the first side to the second
	Step        int  // that made it, in Steps
}

// SideOf is the index of a node's side, or -1.
func (c *Cut) SideOf(node string) int {
	return slices.IndexFunc(c.Sides, func(side []string) bool { return slices.Contains(side, node) })
}

// Drops reports whether the cut drops packets from one node to another.
func (c *Cut) Drops(from, to string) bool {
	sender, receiver := c.SideOf(from), c.SideOf(to)
	return sender >= 0 && receiver >= 0 && sender != receiver && (!c.OneWay || sender == 0)
}

// NoStep stands for the scenario's own network settings, where a step might have changed them.
const NoStep = -1

// PathChange is a change of latency, jitter or loss.
type PathChange struct {
	At        time.Duration
	Ends      [][]string // two sets of nodes; nil for every path
	CrossZone bool       // only the paths between zones
	scenarios.Quality
	Step int // that made it, in Steps; or NoStep
}

// PathState is the quality of the path between two nodes, from a time on.
type PathState struct {
	At time.Duration
	scenarios.PathQuality
	Step                        int // that brought it about
	LatencyBy, JitterBy, LossBy int // the steps that gave each its value
}

// Path gives the states of the path between two nodes, in order from time 0.
func (h *History) Path(a, b string) []PathState {
	one, other := h.planned(a), h.planned(b)
	base := h.Plan.Quality
	var crossZone, link scenarios.Quality
	states := []PathState{{0, base.Between(one, other, crossZone), NoStep, NoStep, NoStep, NoStep}}
	for _, c := range h.PathChanges {
		switch {
		case c.CrossZone:
			crossZone = crossZone.With(c.Quality)
		case c.Ends == nil:
			base = base.With(c.Quality)
		case c.joins(a, b) || c.joins(b, a):
			link = link.With(c.Quality)
		}
		// A link overrides the rest, whichever was changed last.
		if last, now := states[len(states)-1], base.Between(one, other, crossZone).With(link); now != last.PathQuality {
			states = append(states, last.changedBy(c, now))
		}
	}
	return states
}

func (c PathChange) joins(a, b string) bool {
	return slices.Contains(c.Ends[0], a) && slices.Contains(c.Ends[1], b)
}

func (s PathState) changedBy(c PathChange, now scenarios.PathQuality) PathState {
	if now.Latency != s.Latency {
		s.LatencyBy = c.Step
	}
	if now.Jitter != s.Jitter {
		s.JitterBy = c.Step
	}
	if now.Loss != s.Loss {
		s.LossBy = c.Step
	}
	s.At, s.PathQuality, s.Step = c.At, now, c.Step
	return s
}
