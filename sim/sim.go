// Package sim runs scenarios. Run does so in one call; a World can also be stepped, looked into and
// used again for other seeds. A run is a pure function of its scenario, its seed and ModelVersion.
package sim

import (
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// ModelVersion rises whenever a change to the model changes a digest.
const ModelVersion = 1

// Result is the outcome of one run.
type Result = record.Result

// Options say what to observe. None of them changes a run or its digest.
type Options struct {
	// Journal fills the result's Journal, Final and Directory.
	Journal bool
	// Trace is called for each message delivered from time 0 on, while tracing is on (see SetTracing).
	Trace func(record.Message)
	// Invariants are checked along with the built-in ones.
	Invariants []Invariant
}

// Invariant is a condition of the user's own. Check is called after each step, sentinel event and
// change of a data node's role or willingness to write; its first error fails the run.
type Invariant struct {
	Name  string
	Check func(*World) error
}

// Run runs a scenario to its end with its own seed.
func Run(scenario *scenarios.Scenario) (*Result, error) { panic("pending") }

// World is one simulated cluster. It is not safe for concurrent use: give each goroutine its own.
type World struct{}

// New builds a world and brings it to time 0 of the given seed.
func New(plan *scenarios.Plan, seed uint64, options Options) *World { panic("pending") }

// Reset brings the world to time 0 of another seed. It is cheaper than New, and earlier results stay valid.
func (w *World) Reset(seed uint64) { panic("pending") }

// Now is the time since time 0.
func (w *World) Now() time.Duration { panic("pending") }

// Step handles the next timer or packet. It reports false at the end of the run.
func (w *World) Step() bool { panic("pending") }

// RunUntil runs up to a time, or to the end of the run if that comes first.
func (w *World) RunUntil(at time.Duration) { panic("pending") }

// Finish runs to the end and returns the result.
func (w *World) Finish() *Result { panic("pending") }

// Apply carries out a step's action now.
func (w *World) Apply(step scenarios.Step) error { panic("pending") }

// SetTracing turns calls of Options.Trace off and on. They are on at first.
func (w *World) SetTracing(on bool) { panic("pending") }

// Events are those logged so far. The caller must not change them.
func (w *World) Events() []record.Event { panic("pending") }

// State copies the state of every node, in the order of the plan.
func (w *World) State() []record.NodeState { panic("pending") }

// Node copies the state of one node.
func (w *World) Node(name string) (record.NodeState, bool) { panic("pending") }

// Directory tells which node each address and sentinel id seen so far belongs to.
func (w *World) Directory() *record.Directory { panic("pending") }
