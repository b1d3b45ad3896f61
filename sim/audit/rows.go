package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// Row is failures that have one cause and much the same outcome.
type Row struct {
	Number   int
	Failures []string // the first is the one that Scenario replays
	Healthy  bool     // the first is that nothing fails
	Kind     Kind
	Cause    diagnose.Cause
	Why      string
	Detail   string // a run's own account of why there was no failover; may be empty
	Hint     string // a finding's own advice, which was not measured; may be empty
	// Figures are the worst of each kind among the failures. Their counts are sums.
	Figures
	Missed []Objective
	// Scenario is the worst run, with its seed.
	Scenario *scenarios.Scenario
	// Broken names an invariant that a run broke, which is a bug in sentsim. Scenario is then that run.
	Broken string

	outcomes []*outcome
}

// Worse reports whether the row is a graver matter than another: it misses an objective that the
// other does not, or it does more harm, or the same harm for longer.
func (r *Row) Worse(other *Row) bool {
	return cmp.Or(min(len(r.Missed), 1)-min(len(other.Missed), 1), r.outcomes[0].harm()-other.outcomes[0].harm(), cmp.Compare(r.length(), other.length())) > 0
}

// length is the longer of the outage and the loss of a weakness that recovers, and 0 for other rows.
func (r *Row) length() time.Duration {
	if r.Kind != Weakness || !r.Recovers() {
		return 0
	}
	return max(r.loss(), r.OutageP50)
}

func (a *auditor) alike(x, y *outcome) bool {
	if x.text != y.text || x.kind != y.kind || !slices.Equal(a.Objectives.missedBy(x), a.Objectives.missedBy(y)) {
		return false
	}
	if x.kind == Harmless {
		return (x.Redundancy > time.Minute) == (y.Redundancy > time.Minute) && (x.fault == Stall) == (y.fault == Stall)
	} else if x.fault == None {
		return x.WritesReturn() == y.WritesReturn() && x.Redundancy == y.Redundancy && Outage.Compare(x.Figures, y.Figures) == 0
	}
	if x.harm() != y.harm() || (x.fault == Pair) != (y.fault == Pair) && x.kind != Limit {
		return false
	}
	return !x.WritesReturn() && !y.WritesReturn() || (x.Lost == 0) == (y.Lost == 0) && Loss.Compare(x.Figures, y.Figures) == 0 &&
		max(x.OutageP50, y.OutageP50)-min(x.OutageP50, y.OutageP50) <= max(2*time.Second, x.OutageP50/10)
}

// rows folds a study's outcomes, and puts the worst first. Rows of one cause stay together.
func (a *auditor) rows(s *study) []*Row {
	var rows []*Row
	for _, o := range s.outcomes {
		i := slices.IndexFunc(rows, func(row *Row) bool { return a.alike(row.outcomes[0], o) })
		if i < 0 {
			i, rows = len(rows), append(rows, &Row{Kind: o.kind, Cause: o.cause, Why: o.text, Detail: o.detail, Hint: o.hint, Missed: a.Objectives.missedBy(o)})
		}
		rows[i].outcomes, rows[i].Figures = append(rows[i].outcomes, o), rows[i].with(o.Figures)
	}
	for _, row := range rows {
		if row.Kind >= Limit && row.WritesReturn() && slices.Contains(row.Missed, MaxTwoMasters) {
			row.Kind, row.Cause, row.Why = TradeOff, diagnose.StaleMaster, "the old master takes writes until it is demoted; min-replicas-to-write stops that sooner"
		}
		if row.Cause == diagnose.LagWindow && slices.Contains(row.Missed, MaxOutage) {
			row.Why = "a failover waits for down-after-milliseconds, and " + row.Why
		}
		named := a.replay(row)
		row.Failures, row.Healthy = []string{named.String()}, named.fault == None
		for _, f := range s.failures {
			if slices.Contains(row.outcomes, s.byKey[f.key()]) && f.key() != named.key() && f.fault != None {
				row.Failures = append(row.Failures, f.String())
			}
		}
	}
	isPair := func(row *Row) int { return oneIf(row.outcomes[0].fault == Pair) }
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), b.outcomes[0].harm()-a.outcomes[0].harm(), isPair(a)-isPair(b),
			oneIf(a.Recovers())-oneIf(b.Recovers()), cmp.Compare(b.length(), a.length()), cmp.Compare(b.loss(), a.loss()), cmp.Compare(b.OutageP50, a.OutageP50))
	})
	first := map[string]int{}
	for i, row := range slices.Backward(rows) {
		first[row.Kind.String()+row.Why] = i
	}
	slices.SortStableFunc(rows, func(a, b *Row) int { return first[a.Kind.String()+a.Why] - first[b.Kind.String()+b.Why] })
	return rows
}

// replay gives a row the run that shows it best, and returns that run's failure: the plainest, unless
// another's worst run is clearly worse.
func (a *auditor) replay(row *Row) failure {
	outcomes := row.outcomes
	if outcomes[0].fault == None && row.Kind == Harmless && len(outcomes) > 1 {
		outcomes = outcomes[1:]
	}
	named, worst := outcomes[0], a.worstRun(outcomes[0])
	for _, o := range outcomes[1:] {
		r := a.worstRun(o)
		was, now := named.figures(worst), o.figures(r)
		worse := cmp.Or(Outage.Compare(was, now), Loss.Compare(was, now), Redundancy.Compare(was, now)) > 0 ||
			o.OutageP50-named.OutageP50 > time.Second && Outage.Compare(was, now) == 0
		if r.broken != "" || worse && worst.broken == "" && named.fault != None && named.WritesReturn() && (o.fault != Pair || r.retried) {
			named, worst = o, r
		}
	}
	row.Broken, row.Scenario = worst.broken, named.scenario(worst.duration, worst.forGood)
	row.Scenario.Seed, row.Scenario.Expect = &worst.seed, a.Objectives.expect(named.failure, worst)
	return named.failure
}

// worstRun is one that misses the most limits, and of those the one that loses most or, if little is lost, waits longest.
func (a *auditor) worstRun(o *outcome) run {
	rank := func(r run) []int64 {
		figures := o.figures(r)
		ranks := []int{oneIf(r.broken != ""), oneIf(!r.partial), len(a.Objectives.missedLimits(o.failure, figures)), oneIf(r.stuck()), oneIf(!figures.Recovers()), figures.Needless}
		var all []int64
		for _, n := range ranks {
			all = append(all, int64(n))
		}
		if o.LostTime > time.Second/2 && o.OutageP50 <= o.in.downAfter+slack {
			all = append(all, int64(oneIf(!r.forGood)), r.lost)
		}
		return append(all, int64(r.outage))
	}
	return slices.MaxFunc(o.runs, func(x, y run) int { return slices.Compare(rank(x), rank(y)) })
}

// Marshal writes the row's worst run as a scenario file.
func (r *Row) Marshal() []byte {
	return r.Scenario.Marshal(map[string]string{"": fmt.Sprintf("The worst run of row %d of an audit.\nCause: %s.", r.Number, r.Why)})
}

// History runs the row's worst run again, and records all that a page shows of it.
func (r *Row) History() (*record.History, error) { return r.history(context.Background()) }

func (r *Row) history(ctx context.Context) (*record.History, error) {
	plan, err := r.Scenario.Resolve()
	if err != nil {
		return nil, err
	}
	return explore.Guard(plan.Seed, func() (*record.History, error) {
		return sim.New(plan, plan.Seed, sim.Options{Journal: true, Playback: true, Context: ctx}).History(), nil
	})
}
