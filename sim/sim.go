// Package sim runs scenarios. Run does so in one call; a World can also be stepped, looked into and
// used again for other seeds. A run is a pure function of its scenario, its seed and ModelVersion.
package sim

import (
	"context"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// ModelVersion rises whenever a change to the model changes a digest.
const ModelVersion = 3

// Result is the outcome of one run.
type Result = record.Result

// Options say what to observe. None of them changes a run or its digest.
type Options struct {
	// Journal has the nodes note what they do, for World.History.
	Journal bool
	// Playback keeps the nodes' states over time and the messages too, which the web page shows.
	Playback bool
	// Trace is called for each message delivered from time 0 on, while tracing is on (see SetTracing).
	Trace func(record.Message)
	// Invariants are checked along with the built-in ones.
	Invariants []Invariant
	// Context, if set, stops a run when it ends, also in New and Reset: see Stopped. It may listen too: see WithProgress.
	Context context.Context
	// Application, if set, does change the run: it plays some of the clients.
	Application Application

	thorough bool // take no shortcuts, which tests use to show that they change nothing
}

// Invariant is a condition of the user's own. Check is called after each step, sentinel event and
// change of a data node's role or willingness to write; its first error fails the run.
type Invariant struct {
	Name  string
	Check func(*World) error
}

// Run runs a scenario to its end with its own seed.
func Run(scenario *scenarios.Scenario) (*Result, error) {
	plan, err := scenario.Resolve()
	if err != nil {
		return nil, err
	}
	return New(plan, plan.Seed, Options{}).Finish(), nil
}

// Record runs one seed of a plan with a journal.
func Record(plan *scenarios.Plan, seed uint64) *record.History {
	return New(plan, seed, Options{Journal: true}).History()
}
