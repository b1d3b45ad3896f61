package audit

import (
	"context"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Health is the least that a group must do. Without the crash of the master among the failures, only Works is known.
type Health struct {
	Works     bool // with no failure, it takes writes, its replicas are in sync, and its master stays
	FailsOver bool // after a crash of the master, a replica is promoted and takes writes
	Redundant bool // and when the old master is back, all are in sync with one master
	Cause     diagnose.Cause
	Why       string // of the first of the three that does not hold
}

func (s *study) health() Health {
	healthy, crashed := s.healthy(), s.byKey[failure{fault: Crash, targets: []string{s.master.Name}}.key()]
	health := Health{Works: healthy.Recovers() && healthy.Needless == 0}
	if crashed != nil && crashed.fault == Crash {
		health.FailsOver = !slices.ContainsFunc(crashed.runs, func(r run) bool { return r.failovers == 0 || r.outage == Forever })
		health.Redundant = health.FailsOver && crashed.Recovers()
	}
	if !health.Works {
		health.Cause, health.Why = healthy.cause, healthy.text
	} else if crashed != nil && !health.Redundant {
		health.Cause, health.Why = crashed.cause, crashed.text
	}
	return health
}

// Check gives the Health that Run would give a plan's first group, from only the two failures that it needs.
func Check(ctx context.Context, plan *scenarios.Plan) (Health, error) {
	a := newAuditor(ctx, plan, Options{Seeds: quietSeeds, Workers: 1})
	source, err := newSource(plan, Load{})
	if err != nil {
		return Health{}, err
	}
	d, err := source.group(0)
	if err != nil {
		return Health{}, err
	}
	s := newStudy(d)
	if err := a.extend(s, failuresOf(d, []Fault{Crash})[:2], effort{seeds: a.Seeds}, ""); err != nil {
		return Health{}, err
	}
	return s.health(), nil
}
