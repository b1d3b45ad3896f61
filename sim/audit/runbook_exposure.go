package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/diagnose"
)

// Exposure is failures that do the same harm at the same points of a runbook.
type Exposure struct {
	Row
	Harm   Harm
	Worse  bool          // than before the runbook. If not, it misses a limit
	Steps  []int         // after which it holds, counted from 1. None: after the runbook's end
	Lasts  time.Duration // the time from each of those steps to the next, in all
	Before Figures       // of the first failure, before the runbook

	worst *runbookTrial
}

// Harm is the worst that a failure does. The graver is the greater.
type Harm uint8

// The harms.
const (
	NoHarm Harm = iota
	LongerOutage
	DownUntilRepair
	LosesWrites
	NeverInSync
	DownForGood
	LosesData // from before the failure
)

func (h Harm) String() string {
	return [...]string{
		"it misses a limit", "writes stop for longer", "writes stop until repair", "more writes are lost",
		"a replica never gets in sync", "writes stop for good", "older data is lost",
	}[h]
}

// harmBeyond gives the worst that a run has and that the runs before the runbook have not. A split vote
// is bad luck, which can strike at any time.
func (t *runbookTrial) harmBeyond(before Figures) Harm {
	const margin = 2 * time.Second
	r, plain := t.outcome, t.plainRun(t.in)
	lost := t.figures(run{lost: r.lost - plain.lost}).LostTime
	switch {
	case r.lostFromStart && !before.LostFromStart && !plain.lostFromStart:
		return LosesData
	case r.staysDown && !before.StaysDown:
		return DownForGood
	case r.redundancy == Forever && before.Redundancy != Forever:
		return NeverInSync
	case lost > before.LostTime+margin && !before.LostFromStart:
		return LosesWrites
	case r.stuck() && before.WritesReturn():
		return DownUntilRepair
	case !r.stuck() && !r.retried && before.WritesReturn() && r.outage > before.UsualOutage+plain.outage+t.in.downAfter+5*margin:
		return LongerOutage
	}
	return NoHarm
}

// judge turns the trials into the report's rows.
func (a *auditor) judge(report *RunbookReport, before, trials []*runbookTrial) error {
	usual := map[string]Figures{}
	for _, t := range before {
		figures := t.figures(t.outcome)
		if t.outcome.hadSplitVote() {
			figures.UsualOutage = 0
		}
		if usual[t.class] = usual[t.class].with(figures); (!figures.Recovers() || figures.LostFromStart) && !slices.Contains(report.BadBefore, t.class) {
			report.BadBefore = append(report.BadBefore, t.class)
		}
	}
	var found []*Exposure
	for _, t := range trials {
		report.Halts += oneIf(t.halted)
		found = a.expose(found, t, usual[t.class])
	}
	found = joinAlike(found)
	slices.SortStableFunc(found, func(x, y *Exposure) int {
		return cmp.Or(cmp.Compare(min(len(x.Steps), 1), min(len(y.Steps), 1)), cmp.Compare(y.Harm, x.Harm), cmp.Compare(y.Lasts, x.Lasts))
	})
	for i, e := range found {
		if e.Number = i + 1; e.Steps == nil {
			report.Afterwards = append(report.Afterwards, e)
		} else {
			report.During = append(report.During, e)
		}
		if err := e.explain(a.ctx); err != nil {
			return err
		}
	}
	return nil
}

// expose adds a trial to the exposure of its class and harm, if it is worse than before or misses a limit.
func (a *auditor) expose(found []*Exposure, t *runbookTrial, before Figures) []*Exposure {
	harm, figures, steps := t.harmBeyond(before), t.figures(t.outcome), ownSteps(t.result)
	judged := figures
	if t.outcome.hadSplitVote() { // one run gives no percentile
		judged.OutageP99 = 0
	}
	missed, afterwards := a.Objectives.missedLimits(t.failure, judged), t.point > len(steps)
	kind := TradeOff
	if harm >= LosesWrites || afterwards && harm != NoHarm {
		if kind = Weakness; a.Objectives.NoWeakness {
			missed = append(missed, NoWeakness)
		}
	}
	if harm == NoHarm && missed == nil && t.outcome.broken == "" {
		return found
	}
	i := slices.IndexFunc(found, func(e *Exposure) bool {
		return e.Failures[0] == t.class && e.Harm == harm && (e.Steps == nil) == afterwards
	})
	if i < 0 {
		i, found = len(found), append(found, &Exposure{Row: Row{Failures: []string{t.class}, Kind: kind}, Harm: harm, Worse: harm != NoHarm, Before: before, worst: t})
	}
	e := found[i]
	e.Figures, e.Missed = e.with(figures), union(e.Missed, missed)
	if e.Broken == "" && (t.outcome.broken != "" || compareRuns(t.outcome, e.worst.outcome) > 0) {
		e.worst, e.Broken = t, t.outcome.broken
	}
	if afterwards || slices.Contains(e.Steps, steps[t.point-1].Index+1) {
		return found
	}
	next := t.result.Duration
	if t.point < len(steps) {
		next = steps[t.point].At
	}
	e.Steps, e.Lasts = union(e.Steps, []int{steps[t.point-1].Index + 1}), e.Lasts+next-steps[t.point-1].At
	return found
}

// joinAlike makes one row of the failures that do the same harm after the same steps.
func joinAlike(all []*Exposure) (joined []*Exposure) {
	for _, e := range all {
		i := slices.IndexFunc(joined, func(other *Exposure) bool {
			return other.Harm == e.Harm && slices.Equal(other.Steps, e.Steps) && slices.Equal(other.Missed, e.Missed) && other.Broken+e.Broken == ""
		})
		if i < 0 {
			joined = append(joined, e)
		} else {
			joined[i].Failures, joined[i].Figures = append(joined[i].Failures, e.Failures...), joined[i].with(e.Figures)
		}
	}
	return joined
}

// explain replays the worst run, and takes the cause from its story.
func (e *Exposure) explain(ctx context.Context) error {
	e.Scenario = e.worst.scenario()
	history, err := e.history(ctx)
	if err != nil {
		return err
	}
	if why := strandedClient(history); why != "" && e.Harm == DownForGood {
		e.Cause, e.Why = diagnose.StuckClient, why
		return nil
	}
	story := diagnose.Explain(history)
	kinds := []diagnose.Kind{diagnose.NoFailover, diagnose.Refusal, diagnose.Outage}
	switch {
	case e.Harm == LosesData || e.Harm == LosesWrites:
		kinds = []diagnose.Kind{diagnose.Loss}
	case e.Harm == NeverInSync:
		kinds = []diagnose.Kind{diagnose.Stuck, diagnose.Sync, diagnose.Masters}
	case !e.worst.outcome.stuck():
		kinds = []diagnose.Kind{diagnose.Timing, diagnose.Outage}
	}
	e.Why = e.Harm.String()
	for _, kind := range kinds {
		for _, f := range slices.Backward(story.Findings) {
			if f.Kind == kind && f.Cause != diagnose.NotNeeded && f.Until >= e.worst.at && (kind != diagnose.Refusal || f.Until >= history.Duration) {
				e.Cause, e.Why, e.Hint = f.Cause, f.Text, f.Advice
				return nil
			}
		}
	}
	return nil
}
