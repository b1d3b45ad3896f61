package record

import (
	"math"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// Never is the end of what outlasts the run.
const Never = time.Duration(math.MaxInt64)

// History is all that is known of one run. The diagnosis and every view of a run are made from it
// alone. One from real servers holds less than a simulated one.
type History struct {
	*Result
	Plan *scenarios.Plan // who is who, and their settings at the start

	Journal     []Entry
	Cuts        []Cut        // by start
	PathChanges []PathChange // in order
	// Initial and Final are the nodes at time 0 and at the end, in the order of the plan. They are nil
	// if the source cannot show them.
	Initial, Final []NodeState
	Directory      *Directory
}

// Cut is a time in which packets between the nodes of different sides were dropped.
type Cut struct {
	From, Until time.Duration // Until is Never if it did not heal
	Sides       [][]string
	OneWay      bool // only from the first side to the second
	Step        int  // that made it, in Steps
}

// PathChange is a change of latency, jitter or loss.
type PathChange struct {
	At        time.Duration
	Ends      [][]string // two sets of nodes; nil for every path
	CrossZone bool       // only the paths between zones
	scenarios.Quality
	Step int // that made it, in Steps
}
