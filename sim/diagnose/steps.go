package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// tellSteps tells each step with what it means for the others.
func (r *run) tellSteps() {
	replies := r.history.Replies // one for each node of each command, in order
	for i, step := range joinSignals(r.history.Steps) {
		f := Finding{At: step.At, Until: step.Until, Kind: Step, action: step.Action, Nodes: step.Nodes, Text: r.stepText(step), fired: i + 1}
		if step.Actor != "" {
			r.tellTaken(&f, step)
		}
		if step.Action == scenarios.Command {
			var answers tally
			for _, name := range step.Nodes {
				if len(replies) > 0 && replies[0].Node == name {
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
	if fired.Index < 0 { // applied from code, so the plan does not have it
		return "Step: " + fired.Text + "."
	}
	return r.step(fired).Sentence(fired.Nodes, fired.Sides)
}

// share gives a finding to each group that its step concerns. Each is told only of its own nodes.
func (r *run) share(f Finding, joined []record.FiredStep) []Finding {
	if f.fired == 0 || len(r.groups) == 1 {
		return []Finding{f}
	}
	groups := r.history.GroupsOfStep(joined[f.fired-1])
	if groups == nil {
		return []Finding{f}
	}
	nodes := map[string][]string{}
	for _, name := range f.Nodes {
		group := r.history.NodeGroup(name)
		nodes[group] = append(nodes[group], name)
	}
	shares := make([]Finding, len(groups))
	for i, group := range groups {
		own, fired := f, joined[f.fired-1]
		own.Group, fired.Nodes = group, nodes[group]
		if len(nodes) > 1 && fired.Actor == "" && fired.Sides == nil && fired.Action != scenarios.Command {
			own.Nodes, own.Text = fired.Nodes, r.stepText(fired)
			own.Details = []string{"the same step acts on " + text.Count(len(f.Nodes)-len(own.Nodes), "node") + " of other groups"}
		}
		shares[i] = own
	}
	return shares
}

// tellExits tells of sentinels that ended with no step to make them.
func (r *run) tellExits() {
	for _, s := range slices.Concat(r.dataNodes(), r.sentinels) {
		for _, stop := range s.notes[record.Stopped] {
			f := Finding{At: stop.At, Kind: Step, Cause: Exited, Nodes: []string{s.Name}}
			f.Evidence = r.downtimeReason(s, downtime{instant(stop.At), stop.Text}).Evidence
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
