package audit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Row is failures that have one cause and much the same outcome.
type Row struct {
	Number   int
	Failures []string // the plainest first
	Cause    diagnose.Cause
	Why      string
	Detail   string // a run's own account of why there was no failover; may be empty
	// Figures are the worst of each kind among the failures. Their counts are sums.
	Figures
	Missed []Objective
	// Scenario is the worst run, with its seed.
	Scenario *scenarios.Scenario
	// Broken names an invariant that a run broke, which is a bug in sentsim. Scenario is then that run.
	Broken string

	outcomes []*outcome
}

// harm ranks what a failure does, for the order of rows and to weigh a remedy's good against its cost.
func (o *outcome) harm() int {
	harm := 8
	switch {
	case !Avoidable(o.cause):
		return 0
	case 2*o.figures.Unrecovered >= o.figures.Runs:
		harm = 32
	case o.figures.LostFromStart:
		harm = 28
	case !o.figures.Recovers():
		harm = 24
	}
	if o.fault == Pair {
		return harm / 4 // two hosts seldom fail together
	}
	return harm
}

// near reports whether two figures would read as the same.
func near[N int64 | time.Duration](a, b, slack N) bool {
	return max(a, b)-min(a, b) <= max(slack, min(a, b)/4)
}

// Differ reports whether two outages are further apart than the luck of the seeds makes them.
func Differ(a, b time.Duration) bool { return !near(a, b, time.Second) }

// DifferInLoss is Differ for lost writes.
func DifferInLoss(a, b int64) bool { return !near(a, b, 5) }

func alike(a, b *outcome) bool {
	if a.text != b.text || a.harm() != b.harm() || (a.fault == Pair) != (b.fault == Pair) && a.cause != diagnose.Harmless {
		return false
	}
	x, y := a.figures, b.figures
	return a.cause == diagnose.Harmless || x.OutageP50 == Forever && y.OutageP50 == Forever ||
		max(x.OutageP50, y.OutageP50)-min(x.OutageP50, y.OutageP50) <= max(time.Second, x.OutageP50/10) &&
			(x.Lost == 0) == (y.Lost == 0) && near(x.Lost, y.Lost, 10) &&
			near(x.TwoMasters, y.TwoMasters, 10*time.Second)
}

// rows folds a study's outcomes, and puts the worst first. Rows of one cause stay together.
func (s *study) rows(objectives Objectives) []*Row {
	var rows []*Row
	rowOf := map[*outcome]*Row{}
	for _, o := range s.outcomes {
		i := slices.IndexFunc(rows, func(row *Row) bool { return alike(row.outcomes[0], o) })
		if i < 0 {
			i, rows = len(rows), append(rows, &Row{Cause: o.cause, Why: o.text, Detail: o.detail})
		}
		rows[i].add(o, objectives)
		rowOf[o] = rows[i]
	}
	for _, f := range s.failures {
		if row := rowOf[s.byKey[f.key()]]; f.fault != None || row.Cause != diagnose.Harmless || len(row.outcomes) == 1 {
			row.Failures = append(row.Failures, f.String())
		}
	}
	plainest := slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(
			cmp.Compare(b.outcomes[0].harm(), a.outcomes[0].harm()), compareBools(a.Cause == diagnose.Harmless, b.Cause == diagnose.Harmless),
			compareBools(a.Recovers(), b.Recovers()), cmp.Compare(b.Lost, a.Lost), cmp.Compare(b.OutageP50, a.OutageP50))
	})
	first := map[string]int{}
	for i, row := range slices.Backward(rows) {
		first[row.Why] = i
		row.Scenario = s.replay(row, objectives)
	}
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(first[a.Why], first[b.Why]), cmp.Compare(b.outcomes[0].harm(), a.outcomes[0].harm()),
			cmp.Compare(slices.Index(plainest, a), slices.Index(plainest, b)))
	})
	return rows
}

func (r *Row) add(o *outcome, objectives Objectives) {
	r.outcomes, r.Figures = append(r.outcomes, o), r.with(o.figures)
	r.Missed = append(r.Missed, objectives.missedBy(o.fault, o.cause, o.figures)...)
	slices.Sort(r.Missed)
	r.Missed = slices.Compact(r.Missed)
}

func (f Figures) with(other Figures) Figures {
	return Figures{
		Runs: f.Runs + other.Runs, Waited: f.Waited + other.Waited, Unrecovered: f.Unrecovered + other.Unrecovered,
		OutageP50: max(f.OutageP50, other.OutageP50), OutageP99: max(f.OutageP99, other.OutageP99),
		Lost: max(f.Lost, other.Lost), TwoMasters: max(f.TwoMasters, other.TwoMasters),
		LostFromStart: f.LostFromStart || other.LostFromStart,
	}
}

// replay is the run that shows a row best: one that misses the most objectives, and of those the one
// that loses most if the row is about loss, or else waits longest.
func (s *study) replay(row *Row, objectives Objectives) *scenarios.Scenario {
	type candidate struct {
		failure
		run
		missed int
	}
	var candidates []candidate
	for _, o := range row.outcomes {
		for _, r := range o.runs {
			candidates = append(candidates, candidate{o.failure, r, len(objectives.missedBy(o.fault, o.cause, runs{r}.figures()))})
		}
	}
	aboutLoss := slices.Contains([]diagnose.Cause{diagnose.NoPersistence, diagnose.SnapshotsOnly, diagnose.NoMinReplicas, diagnose.MinReplicasTooLow, diagnose.LagWindow, diagnose.Forced}, row.Cause)
	worst := slices.MaxFunc(candidates, func(a, b candidate) int {
		order := cmp.Or(compareBools(a.broken != "", b.broken != ""), cmp.Compare(a.missed, b.missed))
		if aboutLoss {
			return cmp.Or(order, cmp.Compare(a.lost, b.lost))
		}
		return cmp.Or(order, compareRuns(a.run, b.run))
	})
	row.Broken = worst.broken
	scenario := worst.scenario(s.timeline, worst.duration)
	scenario.Seed, scenario.Expect = &worst.seed, objectives.expect(worst.fault)
	return scenario
}

// Marshal writes the row's worst run as a scenario file.
func (r *Row) Marshal() []byte {
	return r.Scenario.Marshal(map[string]string{"": fmt.Sprintf("The worst run of row %d of an audit.\nCause: %s.", r.Number, r.Why)})
}
