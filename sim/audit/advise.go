package audit

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/diagnose"
)

// Advice is a change that was tried, on top of the recommended ones before it.
type Advice struct {
	Change string
	Caveat string         // what it costs that no row shows; may be empty
	Cause  diagnose.Cause // what it was tried for
	// Recommended: it helped, and did more good than harm.
	Recommended bool
	// Helps and Costs are the failures that it made better and worse. The first cost is the worst.
	Helps, Costs []Comparison
}

// Comparison is failures that a change affects alike.
type Comparison struct {
	Failures      []string
	Row           int // the first one's, in the audit of the unchanged deployment; 0 if it has none
	Before, After Figures
}

const (
	mostChanges    = 8
	screeningSeeds = 10
	// mostBundled is how many causes one change may remove, where one hides the next.
	mostBundled = 3
	// slowRetry is the wait after a split vote beyond which a shorter one is tried without being asked for.
	slowRetry = 2 * time.Minute
)

// trouble is failures with one cause, and the remedies to try for them.
type trouble struct {
	cause    diagnose.Cause
	outcomes []*outcome
	remedies []remedy
}

// troubles lists what may be worth a remedy: weaknesses, the worst first, then missed objectives.
func (s *study) troubles(objectives Objectives) []trouble {
	var troubles []trouble
	outcomes := slices.Clone(s.outcomes)
	slices.SortStableFunc(outcomes, func(a, b *outcome) int { return cmp.Compare(b.harm(), a.harm()) })
	for _, o := range outcomes {
		if i := slices.IndexFunc(troubles, func(t trouble) bool { return t.cause == o.cause }); i >= 0 && Avoidable(o.cause) {
			troubles[i].outcomes = append(troubles[i].outcomes, o)
		} else if remedies := s.remedies(o, objectives); len(remedies) > 0 {
			troubles = append(troubles, trouble{o.cause, []*outcome{o}, remedies})
		}
	}
	return troubles
}

func (s *study) remedies(o *outcome, objectives Objectives) []remedy {
	if Avoidable(o.cause) {
		return remediesFor(s.deployment, o.diagnosis)
	}
	var remedies []remedy
	missed := objectives.missedBy(o.fault, o.cause, o.figures)
	switch {
	case o.figures.OutageP50 == Forever:
	case slices.Contains(missed, MaxOutage):
		remedies = shorterOutage(s.deployment, o.figures, *objectives.MaxOutage)
	case o.fault != Pair && o.figures.OutageP99 > o.figures.OutageP50+slowRetry && slices.MaxFunc(o.runs, compareRuns).retried:
		remedies = []remedy{retryWithin(slowRetry / 2)}
	}
	if slices.Contains(missed, MaxLostWrites) && o.figures.OutageP50 != Forever {
		remedies = append(remedies, smallerLoss(s.deployment, o.cause, *objectives.MaxLostWrites)...)
	}
	return remedies
}

// advise takes the worst trouble, keeps the first remedy that is measured to help, and goes on from
// the changed deployment. It returns what it tried, and the study with all that it kept.
func (a *auditor) advise(s *study, rowOf map[string]int) ([]Advice, *study, error) {
	var all []Advice
	tried := map[string]bool{}
	for changes := 0; changes < mostChanges; changes++ {
		before := s
	search:
		for _, trouble := range s.troubles(a.Objectives) {
			for _, r := range trouble.remedies {
				if r.text == "" || tried[r.text] {
					continue
				}
				tried[r.text] = true
				advice, after, err := a.try(s, trouble, r, rowOf)
				if err != nil {
					return nil, nil, err
				}
				if all = append(all, advice); advice.Recommended {
					s = after
					break search
				}
			}
		}
		if s == before {
			break
		}
	}
	return all, s, nil
}

// try measures a remedy: on the trouble's own failures, and if it helps there, on all.
func (a *auditor) try(s *study, t trouble, r remedy, rowOf map[string]int) (Advice, *study, error) {
	r, screened, helps, err := a.screen(s, t, r)
	advice := Advice{Change: r.text, Caveat: r.caveat, Cause: t.cause}
	if !helps {
		if screened != nil {
			_, advice.Costs = compare(s, screened, t, rowOf)
		}
		return advice, nil, err
	}
	d := screened.deployment
	after, err := a.study(d, s.timeline, failuresOf(d, a.Faults), a.Seeds, "trying: "+r.text)
	if err != nil {
		return advice, nil, err
	}
	gain := 0
	for _, f := range s.failures {
		if now := after.byKey[f.key()]; now != nil {
			gain += s.byKey[f.key()].harm() - now.harm()
		}
	}
	advice.Helps, advice.Costs = compare(s, after, t, rowOf)
	advice.Recommended = len(advice.Helps) > 0 && (gain > 0 || gain == 0 && !Avoidable(t.cause))
	return advice, after, nil
}

// screen tells whether a remedy helps with the failures that it is meant for. If they did not
// recover, and now do not for another cause, that one's remedy is added to it.
func (a *auditor) screen(s *study, t trouble, r remedy) (remedy, *study, bool, error) {
	seeds := min(screeningSeeds, a.Seeds)
	if !Avoidable(t.cause) {
		seeds = a.Seeds // the gain may be in the tail
	}
	for causes := []diagnose.Cause{t.cause}; ; {
		d, err := s.with(r.edits...)
		if err != nil { // such as a directive that this version of Redis lacks
			return r, nil, false, nil
		}
		failures := slices.DeleteFunc(failuresOf(d, a.Faults), func(f failure) bool {
			return !slices.ContainsFunc(t.outcomes, func(o *outcome) bool { return o.key() == f.key() })
		})
		if len(failures) == 0 { // what failed is no longer there
			return r, &study{deployment: d}, true, nil
		}
		after, err := a.study(d, s.timeline, failures, seeds, "trying: "+r.text)
		if err != nil {
			return r, nil, false, err
		}
		if slices.ContainsFunc(failures, func(f failure) bool { return helped(s.byKey[f.key()], after.byKey[f.key()]) }) {
			return r, after, true, nil
		}
		next := after.outcomes[0].diagnosis
		if t.outcomes[0].figures.Recovers() || len(causes) == mostBundled || slices.Contains(causes, next.cause) || len(remediesFor(d, next)) == 0 {
			return r, after, false, nil
		}
		r, causes = r.and(remediesFor(d, next)[0]), append(causes, next.cause)
	}
}

// helped reports whether a failure does less harm, or as much at a clearly lower price.
func helped(before, after *outcome) bool {
	if before.figures.OutageP50 == Forever && after.figures.OutageP50 == Forever {
		return false // whatever the cause is now
	}
	if before.harm() != after.harm() {
		return after.harm() < before.harm()
	}
	b, a := before.figures, after.figures
	// The tail rests on a run or two, so it counts only where they were split votes both times.
	tail := a.OutageP99 > 2*a.OutageP50 && shorter(a.OutageP99, b.OutageP99)
	return !hurt(before, after) && (shorter(a.OutageP50, b.OutageP50) || fewer(a.Lost, b.Lost) || tail)
}

func hurt(before, after *outcome) bool {
	b, a := before.figures, after.figures
	if b.OutageP50 == Forever {
		return false
	}
	if b.Recovers() != a.Recovers() {
		return b.Recovers()
	}
	return shorter(b.OutageP50, a.OutageP50) || fewer(b.Lost, a.Lost)
}

func shorter(a, b time.Duration) bool { return a < b && Differ(a, b) }
func fewer(a, b int64) bool           { return a < b && DifferInLoss(a, b) }

// compare lists the failures that are better and those that are worse in the second study.
func compare(before, after *study, t trouble, rowOf map[string]int) (helps, costs []Comparison) {
	type change struct{ was, now *outcome }
	fold := func(counts func(change) bool) []Comparison {
		var comparisons []Comparison
		var changes []change
		for _, f := range before.failures {
			c := change{before.byKey[f.key()], after.byKey[f.key()]}
			if c.now == nil || !counts(c) {
				continue
			}
			i := slices.IndexFunc(changes, func(other change) bool { return alike(other.was, c.was) && alike(other.now, c.now) })
			if i < 0 {
				i, changes = len(changes), append(changes, c)
				comparisons = append(comparisons, Comparison{Row: rowOf[f.key()], Before: c.was.figures, After: c.now.figures})
			}
			comparisons[i].Failures = append(comparisons[i].Failures, f.String())
		}
		return comparisons
	}
	aimedAt := func(c change) bool { return slices.Contains(t.outcomes, c.was) }
	helps = fold(func(c change) bool { return aimedAt(c) && helped(c.was, c.now) })
	if len(helps) > 0 || len(slices.DeleteFunc(slices.Clone(t.outcomes), func(o *outcome) bool { return after.byKey[o.key()] == nil })) == 0 {
		helps = append(helps, fold(func(c change) bool { return !aimedAt(c) && helped(c.was, c.now) })...)
	}
	costs = fold(func(c change) bool { return !helped(c.was, c.now) && hurt(c.was, c.now) })
	if worst := slices.IndexFunc(costs, func(c Comparison) bool { return !c.After.Recovers() }); worst > 0 {
		first := costs[worst]
		costs = slices.Insert(slices.Delete(costs, worst, worst+1), 0, first)
	}
	return helps, costs
}
