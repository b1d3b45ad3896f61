package audit

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// Figures sum up the runs of a failure.
type Figures struct {
	Runs int
	// Waited counts runs in which writes came back only when the cut or the freeze ended.
	Waited int
	// Unrecovered counts runs that ended without writes, or with two masters.
	Unrecovered int
	// The outage is that of a client on a host that does not fail. It is Forever in a run that ended without writes.
	OutageP50, OutageP99 time.Duration
	// Lost and TwoMasters are the most in any run.
	Lost       int64
	TwoMasters time.Duration
	// LostFromStart: in most runs even the first write was lost, so Lost depends on how long the master had run.
	LostFromStart bool
}

// Forever is an outage that did not end.
const Forever = time.Duration(explore.Never)

// Recovers reports whether writes usually come back while the failure lasts, and always in the end.
func (f Figures) Recovers() bool { return f.Unrecovered == 0 && 2*f.Waited < f.Runs }

// run is what one seed gave.
type run struct {
	seed                 uint64
	duration             time.Duration
	outage, twoMasters   time.Duration
	lost                 int64
	failovers, elections int
	waited, unrecovered  bool
	retried              bool // there was more than one round of elections
	lostFromStart        bool
	refused              bool // at the end of the hold, the master refused writes for want of replicas
	broken               string
}

func summarise(d *deployment, f failure, t timeline, result *record.Result) run {
	r := run{
		seed: result.Seed, duration: result.Duration, outage: result.Outage, twoMasters: result.TwoMasters,
		lost: result.Writes.Lost, failovers: result.Failovers, elections: result.Elections, retried: result.Rounds > 1,
	}
	judged := result.Master != "" // with no sentinel left to name a master, every write counts as lost
	if !judged {
		r.lost = 0
	}
	for _, client := range result.Clients {
		if client.Pinned {
			continue
		}
		var lastAck time.Duration
		for _, span := range client.Spans {
			if span.Fate == record.Failed {
				r.refused = r.refused || span.Cause == "NOREPLICAS" && span.From < t.healAt() && span.To > t.healAt()-2*d.unnoticed()
				continue
			}
			r.lostFromStart = r.lostFromStart || judged && lastAck == 0 && span.Fate == record.Lost
			lastAck = span.To
		}
		if lastAck < result.Duration-2*d.unnoticed() {
			r.unrecovered, r.outage = true, Forever
		}
		r.waited = r.waited || f.heals() && client.OutageFrom+d.unnoticed() < t.healAt() && client.OutageFrom+client.Outage >= t.healAt()
	}
	for _, group := range result.Groups {
		r.unrecovered = r.unrecovered || slices.ContainsFunc(group.Intervals, func(spell record.Interval) bool {
			return spell.Kind == record.TwoMasters && spell.To >= result.Duration
		})
	}
	r.waited = r.waited && !r.unrecovered
	if len(result.Failures) > 0 {
		r.broken = result.Failures[0].Check
	}
	return r
}

type runs []run

func (rs runs) count(has func(run) bool) (n int) {
	for _, r := range rs {
		if has(r) {
			n++
		}
	}
	return n
}

func (rs runs) share(has func(run) bool) float64 { return float64(rs.count(has)) / float64(len(rs)) }

func (rs runs) figures() Figures {
	f := Figures{
		Runs:          len(rs),
		Waited:        rs.count(func(r run) bool { return r.waited }),
		Unrecovered:   rs.count(func(r run) bool { return r.unrecovered }),
		LostFromStart: rs.share(func(r run) bool { return r.lostFromStart }) > 0.5,
	}
	var outages explore.Distribution
	for _, r := range rs {
		outages.Add(r.seed, int64(r.outage))
		f.Lost, f.TwoMasters = max(f.Lost, r.lost), max(f.TwoMasters, r.twoMasters)
	}
	quantiles := outages.Quantiles(0.5, 0.99)
	f.OutageP50, f.OutageP99 = time.Duration(quantiles[0]), time.Duration(quantiles[1])
	return f
}

// stuck reports whether more than the luck of one election keeps writes from coming back.
func (rs runs) stuck() bool { return !rs.figures().Recovers() }

// declined reports whether a manual failover came to nothing.
func (rs runs) declined(f failure) bool {
	return f.fault == Manual && rs.share(func(r run) bool { return r.failovers == 0 }) >= 0.5
}

// typical is the run in the middle, from best to worst; of those that were stuck, if the failure is.
func (rs runs) typical() run {
	stuck := rs.stuck()
	sorted := slices.DeleteFunc(slices.Clone(rs), func(r run) bool { return stuck && !r.waited && !r.unrecovered })
	slices.SortStableFunc(sorted, compareRuns)
	return sorted[len(sorted)/2]
}

func compareRuns(a, b run) int {
	return cmp.Or(compareBools(a.unrecovered, b.unrecovered), cmp.Compare(a.outage, b.outage), cmp.Compare(a.lost, b.lost))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// Seeds are spent where they tell something. Without an election, all runs are much alike; and a
// failure that nothing recovers from costs the longest runs.
const (
	hopelessSeeds = 5
	quietSeeds    = 10
)

func (rs runs) enough() bool {
	switch len(rs) {
	case hopelessSeeds:
		return rs.count(func(r run) bool { return r.unrecovered }) == hopelessSeeds
	case quietSeeds:
		return rs.count(func(r run) bool { return r.elections > 0 }) == 0 || rs.count(func(r run) bool { return r.waited }) == quietSeeds
	}
	return false
}

// outcome is what a failure does to a deployment, and why.
type outcome struct {
	failure
	runs    runs
	figures Figures
	diagnosis
}

// runner runs one scenario with one seed after another.
type runner struct {
	scenario func() *scenarios.Scenario
	world    *sim.World
}

func (r *runner) run(seed uint64) (*record.Result, error) {
	return explore.Guard(seed, func() (*record.Result, error) {
		if r.world != nil {
			r.world.Reset(seed)
			return r.world.Finish(), nil
		}
		plan, err := r.scenario().Resolve()
		if err != nil {
			return nil, err
		}
		r.world = sim.New(plan, seed, sim.Options{})
		return r.world.Finish(), nil
	})
}

// measure sweeps a failure. A run that has not recovered at the usual end is repeated at full length.
func (a *auditor) measure(d *deployment, f failure, t timeline, seeds int) (*outcome, error) {
	short := runner{scenario: func() *scenarios.Scenario { return f.scenario(t, t.end(f)) }}
	long := runner{scenario: func() *scenarios.Scenario { return f.scenario(t, t.end(f)+t.patience) }}
	o := &outcome{failure: f}
	for seed := uint64(1); len(o.runs) < seeds && !o.runs.enough(); seed++ {
		if err := a.ctx.Err(); err != nil {
			return nil, err
		}
		var r run
		for _, length := range []*runner{&short, &long} {
			result, err := length.run(seed)
			if err != nil {
				return nil, err
			}
			// Once waiting has been seen not to help, only an election that is still open is worth it.
			r = summarise(d, f, t, result)
			if !r.unrecovered || len(o.runs) > 0 && o.runs[0].unrecovered && (r.elections == 0 || r.failovers > 0) {
				break
			}
		}
		o.runs = append(o.runs, r)
	}
	o.figures = o.runs.figures()
	story, err := o.explain(d, t)
	if err == nil {
		o.diagnosis = causeOf(d, o, story)
	}
	return o, err
}

// explain tells the story of a typical run while the failure lasted. It is empty if writes went on.
func (o *outcome) explain(d *deployment, t timeline) (*diagnose.Story, error) {
	typical := o.runs.typical()
	if !o.runs.stuck() && !o.runs.declined(o.failure) && o.figures.OutageP99 <= d.unnoticed() && o.runs.count(func(r run) bool { return r.failovers > 0 }) == 0 {
		return &diagnose.Story{}, nil
	}
	story, err := tell(o.scenario(t, t.healAt()), typical.seed)
	if err != nil || !o.runs.stuck() {
		return story, err
	}
	// What goes wrong as the nodes first meet is over by time 0, unless they start then.
	cold := failure{fault: None, in: d}.scenario(t, t.healAt())
	cold.ColdStart = true
	start, err := tell(cold, typical.seed)
	if err != nil {
		return nil, err
	}
	story.Findings = append(story.Findings, start.Findings...)
	return story, nil
}

func tell(scenario *scenarios.Scenario, seed uint64) (*diagnose.Story, error) {
	plan, err := scenario.Resolve()
	if err != nil {
		return nil, err
	}
	return explore.Guard(seed, func() (*diagnose.Story, error) { return diagnose.Explain(sim.Record(plan, seed)), nil })
}

// study is every failure of one deployment, measured. Failures that differ only in names share an outcome.
type study struct {
	*deployment
	timeline timeline
	failures []failure
	outcomes []*outcome
	byKey    map[string]*outcome
}

func (a *auditor) study(d *deployment, t timeline, failures []failure, seeds int, stage string) (*study, error) {
	s := &study{deployment: d, timeline: t, failures: failures, byKey: map[string]*outcome{}}
	var distinct []failure
	shape, index, indexes := shapeOf(d), map[string]int{}, make([]int, len(failures))
	for i, f := range failures {
		kind := string(f.fault) + shape.with(f.nodes)
		if _, seen := index[kind]; !seen {
			index[kind], distinct = len(distinct), append(distinct, f)
		}
		indexes[i] = index[kind]
	}
	measure := func(i uint64) (*outcome, error) { return a.measure(d, distinct[i-1], t, seeds) }
	err := explore.InOrder(a.ctx, explore.FirstSeeds(uint64(len(distinct))), a.Workers,
		func() explore.Worker[*outcome] { return measure },
		func(_ uint64, o *outcome) error {
			s.outcomes, a.runs = append(s.outcomes, o), a.runs+len(o.runs)
			if a.Progress != nil {
				a.Progress(Progress{Stage: stage, Done: len(s.outcomes), Total: len(distinct), Runs: a.runs})
			}
			return nil
		})
	if err != nil {
		return nil, err
	}
	for i, f := range failures {
		s.byKey[f.key()] = s.outcomes[indexes[i]]
	}
	return s, nil
}
