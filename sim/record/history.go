package record

import (
	"fmt"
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
	Exemptions  []Exemption
	// Waiting says what still kept each step back at the end, by its index. Summarize puts it in Skipped.
	Waiting map[int]string
	// Initial and Final are the nodes at time 0 and at the end, in the order of the plan. They are nil
	// if the source cannot show them.
	Initial, Final []NodeState
	Directory      *Directory

	// Tracks, in the order of the plan, and Traffic are for playing the run back. A simulated run has
	// them only if they were asked for, and a real one has no Traffic.
	Tracks  []Track
	Traffic *Traffic
	Unknown Unknown
	Logs    *Logs `json:",omitempty"` // nil unless it was read from servers' logs

	Replay string // the command that shows the run again, if the caller knows it. It holds no password
}

// Unknown names what the source cannot show. Such a measure is 0 in the Result, which means nothing.
type Unknown struct {
	Masters  bool // TwoMasters and NoMaster
	Writable bool // TwoWritable
	Outage   bool // and all else of single clients
	// Votes: a log does not name a vote's group, and some sentinel was a candidate in several at once.
	// So the groups and epochs of votes are a guess.
	Votes bool
}

// Source says in a few words which run this is: "seed 7", or "a real run on redis-8.8.0".
func (h *History) Source() string {
	if h.Server != "" {
		return "a real run on " + h.Server
	}
	return fmt.Sprint("seed ", h.Seed)
}

// StepOf gives the step that fired, or an empty one if it was applied from code.
func (h *History) StepOf(fired FiredStep) scenarios.Step {
	switch {
	case fired.Index >= 0:
		return h.Plan.Scenario.Steps[fired.Index]
	case fired.Taken != nil:
		return *fired.Taken
	}
	return scenarios.Step{}
}

// GroupOf is the group that an entry concerns; empty if there is no one such.
func (h *History) GroupOf(entry *Entry) string {
	if entry.Event != nil {
		i, _ := h.Plan.Index(entry.Node)
		return h.Plan.GroupAt(i, entry.Event.Group)
	}
	return h.NodeGroup(entry.Node)
}

// NodeGroup is the group of a data node or client; empty for any other name.
func (h *History) NodeGroup(name string) string {
	for _, i := range h.Plan.Members[name] {
		if node := &h.Plan.Nodes[i]; node.Name == name && node.Sentinel == nil {
			return h.Plan.Groups[node.Group].Name
		}
	}
	return ""
}

// Exemption says that an invariant did not hold, for a reason for which it does not in real Redis either.
type Exemption struct {
	Invariant, Group, Reason string
}
