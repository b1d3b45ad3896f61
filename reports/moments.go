package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// moment is one line of a run's time line: a step, or the same event at one or more sentinels.
type moment struct {
	at    time.Duration
	nodes []string
	what  string
	event sentinel.EventKind // empty for a step or a loss of data
	times int
}

// keyEvents are those that a time line shows. SUBJECT stands for the event's subject.
var keyEvents = map[sentinel.EventKind]string{
	sentinel.SDown:                 "SUBJECT seems down",
	sentinel.SDownOver:             "SUBJECT answers again",
	sentinel.ODown:                 "a quorum holds SUBJECT down",
	sentinel.TryFailover:           "an attempt to replace SUBJECT begins",
	sentinel.ElectedLeader:         "elected leader",
	sentinel.PromotedReplica:       "SUBJECT is promoted",
	sentinel.SwitchMaster:          "the master is now SUBJECT",
	sentinel.AbortNotElected:       "not elected",
	sentinel.AbortNoGoodReplica:    "no replica is fit for promotion",
	sentinel.AbortReplicaTimeout:   "the promotion timed out",
	sentinel.AbortMasterTimeout:    "the hand-over timed out",
	sentinel.FailoverEndForTimeout: "some replicas did not follow in time",
	sentinel.ConvertToReplica:      "SUBJECT is turned into a replica",
	sentinel.FixReplicaConfig:      "SUBJECT is pointed at the master",
	sentinel.Reboot:                "SUBJECT has restarted",
	sentinel.ResetMaster:           "replicas and peers are forgotten",
	sentinel.Tilt:                  "TILT begins",
	sentinel.TiltOver:              "TILT ends",
}

// keyMoments are the steps, and what happened to one group, in order.
func keyMoments(r *record.History, group record.GroupResult) []moment {
	moments := slices.Concat(stepMoments(r.Steps), eventMoments(r.Events, group.Name))
	if group.Writes.Lost > 0 && len(r.Groups) == 1 {
		for _, entry := range r.Journal {
			if entry.Kind == record.DataDiscarded && entry.Count > 0 {
				what := fmt.Sprintf("a %s discards %s", entry.Text, text.Count(entry.Count, "write"))
				moments = append(moments, moment{at: entry.At, nodes: []string{entry.Node}, what: what})
			}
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
		if i, seen := place[step.Index]; seen && step.Index >= 0 {
			moments[i].times++
			continue
		}
		place[step.Index] = len(moments)
		moments = append(moments, moment{at: step.At, what: step.Text, times: 1})
	}
	return moments
}

// eventMoments folds an event into the last like it, if that was lately and at other sentinels.
func eventMoments(events []record.Event, group string) []moment {
	const lately = 3 * time.Second
	var moments []moment
	place := map[string]int{}
	for _, e := range events {
		what, isKey := keyEvents[e.Kind]
		masterOnly := e.Kind == sentinel.SDown || e.Kind == sentinel.SDownOver || e.Kind == sentinel.Reboot
		if !isKey || e.Group != "" && e.Group != group || masterOnly && e.Raw != nil && e.Raw.Subject.Role != sentinel.Master {
			continue
		}
		what = strings.Replace(what, "SUBJECT", e.Subject, 1)
		if i, seen := place[what]; seen && e.At-moments[i].at < lately && !slices.Contains(moments[i].nodes, e.Node) {
			moments[i].nodes = append(moments[i].nodes, e.Node)
			continue
		}
		place[what] = len(moments)
		moments = append(moments, moment{at: e.At, nodes: []string{e.Node}, what: what, event: e.Kind})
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
	who, what := terminal.Clip(text.List(m.nodes, 3), 30), terminal.Clip(m.what, 66)
	if m.nodes == nil {
		who = stepMark
	}
	if m.event != "" {
		what += " (" + string(m.event) + ")"
	}
	if m.times > 1 {
		what += fmt.Sprintf(" (%s in all)", text.Count(m.times, "time"))
	}
	return []string{text.Seconds(m.at), who, what}
}
