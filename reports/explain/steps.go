package explain

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// tellSteps tells each step with what it means for the others. Its Cause is the step's action.
func (r *run) tellSteps() {
	for _, step := range r.result.Steps {
		f := Finding{At: step.At, Until: step.Until, Kind: Step, Cause: Cause(step.Action), Nodes: step.Nodes, Text: r.stepText(step)}
		if scenarios.Action(step.Action) == scenarios.Command {
			var replies tally
			for _, name := range step.Nodes {
				if reply := r.replyTo(step, name); reply != nil {
					replies.add(name, replyText(reply))
				}
			}
			f.Details = replies.lines("reply from %s: %s")
		}
		r.add(f)
	}
}

func (r *run) stepText(step record.FiredStep) string {
	nodes, length := step.Nodes, moment(step.Until-step.At)
	switch action := scenarios.Action(step.Action); {
	case action == scenarios.Heal:
		return "The network heals. Each stalled connection resumes only at its next TCP retry."
	case action == scenarios.Partition:
		return "The network splits, silently: " + sidesText(step.Sides) + "."
	case len(nodes) == 0:
	case action == scenarios.Crash:
		return act(nodes, "crash") + ": connections are reset, and new ones refused."
	case action == scenarios.PowerOff:
		return act(nodes, "lose") + " power: no reset and no refusal, only silence."
	case action == scenarios.Pause:
		return fmt.Sprintf("%s for %s: connections stay open, but nothing is answered.", act(nodes, "freeze"), length)
	case action == scenarios.Busy:
		return fmt.Sprintf("%s a script for up to %s, and can serve nobody meanwhile.", act(nodes, "run"), length)
	}
	return "Step: " + step.Text + "."
}

// replyTo finds a node's reply to a command step, or nil if none came.
func (r *run) replyTo(step record.FiredStep, name string) *record.Reply {
	replies := r.result.Replies
	replies = replies[sort.Search(len(replies), func(i int) bool { return replies[i].At >= step.At }):]
	replies = replies[:min(len(replies), 8*len(r.nodes))]
	i := slices.IndexFunc(replies, func(reply record.Reply) bool {
		return reply.Node == name && strings.Contains(step.Text, reply.Command)
	})
	if i < 0 {
		return nil
	}
	return &replies[i]
}

func replyText(reply *record.Reply) string {
	const most = 4
	if len(reply.Lines) > most {
		return fmt.Sprintf("%s ... (%d lines)", strings.Join(reply.Lines[:most], " "), len(reply.Lines))
	}
	return strings.Join(reply.Lines, " ")
}
