package audit

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/diagnose"
)

// Advice is some changes that were tried together, on top of the recommended ones before them.
type Advice struct {
	Changes []Change
	Cause   diagnose.Cause // what it was tried for; empty for the tuner's
	// Recommended: it helped, and brought no weakness and no missed objective.
	Recommended bool
	// Brings is the weakness, if any, for which it is not recommended.
	Brings string
	// Helps and Costs are all the figures that it made better and worse.
	Helps, Costs []Comparison
}

// Text names the changes in one line.
func (a Advice) Text() string { return remedy(a.Changes).String() }

const (
	mostRemedies = 10
	// mostAdded is how many more remedies one may need, for the causes that it brings or brings to light.
	mostAdded = 5
	// slowRetry is the wait after a split vote beyond which a shorter one is tried without being asked for.
	slowRetry = 2 * time.Minute
)

// trouble is failures with one cause, and the remedies to try for them.
type trouble struct {
	outcomes []*outcome // the worst first
	remedies []remedy
}

func (t trouble) offers(advice Advice) bool {
	return slices.ContainsFunc(t.remedies, func(r remedy) bool { return r.String() == advice.Text() })
}

// troubles lists what may be worth a remedy: weaknesses, the worst first, and then large costs that are cheap to avoid.
func (s *study) troubles() (troubles []trouble) {
	outcomes := slices.Clone(s.outcomes)
	slices.SortStableFunc(outcomes, func(a, b *outcome) int { return cmp.Compare(b.harm(), a.harm()) })
	for _, o := range outcomes {
		same := slices.IndexFunc(troubles, func(t trouble) bool { return t.outcomes[0].cause == o.cause })
		switch {
		case o.kind == Weakness && same >= 0:
			troubles[same].outcomes = append(troubles[same].outcomes, o)
		case o.kind == Weakness || o.cause == diagnose.Forced || o.cause == diagnose.NoPreStop:
			troubles = append(troubles, trouble{[]*outcome{o}, remediesFor(o)})
		case o.hasSlowRetry():
			troubles = append(troubles, trouble{[]*outcome{o}, []remedy{{retryWithin(s.deployment, slowRetry/2)}}})
		}
	}
	return troubles
}

func (o *outcome) hasSlowRetry() bool {
	return o.fault != Pair && o.WritesReturn() && o.SplitVotes > 0 && o.OutageP99 > o.UsualOutage+slowRetry
}

// trialEffort is few seeds, and those that showed a trouble which most runs do not have.
func (a *auditor) trialEffort(s *study, seeds int) effort {
	if s.fullSync > longRun/2 {
		seeds = min(seeds, tuningSeeds)
	}
	e := effort{seeds: min(seeds, a.Seeds), rare: map[string][]uint64{}}
	for key, o := range s.byKey {
		if o.kind == Weakness || o.hasSlowRetry() {
			e.rare[key] = o.oddSeeds(slack, o.hasSlowRetry())
		}
	}
	return e
}

// oddSeeds gives a few whose runs are worse than a good one by more than some time, the worst first.
func (o *outcome) oddSeeds(by time.Duration, splitVotes bool) (seeds []uint64) {
	const few = 3
	sorted := slices.SortedStableFunc(slices.Values(o.runs), compareRuns)
	good := sorted[(len(sorted)-1)/4]
	for _, r := range slices.Backward(sorted) {
		odd := r.outage-good.outage > by || r.failovers > good.failovers || r.redundancy == Forever && good.redundancy != Forever ||
			float64(r.lost-good.lost) > by.Seconds()*o.in.rate && !good.partial
		if odd && (splitVotes || !r.hadSplitVote() || r.failovers > 1 || !o.hitsMaster()) && len(seeds) < few {
			seeds = append(seeds, r.seed)
		}
	}
	return seeds
}

// hasRareTrouble reports whether few seeds could mislead about the study's weaknesses.
func (s *study) hasRareTrouble() bool {
	return slices.ContainsFunc(s.outcomes, func(o *outcome) bool { return o.kind == Weakness && o.oddSeeds(slack, false) != nil })
}

// advise takes the worst trouble that is wanted, keeps the first remedy that is measured to help, and
// goes on from the changed deployment. It returns what it tried, and the study with all that it kept.
func (a *auditor) advise(s *study, wanted func(*outcome) bool) (all []Advice, advised *study, err error) {
	tried, retried, keptAt := map[string]bool{}, false, 0
	for range mostRemedies {
		before := s
	search:
		for _, t := range s.troubles() {
			for _, r := range t.remedies {
				if len(r) == 0 || tried[r.String()] || !wanted(t.outcomes[0]) {
					continue
				}
				tried[r.String()] = true
				advice, after, err := a.try(s, t, r)
				if err != nil {
					return nil, nil, err
				}
				if all = append(all, advice...); after != nil {
					s, keptAt = after, len(all)
					break search
				}
			}
		}
		if s != before {
			continue
		}
		// What spoke against a remedy may have gone with a later one, so it gets one more try.
		again := slices.DeleteFunc(slices.Clone(all[:keptAt]), func(advice Advice) bool {
			return advice.Brings == "" || !slices.ContainsFunc(s.troubles(), func(t trouble) bool { return t.offers(advice) })
		})
		if retried || len(again) == 0 {
			break
		}
		for _, advice := range again {
			delete(tried, advice.Text())
		}
		all = slices.DeleteFunc(all, func(advice Advice) bool { return !advice.Recommended && !tried[advice.Text()] })
		retried, keptAt = true, 0
	}
	return withoutRepeats(all), s, nil
}

// withoutRepeats leaves out what was rejected alone and then recommended with something else, and what
// was merely too weak for a cause that a later remedy removed.
func withoutRepeats(all []Advice) []Advice {
	var kept remedy
	removed := map[diagnose.Cause]bool{}
	for _, advice := range all {
		if advice.Recommended {
			kept, removed[advice.Cause] = append(kept, advice.Changes...), true
		}
	}
	return slices.DeleteFunc(all, func(advice Advice) bool {
		return !advice.Recommended && (len(kept.lacks(advice.Changes)) == 0 || removed[advice.Cause] && advice.Brings == "")
	})
}

// trial is a remedy, measured.
type trial struct {
	remedy
	*study            // nil if the deployment does not take the remedy
	obstacle *outcome // what speaks against it; nil if nothing does
	brought  bool     // the remedy caused the obstacle, and did not merely fail to remove it
}

// try measures a remedy. While a weakness speaks against it, it adds that one's remedy. It returns the
// study with the result if that is recommended.
func (a *auditor) try(s *study, t trouble, r remedy) ([]Advice, *study, error) {
	first, err := a.measureRemedy(s, t, r)
	last := first
	for added := 0; err == nil && last.obstacle != nil && added < mostAdded; added++ {
		remedies := remediesFor(last.obstacle)
		more := slices.IndexFunc(remedies, func(r remedy) bool { return len(last.lacks(r)) > 0 })
		if more < 0 || last.obstacle.kind != Weakness {
			break
		}
		last, err = a.measureRemedy(s, t, slices.Concat(last.remedy, last.lacks(remedies[more])))
	}
	if err != nil || first.study == nil {
		return nil, nil, err
	}
	if last.study == nil || last.obstacle != nil {
		return []Advice{a.adviceOf(s, t, first)}, nil, nil
	}
	for i := len(last.remedy) - 1; i >= 0 && len(last.remedy) > 1; i-- { // keep only what is needed
		if len(last.remedy) == 2 && i == 1 && len(r) == 1 {
			continue // that is the first trial
		}
		fewer, err := a.measureRemedy(s, t, slices.Delete(slices.Clone(last.remedy), i, i+1))
		if err != nil {
			return nil, nil, err
		} else if fewer.study != nil && fewer.obstacle == nil && fewer.harm() <= last.harm() {
			last = fewer
		}
	}
	return []Advice{a.adviceOf(s, t, last)}, last.study, nil
}

func (s *study) harm() (sum int) {
	for _, o := range s.byKey {
		sum += o.harm()
	}
	return sum
}

func (a *auditor) adviceOf(s *study, t trouble, tr trial) Advice {
	advice := Advice{Changes: tr.remedy, Cause: t.outcomes[0].cause, Recommended: tr.obstacle == nil}
	if advice.Helps, advice.Costs = a.compare(s, tr.study); tr.brought {
		advice.Brings = tr.obstacle.text
	}
	return advice
}

// measureRemedy tries a remedy on the trouble's own failures, and if it helps there, on all.
func (a *auditor) measureRemedy(s *study, t trouble, r remedy) (trial, error) {
	tr, e, stage := trial{remedy: r}, a.trialEffort(s, wholeSeeds), "trying: "+r.String()
	d, err := s.changedBy(r)
	if err != nil { // such as a directive that this version of Redis lacks
		return tr, nil
	}
	tr.study = s.keptFor(d)
	failures := failuresOf(d, a.Faults)
	aimed := slices.DeleteFunc(slices.Clone(failures), func(f failure) bool {
		return !slices.ContainsFunc(t.outcomes, func(o *outcome) bool { return o.key() == f.key() })
	})
	if err := a.extend(tr.study, aimed, e, stage); err != nil {
		return tr, err
	}
	if len(aimed) > 0 && !slices.ContainsFunc(aimed, func(f failure) bool { return helped(s.byKey[f.key()], tr.byKey[f.key()]) }) {
		tr.obstacle = tr.byKey[aimed[0].key()]
		return tr, nil
	}
	if err := a.extend(tr.study, failures, e, stage); err != nil {
		return tr, err
	}
	tr.obstacle = cmp.Or(brought(s, tr.study), a.newlyMissed(s, tr.study))
	tr.brought = tr.obstacle != nil
	return tr, nil
}

// keptFor begins the study of a changed deployment. If only the way to fail over by hand has changed, the rest still holds.
func (s *study) keptFor(d *deployment) *study {
	kept := newStudy(d)
	for _, f := range s.failures {
		if o := s.byKey[f.key()]; d.Plan == s.Plan && f.fault != Manual {
			if kept.failures, kept.byKey[f.key()] = append(kept.failures, f), o; !slices.Contains(kept.outcomes, o) {
				kept.outcomes = append(kept.outcomes, o)
			}
		}
	}
	return kept
}

// helped reports whether a weakness does less harm, or another cost is lower.
func helped(before, after *outcome) bool {
	if before.kind == Weakness {
		return after.harm() < before.harm()
	}
	return Loss.Compare(before.Figures, after.Figures) < 0 || OutageTail.Compare(before.Figures, after.Figures) < 0 ||
		(before.cause == diagnose.Forced || before.cause == diagnose.NoPreStop) && Outage.Compare(before.Figures, after.Figures) < 0
}

// newlyMissed finds a failure that met the limits before a change, and does not after it.
func (a *auditor) newlyMissed(before, after *study) *outcome {
	for _, f := range before.failures {
		was, now := before.byKey[f.key()], after.byKey[f.key()]
		if now != nil && a.Objectives.missedLimits(f, was.Figures) == nil && a.Objectives.missedLimits(now.failure, now.usual()) != nil {
			return now
		}
	}
	return nil
}

// usual gives the figures without the runs that had a split vote, which few seeds show only by luck.
func (o *outcome) usual() Figures {
	if plain := o.runs.where(func(r run) bool { return !r.hadSplitVote() }); len(plain) > 0 {
		return o.figures(plain...)
	}
	return o.Figures
}
