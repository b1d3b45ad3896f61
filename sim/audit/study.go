package audit

import (
	"cmp"
	"errors"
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

// measured is false only while its study is being made.
func (o *outcome) measured() bool { return len(o.runs) > 0 }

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
	// oneSync: once a run has seen a long full sync to its end, those with the next seeds do not wait for theirs.
	oneSync bool

	// Settled is asked after each outcome, and ends the study with errSettled. The most urgent failures
	// come first. Both may be nil.
	settled func(soFar *study, last *outcome) bool
	urgency func(failure) int
}

var errSettled = errors.New("the rest of the study is not needed")

// enough reports whether more seeds would tell nothing new.
func (a *auditor) enough(o *outcome) bool {
	f, rs := o.failure, o.runs
	elections := rs.count(func(r run) bool { return r.elections > 0 })
	switch {
	case rs.count(func(r run) bool { return r.stuck() || r.redundancy == Forever }) >= hopelessSeeds || o.Needless >= hopelessSeeds:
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
		return len(rs) >= wholeSeeds && (len(rs) >= a.Seeds || !a.Objectives.needsWholeRuns(f, o.Figures))
	}
	return false
}

// measure runs a failure with as many seeds as tell something, and with its rare ones. Twin may be nil.
func (a *auditor) measure(f failure, e effort, twin *outcome) (*outcome, error) {
	r, err := a.runnerOf(f)
	if err != nil {
		return nil, err
	}
	o := &outcome{failure: f}
	try := func(seed uint64, e effort) (err error) {
		by := a.stopBy(o)
		next, known := twin.standIn(o.runs, seed, by)
		if !known {
			next, err = r.run(seed, by, a.skipsSync(f, o.runs, e))
		}
		o.runs, o.Figures = append(o.runs, next), o.with(f.figures(next)) // percentiles come at the end
		return cmp.Or(err, a.ctx.Err())
	}
	if f.fault == Stall {
		e.seeds = max(e.seeds, stallSeeds)
	}
	for len(o.runs) == 0 || len(o.runs) < e.seeds && !a.enough(o) {
		if err := try(a.firstSeed+uint64(len(o.runs)), e); err != nil {
			return nil, err
		}
	}
	for _, seed := range e.rare[f.key()] {
		if slices.ContainsFunc(o.runs, func(r run) bool { return r.seed == seed }) {
			continue
		} else if err := try(seed, effort{}); err != nil {
			return nil, err
		}
	}
	// The run with the longest outage may be replayed, so it must be whole.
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
	shape, healthy := shapeOf(s.deployment, a.podNames(s.deployment)), s.healthy()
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
	s.outcomes = append(s.outcomes, distinct...)
	return a.measureAll(s, distinct, e, stage)
}

// measureAll fills in some outcomes of a study, of which only the failure is known.
func (a *auditor) measureAll(s *study, open []*outcome, e effort, stage string) error {
	if e.urgency != nil {
		slices.SortStableFunc(open, func(x, y *outcome) int { return e.urgency(y.failure) - e.urgency(x.failure) })
	}
	healthy := s.healthy()
	if healthy != nil && !healthy.measured() {
		healthy = nil
	}
	jobs := a.jobsFor(open, e)
	measure := func(i uint64) (outcome, error) {
		measured, err := jobs[i-1]()
		if err != nil {
			return outcome{}, err
		}
		o := *measured // its twin may be reading it
		o.diagnosis, err = diagnoseOutcome(a.ctx, &o, healthy)
		return o, err
	}
	return explore.InOrder(a.ctx, explore.FirstSeeds(uint64(len(open))), a.Workers,
		func() explore.Worker[outcome] { return measure },
		func(i uint64, o outcome) error {
			*open[i-1], a.runs = o, a.runs+len(o.runs)
			if a.Progress != nil {
				a.Progress(Progress{Stage: stage, Done: int(i), Total: len(open), Runs: a.runs})
			}
			if e.settled != nil && e.settled(s, open[i-1]) {
				return errSettled
			}
			return nil
		})
}
