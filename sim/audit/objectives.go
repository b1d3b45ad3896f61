package audit

import (
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Objectives are what a deployment must meet to pass. What is nil is not checked.
type Objectives struct {
	MaxOutage     *time.Duration // at the 99th percentile
	MaxLostWrites *int64         // in any run
	MaxTwoMasters *time.Duration // in any run
	NoWeakness    bool
	// Pairs holds the failure of two hosts to the limits too. No layout of three hosts meets them then.
	Pairs bool
}

// Objective names one of the Objectives.
type Objective string

// The objectives, by the names of their flags.
const (
	MaxOutage     Objective = "max-outage"
	MaxLostWrites Objective = "max-lost-writes"
	MaxTwoMasters Objective = "max-two-masters"
	NoWeakness    Objective = "no-weakness"
)

// Any reports whether there is something to meet.
func (o Objectives) Any() bool {
	return o.MaxOutage != nil || o.MaxLostWrites != nil || o.MaxTwoMasters != nil || o.NoWeakness
}

// missedBy lists the objectives that a failure's figures do not meet.
func (o Objectives) missedBy(fault Fault, cause diagnose.Cause, f Figures) []Objective {
	var missed []Objective
	if fault != Pair || o.Pairs {
		if o.MaxOutage != nil && f.OutageP99 > *o.MaxOutage {
			missed = append(missed, MaxOutage)
		}
		// A loss that reaches back to the first write grows with the master's age, so no limit holds it.
		if o.MaxLostWrites != nil && (f.Lost > *o.MaxLostWrites || f.LostFromStart) {
			missed = append(missed, MaxLostWrites)
		}
		if o.MaxTwoMasters != nil && f.TwoMasters > *o.MaxTwoMasters {
			missed = append(missed, MaxTwoMasters)
		}
	}
	if o.NoWeakness && Avoidable(cause) {
		missed = append(missed, NoWeakness)
	}
	return missed
}

// expect makes a replay fail as the audit did.
func (o Objectives) expect(fault Fault) scenarios.Expect {
	var expect scenarios.Expect
	if fault == Pair && !o.Pairs {
		return expect
	}
	if o.MaxOutage != nil {
		expect.WriteOutage = scenarios.AtMost(*o.MaxOutage)
	}
	if o.MaxLostWrites != nil {
		expect.LostWrites = scenarios.AtMost(*o.MaxLostWrites)
	}
	if o.MaxTwoMasters != nil {
		expect.TwoMasters = scenarios.AtMost(*o.MaxTwoMasters)
	}
	return expect
}
