package reports

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
)

// moment is one line of a run's time line: a step, or the same news from one or more nodes.
type moment struct {
	at    time.Duration
	nodes []string
	what  string
	tag   string // the event's name, if it is one
	times int
}

// keyMoments are the steps, and what happened to one group, in order.
func keyMoments(h *record.History, group record.GroupResult) []moment {
	moments := stepMoments(h.Steps)
	for _, m := range wording.Moments(h, wording.Major) {
		harmless := m.Kind == record.DataDiscarded && group.Writes.Lost == 0
		if (m.Group == "" || m.Group == group.Name) && !harmless {
			moments = append(moments, moment{at: m.At, nodes: m.Nodes, what: wording.Words(m.Entry), tag: wording.Tag(m.Entry)})
		}
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Compare(a.at, b.at) })
	return moments
}

// stepMoments gives a step that fired many times one line.
func stepMoments(steps []record.FiredStep) []moment {
	var moments []moment
	place := map[int]int{}
	for _, step := range steps {
		// These only follow from a pod's deletion, and would crowd out what came of it.
		if step.Actor == record.Kubelet && step.Action == scenarios.Stop || step.Actor != "" && step.Action == scenarios.Leave {
			continue
		}
		if i, seen := place[step.Index]; seen && step.Index >= 0 {
			moments[i].times++
			continue
		}
		place[step.Index] = len(moments)
		moments = append(moments, moment{at: step.At, what: step.Text, times: 1})
	}
	return moments
}

// timeLine lays out the first and last moments, in so many lines at most.
func timeLine(moments []moment, lines int) string {
	const tail = 3
	table := terminal.Table{Align: "r", Indent: "  "}
	for i, m := range moments {
		switch skipped := len(moments) - lines + 1; {
		case len(moments) <= lines || i < lines-tail-1 || i >= len(moments)-tail:
			table.Add(m.cells()...)
		case i == lines-tail-1:
			table.Add("...", "", text.Number(skipped)+" more; --format log prints every event")
		}
	}
	table.Paint = func(row, _ int, cell string) string {
		if table.Rows[row][1] == stepMark {
			return terminal.Warning(cell)
		}
		return cell
	}
	return table.String()
}

const stepMark = "(step)"

func (m moment) cells() []string {
	who, what := terminal.Clip(text.List(m.nodes, 3), 30), terminal.Clip(m.what, 66)+m.tag
	if m.nodes == nil {
		who = stepMark
	}
	if m.times > 1 {
		what += fmt.Sprintf(" (%s in all)", text.Count(m.times, "time"))
	}
	return []string{text.Seconds(m.at), who, what}
}
