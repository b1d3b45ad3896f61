package audit

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/explore"
)

// outcome is what a failure does to a deployment, and why.
type outcome struct {
	failure
	runs runs
	Figures
	diagnosis
}

// Seeds are spent where they tell something.
const (
	quietSeeds    = 3  // where the master stays, all runs are much alike
	wholeSeeds    = 8  // enough to show what usually follows a failover
	stallSeeds    = 30 // whether a stall is noticed depends on the phases of the sentinels' pings
	podSeeds      = 12 // a pod takes minutes to replace, and a hook that hands over needs no votes
	hopelessSeeds = 3  // so many runs that do not recover settle a row, and they are the longest
)

// longRun is one that waits for a large full sync, whose length no seed changes.
const longRun = 5 * time.Minute

// effort is how hard a study looks.
type effort struct {
	seeds int // the most runs of one failure
	// rare has, by failure, more seeds with which its trouble has shown. Most would not show it.
	rare map[string][]uint64
}

// enough reports whether more seeds would tell nothing new.
func (a *auditor) enough(f failure, rs runs) bool {
	elections := rs.count(func(r run) bool { return r.elections > 0 })
	switch figures := f.figures(rs...); {
	case rs.count(func(r run) bool { return r.stuck() || r.redundancy == Forever }) >= hopelessSeeds || figures.Needless >= hopelessSeeds:
		return true
	case f.fault == Stall:
		return len(rs) >= stallSeeds
	case f.replacesPods() && (f.hitsMaster() || elections > 0):
		return len(rs) >= podSeeds
	case elections == 0 && f.fault != None && !f.hitsMaster():
		return len(rs) >= quietSeeds || rs[0].duration > longRun
	case elections == 0 || !a.Objectives.gates(f.fault):
		return len(rs) >= wholeSeeds
	case f.fault == Manual: // nobody votes
		return len(rs) >= wholeSeeds && (len(rs) >= a.Seeds || !a.Objectives.needsWholeRuns(f, figures))
	}
	return false
}

// stopBy is the time by which a further run is known to be like those so far if its writes are back.
// More seeds are then needed only for the rare election that fails. It is 0 if runs must go to their end.
func (a *auditor) stopBy(f failure, rs runs) (by time.Duration) {
	if len(rs) < wholeSeeds || !f.hitsMaster() || f.replacesPods() || f.fault == Liveness || len(rs) < a.Seeds && a.Objectives.needsWholeRuns(f, f.figures(rs...)) {
		return 0
	}
	for _, r := range rs[:wholeSeeds] {
		if r.retried {
			continue
		} else if r.stuck() || r.failovers != 1 || r.outageFrom > faultAt+f.in.pollEvery() {
			return 0
		}
		by = max(by, r.outageFrom+r.outage+2*f.in.pollEvery())
	}
	if f.lasts() {
		return min(by, f.over()-2*f.in.pollEvery())
	}
	return by
}

// measure runs a failure with as many seeds as tell something, and with its rare ones.
func (a *auditor) measure(f failure, e effort) (*outcome, error) {
	o, r := &outcome{failure: f}, &runner{failure: f, ctx: a.ctx}
	try := func(seed uint64) error {
		next, err := r.run(seed, a.stopBy(f, o.runs), len(o.runs) >= wholeSeeds && f.in.fullSync > time.Minute)
		o.runs = append(o.runs, next)
		return cmp.Or(err, a.ctx.Err())
	}
	if f.fault == Stall {
		e.seeds = max(e.seeds, stallSeeds)
	}
	for len(o.runs) == 0 || len(o.runs) < e.seeds && !a.enough(f, o.runs) {
		if err := try(a.firstSeed + uint64(len(o.runs))); err != nil {
			return nil, err
		}
	}
	for _, seed := range e.rare[f.key()] {
		if slices.ContainsFunc(o.runs, func(r run) bool { return r.seed == seed }) {
			continue
		} else if err := try(seed); err != nil {
			return nil, err
		}
	}
	// The run with the longest outage may be replayed, so it must be whole.
	var err error
	if worst := slices.MaxFunc(o.runs, compareRuns); worst.partial {
		o.runs[slices.Index(o.runs, worst)], err = r.run(worst.seed, 0, false)
	}
	o.Figures = f.figures(o.runs...)
	return o, err
}

// study is the failures of one deployment, measured. Failures that differ only in names share an outcome.
type study struct {
	*deployment
	failures []failure
	outcomes []*outcome
	byKey    map[string]*outcome
}

func newStudy(d *deployment) *study { return &study{deployment: d, byKey: map[string]*outcome{}} }

// healthy is the outcome with no failure.
func (s *study) healthy() *outcome { return s.byKey[failure{fault: None}.key()] }

// study measures every chosen failure of a deployment.
func (a *auditor) study(d *deployment, e effort, stage string) (*study, error) {
	s := newStudy(d)
	return s, a.extend(s, failuresOf(d, a.Faults), e, stage)
}

// extend adds the failures that a study does not have yet. The run with no failure comes first: if
// writes do not flow even then, nothing else needs trying.
func (a *auditor) extend(s *study, failures []failure, e effort, stage string) error {
	if s.healthy() == nil && len(s.Groups) == 1 {
		if err := a.add(s, []failure{{in: s.deployment, fault: None}}, e, stage); err != nil {
			return err
		}
	}
	return a.add(s, slices.DeleteFunc(slices.Clone(failures), func(f failure) bool { return s.byKey[f.key()] != nil }), e, stage)
}

func (a *auditor) add(s *study, failures []failure, e effort, stage string) error {
	shape, healthy := shapeOf(s.deployment), s.healthy()
	kindOf := func(f failure) string {
		if f.fault == Stall || f.successor || f.slowLookups {
			return f.key()
		}
		return string(f.fault) + shape.with(f.nodes)
	}
	byKind := map[string]*outcome{}
	for _, o := range s.outcomes {
		byKind[kindOf(o.failure)] = o
	}
	var distinct []*outcome
	for _, f := range failures {
		kind := kindOf(f)
		if healthy != nil && healthy.OutageP50 == Forever {
			byKind[kind] = healthy
		} else if byKind[kind] == nil {
			byKind[kind] = &outcome{failure: f}
			distinct = append(distinct, byKind[kind])
		}
		s.failures, s.byKey[f.key()] = append(s.failures, f), byKind[kind]
	}
	if len(distinct) == 0 {
		return nil
	}
	measure := func(i uint64) (*outcome, error) {
		o, err := a.measure(distinct[i-1].failure, e)
		if err == nil {
			o.diagnosis, err = diagnoseOutcome(a.ctx, o, healthy)
		}
		return o, err
	}
	return explore.InOrder(a.ctx, explore.FirstSeeds(uint64(len(distinct))), a.Workers,
		func() explore.Worker[*outcome] { return measure },
		func(i uint64, o *outcome) error {
			*distinct[i-1] = *o
			s.outcomes, a.runs = append(s.outcomes, distinct[i-1]), a.runs+len(o.runs)
			if a.Progress != nil {
				a.Progress(Progress{Stage: stage, Done: int(i), Total: len(distinct), Runs: a.runs})
			}
			return nil
		})
}
