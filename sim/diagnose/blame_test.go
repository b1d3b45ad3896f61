package diagnose

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

var (
	blameCases = flag.Int("blame-cases", 150, "how many scenarios TestBlame draws")
	blameShow  = flag.Bool("blame-show", false, "show the scenario and second run of each blame that does not hold")
	blameFirst = flag.Int("blame-first", 0, "the number of the first")
)

// happens reports whether a run has what a finding tells of. It reads only events and results, and
// gives nil for a kind of finding that it cannot judge.
func happens(f Finding, original *record.History) func(*record.History) bool {
	const slack = 2 * time.Second // a run without a step goes on with other phases
	logged := func(h *record.History, kind sentinel.EventKind, node, subject string, from, until time.Duration) bool {
		return slices.ContainsFunc(h.Events, func(e record.Event) bool {
			return e.Kind == kind && (e.Group == f.Group || e.Group == "") && e.At >= from && e.At <= until &&
				(node == "" || e.Node == node) && (subject == "" || e.Subject == subject)
		})
	}
	// stages are those of a failover that some sentinel reached in a window.
	stages := func(h *record.History, window interval) []sentinel.EventKind {
		return slices.DeleteFunc([]sentinel.EventKind{
			sentinel.SDown, sentinel.ODown, sentinel.ElectedLeader, sentinel.SelectedReplica, sentinel.StateWaitPromotion, sentinel.PromotedReplica,
		}, func(kind sentinel.EventKind) bool { return !logged(h, kind, "", "", window.from, window.until) })
	}
	group := slices.IndexFunc(original.Groups, func(g record.GroupResult) bool { return g.Name == f.Group })
	switch f.Kind {
	case Detection:
		return func(h *record.History) bool {
			return logged(h, sentinel.SDown, f.Nodes[0], f.Nodes[1], f.At-slack, f.At+slack)
		}
	case Tilt:
		return func(h *record.History) bool {
			return logged(h, sentinel.Tilt, f.Nodes[0], "", f.At-slack/4, f.At+slack/4)
		}
	case Election, Selection, Promotion:
		if f.Cause == Forced || f.Cause == RetryDelay {
			return nil
		}
		try := original.Events[slices.IndexFunc(original.Events, func(e record.Event) bool {
			return e.Kind == sentinel.TryFailover && e.Group == f.Group && e.Raw.Epoch == f.Epoch
		})]
		window := interval{try.At - slack, f.Until + slack}
		return func(h *record.History) bool {
			return logged(h, sentinel.TryFailover, "", "", window.from, try.At+slack) && slices.Equal(stages(h, window), stages(original, window))
		}
	case Masters:
		return func(h *record.History) bool {
			return slices.ContainsFunc(h.Groups[group].Intervals, func(i record.Interval) bool {
				return i.Kind == record.TwoMasters && slices.Equal(i.Nodes, f.Nodes) && (i.From-f.At).Abs() <= slack && (i.To-f.Until).Abs() <= 10*slack
			})
		}
	case Loss:
		lost := func(h *record.History) (count int64) {
			for _, client := range h.Clients {
				for _, span := range client.Spans {
					if span.Fate == record.Lost && span.Node == f.Nodes[0] && span.To <= f.At+slack {
						count += span.Count
					}
				}
			}
			return count
		}
		return func(h *record.History) bool { return lost(h) > lost(original)-(f.Count+1)/2 }
	case NoFailover:
		was := original.Groups[group]
		return func(h *record.History) bool {
			now := h.Groups[group]
			return was.Unrecovered && now.Unrecovered && now.Failovers == was.Failovers && now.Master == was.Master &&
				slices.Equal(stages(h, interval{0, never}), stages(original, interval{0, never}))
		}
	}
	return nil
}

// blame is steps by their place in the scenario, and settings.
type blame struct {
	steps    []int
	settings []string
}

func blameOf(f Finding, h *record.History, places []int) (b blame) {
	for _, i := range f.Steps {
		b.steps = append(b.steps, places[h.Steps[i].Index])
	}
	b.settings = f.Settings
	return b
}

// without runs a scenario less what is blamed. It also gives the place that each remaining step had.
func without(scenario *scenarios.Scenario, b blame) (*record.History, []int) {
	s, places := scenario.Clone(), []int(nil)
	blamed := func(name string) bool {
		return slices.Contains(b.settings, name) || slices.Contains(b.settings, "requirepass") && (strings.HasSuffix(name, "pass") || name == "masterauth" || name == "password")
	}
	all := slices.AppendSeq([]scenarios.Settings{s.Sentinel, s.Redis, s.Client}, maps.Values(s.Nodes))
	steps := s.Steps
	s.Steps = nil
	for i, step := range steps {
		if !slices.Contains(b.steps, i) && !slices.ContainsFunc(strings.Fields(step.Command), blamed) && (!blamed("dns") || step.Action != scenarios.SetDNS) {
			s.Steps, places, all = append(s.Steps, step), append(places, i), append(all, step.Boot.Set)
		}
	}
	for _, settings := range all {
		maps.DeleteFunc(settings, func(name, _ string) bool { return blamed(name) })
	}
	if blamed("network") {
		s.Network = scenarios.Network{}
	}
	if blamed("dns") {
		s.DNS = nil
	}
	plan, err := s.Resolve()
	if err != nil {
		return nil, nil
	}
	return sim.Record(plan, plan.Seed), places
}

// stands judges one blame. Taking it away must end what the finding tells of. Where that has a second
// cause as well, the blame must be enough without the second.
func stands(scenario *scenarios.Scenario, f Finding, b blame, happens func(*record.History) bool) string {
	h, places := without(scenario, b)
	switch {
	case h == nil:
		return "not valid without it"
	case !happens(h):
		return "changed"
	}
	for _, other := range newRunFindings(h) {
		second := blameOf(other, h, places)
		if other.Kind != f.Kind || other.Group != f.Group || (other.At-f.At).Abs() > 10*time.Second || second.steps == nil && second.settings == nil {
			continue
		}
		both, _ := without(scenario, blame{slices.Concat(b.steps, second.steps), slices.Concat(b.settings, second.settings)})
		alone, _ := without(scenario, second)
		if both != nil && alone != nil && happens(alone) && !happens(both) {
			return "one of two causes"
		}
	}
	return "unchanged"
}

func newRunFindings(h *record.History) []Finding {
	r := newRun(h)
	findings := r.tell()
	if blocker := r.blocker(r.groups); blocker != nil {
		findings = append(findings, *blocker)
	}
	return findings
}

// TestBlame takes away what each finding blames, runs again, and sees the outcome change. As a control
// it does the same with an earlier step that is not blamed, which must mostly change nothing. A few
// outcomes stay, since drawn faults often give one outcome three or more causes.
func TestBlame(t *testing.T) {
	verdicts, control, byKind := map[string]int{}, map[string]int{}, map[string]int{}
	for number := *blameFirst; number < *blameFirst+*blameCases; number++ {
		scenario := DrawnScenarios.Example(number)
		scenario.Duration += time.Minute // in which the sentinels can act on the last fault
		h, places := without(scenario, blame{})
		tried := map[findingSort]bool{}
		for _, f := range newRunFindings(h) {
			b := blameOf(f, h, places)
			if b.steps == nil && b.settings == nil || tried[f.sort()] || f.At == 0 {
				continue
			}
			test := happens(f, h)
			if test == nil || !test(h) {
				continue
			}
			tried[f.sort()] = true
			verdict := stands(scenario, f, b, test)
			verdicts[verdict]++
			if byKind[string(f.Kind)+" "+verdict]++; verdict == "unchanged" {
				t.Logf("scenario %d, without steps %v and settings %v, still has: %s %s %s", number, b.steps, b.settings, moment(f.At), f.Text, f.Details)
				if *blameShow {
					again, _ := without(scenario, b)
					t.Logf("%s\nand is then told as:\n%s", scenario.Marshal(nil), told(Explain(again)))
				}
			}
			for _, step := range slices.Backward(h.Steps) {
				if step.At < f.At && !slices.Contains(b.steps, step.Index) {
					control[stands(scenario, f, blame{steps: []int{step.Index}}, test)]++
					break
				}
			}
		}
	}
	report := fmt.Sprintf("blamed: %v\nby kind: %v\nnot blamed: %v", verdicts, byKind, control)
	if t.Log(report); verdicts["changed"] < *blameCases || 20*verdicts["unchanged"] > verdicts["changed"] || control["unchanged"] < 2*control["changed"] {
		t.Error("too many outcomes do not depend on what is blamed, or the control does not tell them apart")
	}
}

// TestATrapLasts runs on wherever a story says that the group is stuck. Some traps can end by luck.
func TestATrapLasts(t *testing.T) {
	stuck, freed := 0, 0
	for number := range *blameCases * 2 {
		scenario := DrawnScenarios.Example(number)
		scenario.Duration += 2 * time.Minute
		h, _ := without(scenario, blame{})
		if i := slices.IndexFunc(Explain(h).Findings, func(f Finding) bool { return f.Kind == Stuck }); i >= 0 {
			f := Explain(h).Findings[i]
			scenario.Duration += 15 * time.Minute
			later, _ := without(scenario, blame{})
			if stuck++; TrapOf(later, f.Group) == nil && len(later.Steps) == len(h.Steps) {
				freed++
				t.Logf("scenario %d got out of: %s", number, f.Text)
			}
		}
	}
	if t.Logf("%d stuck, %d freed", stuck, freed); stuck == 0 || 10*freed > stuck {
		t.Error("no story tells of a trap, or too many do not last")
	}
}
