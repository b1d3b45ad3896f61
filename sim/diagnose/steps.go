package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// tellSteps tells each step with what it means for the others. Its Cause is the step's action.
func (r *run) tellSteps() {
	replies := r.history.Replies // one for each node of each command, in order
	for _, step := range r.history.Steps {
		f := Finding{At: step.At, Until: step.Until, Kind: Step, Cause: Cause(step.Action), Nodes: step.Nodes, Text: r.stepText(step)}
		if scenarios.Action(step.Action) == scenarios.Command {
			var answers tally
			for _, name := range step.Nodes {
				if len(replies) > 0 && replies[0].Node == name {
					f.Text = fmt.Sprintf("An operator sends %s to %s.", replies[0].Command, list(step.Nodes))
					answers.add(name, replyText(&replies[0]))
					replies = replies[1:]
				}
			}
			f.Details = answers.lines("%s: %s")
		}
		r.add(f)
	}
}

func (r *run) stepText(fired record.FiredStep) string {
	step, nodes, length := r.step(fired), fired.Nodes, moment(fired.Until-fired.At)
	_, changes, _ := strings.Cut(fired.Text, " (")
	if changes != "" {
		changes = " (" + changes
	}
	_, rest, _ := strings.Cut(fired.Text, " ")
	switch action := scenarios.Action(fired.Action); {
	case action == scenarios.Heal:
		return "The network heals. Each stalled connection resumes only at its next TCP retry."
	case slices.ContainsFunc(fired.Sides, func(side []string) bool { return len(side) == 0 }) && len(fired.Sides) == 2:
		return fmt.Sprintf("The step %q finds nobody on one side.", fired.Text)
	case action == scenarios.Partition:
		return "The network splits, silently: " + sidesText(fired.Sides) + "."
	case action == scenarios.Cut && len(fired.Sides) == 2:
		return fmt.Sprintf("Packets from %s to %s, and back, are silently dropped.", list(fired.Sides[0]), list(fired.Sides[1]))
	case action == scenarios.CutOneWay && len(fired.Sides) == 2:
		return fmt.Sprintf("Packets from %s to %s are dropped. TCP needs both directions, so both stall.", list(fired.Sides[0]), list(fired.Sides[1]))
	case action == scenarios.SetNetwork:
		return "The network changes: " + rest + "."
	case action == scenarios.SetDNS:
		return "DNS changes: " + rest + "."
	case len(nodes) == 0:
		return fmt.Sprintf("The step %q finds no node to act on.", fired.Text)
	case action == scenarios.Crash:
		return act(nodes, "crash") + ": connections are reset, and new ones refused."
	case action == scenarios.Stop:
		return act(nodes, "are") + " told to shut down."
	case action == scenarios.PowerOff:
		return act(nodes, "lose") + " power: no reset and no refusal, only silence."
	case action == scenarios.Leave:
		return act(nodes, "leave") + ": connections close, and the address goes silent."
	case action == scenarios.Restart || action == scenarios.Join:
		return act(nodes, fired.Action) + changes + "."
	case action == scenarios.Pause:
		return fmt.Sprintf("%s for %s: connections stay open, but nothing is answered.", act(nodes, "freeze"), length)
	case action == scenarios.Busy:
		return fmt.Sprintf("%s a script for up to %s, and can serve nobody meanwhile.", act(nodes, "run"), length)
	case action == scenarios.FailDisk:
		return fmt.Sprintf("Saves to disk fail on %s for %s.", list(nodes), length)
	case action == scenarios.ClockJump && step.By != 0:
		return fmt.Sprintf("The clock of %s jumps by %s.", list(nodes), moment(step.By))
	}
	return "Step: " + fired.Text + "."
}

// tellExits tells of sentinels that ended with no step to make them.
func (r *run) tellExits() {
	for _, s := range r.sentinels {
		for _, stop := range s.notes[record.Stopped] {
			f := Finding{At: stop.At, Kind: Step, Cause: Exited, Nodes: []string{s.Name}}
			if why, refused := strings.CutPrefix(stop.Text, record.BadConfig); refused {
				f.Text = fmt.Sprintf("%s exits at once, refusing its config file: %s.", s.Name, why)
				r.add(f)
			} else if stop.Text == "exit" {
				f.Text = s.Name + " exits, as SENTINEL SIMULATE-FAILURE told it to."
				r.add(f)
			}
		}
	}
}

func replyText(reply *record.Reply) string {
	const most = 4
	if len(reply.Lines) > most {
		return fmt.Sprintf("%s (%d lines in all)", strings.Join(reply.Lines[:most], " "), len(reply.Lines))
	}
	return strings.Join(reply.Lines, " ")
}
