package audit

import (
	"math"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// Objectives are what a deployment must meet to pass. What is nil is not checked.
type Objectives struct {
	MaxOutage     *time.Duration // at the 99th percentile
	MaxLost       *time.Duration // of writes, in any run
	MaxLostWrites *int64         // in any run
	MaxTwoMasters *time.Duration // both writable, in any run
	NoWeakness    bool
	// Pairs holds the failure of two hosts to the limits too. No layout of three hosts meets them then.
	Pairs bool
}

// Objective names one of the Objectives.
type Objective string

// The objectives, by the names of their flags. Recovery has none: each of the others implies it.
const (
	MaxOutage     Objective = "max-outage"
	MaxLost       Objective = "max-lost"
	MaxLostWrites Objective = "max-lost-writes"
	MaxTwoMasters Objective = "max-two-masters"
	NoWeakness    Objective = "no-weakness"
	Recovery      Objective = "recovery"
)

// Any reports whether there is something to meet.
func (o Objectives) Any() bool { return o.NoWeakness || o.limited() }

func (o Objectives) limited() bool { return len(o.limits(Figures{}, 1)) > 0 }

// gates reports whether the limits hold for a kind of failure.
func (o Objectives) gates(fault Fault) bool { return fault != Pair || o.Pairs }

// limit is an objective, with the figure that it bounds.
type limit struct {
	Objective
	figure, most time.Duration
}

// limits pairs each limit with its figure. A count of writes becomes the time that they take at a rate.
func (o Objectives) limits(f Figures, rate float64) (limits []limit) {
	if o.MaxOutage != nil {
		limits = append(limits, limit{MaxOutage, f.OutageP99, *o.MaxOutage})
	}
	if o.MaxLost != nil {
		limits = append(limits, limit{MaxLost, f.loss(), *o.MaxLost})
	}
	if o.MaxLostWrites != nil {
		timeOf := func(writes int64) time.Duration {
			return time.Duration(min(float64(writes)/rate*float64(time.Second), float64(Forever/4)))
		}
		f.LostTime = timeOf(f.Lost)
		limits = append(limits, limit{MaxLostWrites, f.loss(), timeOf(*o.MaxLostWrites)})
	}
	if o.MaxTwoMasters != nil {
		limits = append(limits, limit{MaxTwoMasters, f.twoWritable(), *o.MaxTwoMasters})
	}
	return limits
}

// missedLimits lists the limits that some figures of a failure do not meet.
func (o Objectives) missedLimits(f failure, figures Figures) (missed []Objective) {
	if !o.gates(f.fault) {
		return nil
	}
	for _, l := range o.limits(figures, f.in.rate) {
		if l.figure > l.most {
			missed = append(missed, l.Objective)
		}
	}
	if missed == nil && o.limited() && (!figures.Recovers() || f.fault == None && figures.Needless > 0) {
		return []Objective{Recovery}
	}
	return missed
}

// missedBy lists the objectives that an outcome does not meet.
func (o Objectives) missedBy(out *outcome) []Objective {
	missed := o.missedLimits(out.failure, out.Figures)
	if o.NoWeakness && out.kind == Weakness {
		missed = append(missed, NoWeakness)
	}
	return missed
}

// needsWholeRuns reports whether a limit on what the end of a run shows is met so far, so that any further run could miss it.
func (o Objectives) needsWholeRuns(f failure, figures Figures) bool {
	return slices.ContainsFunc(o.limits(figures, f.in.rate), func(l limit) bool { return l.Objective != MaxOutage && l.figure <= l.most })
}

// distance is 0 for figures that meet every limit with a margin to spare, and grows with each miss.
func (o Objectives) distance(f failure, figures Figures, margin time.Duration) (sum float64) {
	if !o.gates(f.fault) {
		return 0
	}
	for _, l := range o.limits(figures, f.in.rate) {
		if over := min(l.figure, time.Hour) - l.most + min(margin, l.most/8); l.figure > 0 && over > 0 {
			sum += 1 + math.Log1p(over.Seconds())
		}
	}
	if !figures.Recovers() {
		sum += math.Log1p(time.Hour.Seconds())
	}
	return sum
}

// expect makes the replay of a run fail as the audit did. Where the run's loss has no bound, a limit
// that it happens to meet is lowered to nothing.
func (o Objectives) expect(f failure, r run) (expect scenarios.Expect) {
	if !o.gates(f.fault) {
		return expect
	}
	if o.MaxOutage != nil {
		expect.WriteOutage = scenarios.AtMost(*o.MaxOutage)
	}
	if o.MaxLost != nil || o.MaxLostWrites != nil {
		most := int64(math.MaxInt64)
		if o.MaxLost != nil {
			most = int64(o.MaxLost.Seconds()*f.in.rate + 1e-6)
		}
		if o.MaxLostWrites != nil {
			most = min(most, *o.MaxLostWrites)
		}
		if (r.lostFromStart || r.lossGrows) && r.lost <= most {
			most = 0
		}
		expect.LostWrites = scenarios.AtMost(most)
	}
	if o.MaxTwoMasters != nil {
		expect.TwoWritable = scenarios.AtMost(*o.MaxTwoMasters)
	}
	if o.limited() && r.stuck() && (o.MaxOutage == nil || *o.MaxOutage >= f.in.patience) {
		expect.WriteOutage = scenarios.AtMost(f.in.patience)
	}
	if o.limited() && r.redundancy == Forever {
		expect.RedundancyTime = scenarios.AtMost(f.in.patience)
	}
	return expect
}
