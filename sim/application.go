package sim

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// Application is a real program in the place of some clients. Package gateway is the one that there is.
type Application interface {
	node.Gateway
	// Play gives the process for a client's machine, or nil to leave it to the model. ordinal is the
	// client's position among all clients.
	Play(m *node.Machine, ordinal int) Client
	// Results say what became of its commands to a group, given what the group's master holds at the end.
	Results(group int, held *wire.Dataset, fate record.Fate, end clock.Time) []record.ClientResult
}

// Client is the process of a client node.
type Client interface {
	node.Process
	Prepare(boot *scenarios.Boot) // before it starts again
	State() record.ClientState
}

// play reports whether the application takes a client's place.
func (w *World) play(m *member) bool {
	if app := w.options.Application; app != nil {
		m.client = app.Play(&m.Machine, len(w.env.WriteSizes))
	}
	if m.client != nil {
		m.Process, w.env.Pipelines, w.env.WriteSizes = m.client, append(w.env.Pipelines, 1), append(w.env.WriteSizes, 0)
	}
	return m.client != nil
}

// NoteCommand lists among the steps an operator's command that an Application has sent to a node.
func (w *World) NoteCommand(node, line string) {
	step := &scenarios.Step{Action: scenarios.Command, Targets: []string{node}, Command: line}
	w.result.Steps = append(w.result.Steps, w.resolver.Record(w.resolver.Resolve(step, &record.Event{}), w.Now(), -1))
	w.env.Checker.Fired(step, w.Now())
	w.env.Clock.Interrupt() // the deadline for convergence has moved
}
