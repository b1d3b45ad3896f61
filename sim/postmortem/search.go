package postmortem

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
)

// search tries guesses in batches. A batch is drawn before any of it runs, so the number of workers changes nothing.
type search struct {
	Options
	*evidence
	ctx      context.Context
	inferred *inference
	random   random.Stream
	runs     int
	work     int64 // done so far
}

// trial is a guess that was run.
type trial struct {
	*guess
	*comparison
}

const batch = 8

// Budgets are in work, which is simulated seconds times watched links. A million take about a second of one core.
const (
	searchBudget   = 4_000_000
	polishBudget   = 300_000
	simplifyBudget = 1_000_000
	otherWayBudget = 60_000
	remedyBudget   = 2_000_000
)

func workOf(plan *scenarios.Plan, length time.Duration) (work int64) {
	const warmUp = 15 // a quiet second is less work
	for _, node := range plan.Nodes {
		work += int64(oneIf(node.Sentinel != nil)*len(plan.Nodes) + oneIf(node.Client != nil)*10)
	}
	return work * (warmUp + int64(length/time.Second))
}

// each runs some jobs on all cores, and gives their results in order. A job also says how much work it was.
func each[T any](s *search, stage string, count int, job func(i int) (T, int64, error)) ([]T, error) {
	type done struct {
		value T
		work  int64
	}
	var all []T
	work := func(i uint64) (done, error) {
		value, work, err := job(int(i - 1))
		return done{value, work}, err
	}
	err := explore.InOrder(s.ctx, explore.FirstSeeds(uint64(count)), s.Workers, func() explore.Worker[done] { return work }, func(_ uint64, d done) error {
		all, s.runs, s.work = append(all, d.value), s.runs+1, s.work+d.work
		return nil
	})
	if s.Progress != nil {
		s.Progress(stage, s.runs)
	}
	return all, err
}

// runOnce runs a scenario with its own seed.
func (s *search) runOnce(scenario *scenarios.Scenario) (*record.Result, error) {
	plan, err := scenario.Resolve()
	if err != nil {
		return nil, err
	}
	return explore.Guard(plan.Seed, func() (*record.Result, error) {
		return sim.New(plan, plan.Seed, sim.Options{Context: s.ctx}).Finish(), nil
	})
}

// try runs a batch of guesses. It leaves out those that do not get past some marks of the logs, and
// ends their runs as soon as that is sure.
func (s *search) try(stage string, toPass int, draw func() *guess) ([]*trial, error) {
	guesses, until := make([]*guess, batch), s.horizon()
	for i := range guesses {
		guesses[i] = draw()
	}
	trials, err := each(s, stage, batch, func(i int) (*trial, int64, error) {
		g := guesses[i]
		plan, err := g.scenario(until).Resolve()
		if err != nil { // the logs can propose what no scenario may have, such as a cut with nobody on one side
			return nil, searchBudget / 100, nil
		}
		world := sim.New(plan, g.seed, sim.Options{Journal: true, Context: s.ctx})
		for now, step := s.start+2*usualSlack, 2*usualSlack; now < until && toPass > 0; now, step = now+step, step*3/2 {
			world.RunUntil(now - g.origin)
			// One in four may only get as far, since it can be closer in all that follows.
			if departs := s.surelyDeparts(s.compare(world.Journal(), g.frame), now); departs != record.Never && s.marksBefore(departs) < toPass+oneIf(i%4 > 0) {
				return nil, workOf(plan, world.Now()), nil
			}
		}
		world.RunUntil(plan.Scenario.Duration)
		return &trial{g, s.compare(world.Journal(), g.frame)}, workOf(plan, world.Now()), nil
	})
	return slices.DeleteFunc(trials, func(t *trial) bool { return t == nil }), err
}

func bestOf(best *trial, trials ...*trial) *trial {
	for _, t := range trials {
		if best == nil || t.better(best.comparison) {
			best = t
		}
	}
	return best
}

// climb is the search from one proposal.
type climb struct {
	proposal      *guess
	current, best *trial
	batches       int
	stuckFor      int // batches since the current guess got further
	patience      int
}

// find searches until a guess fits or the budget is spent, and returns the best. Each value of
// down-after-milliseconds gives other faults and has its own climb. The best climb gets most runs.
func (s *search) find() (*trial, error) {
	var climbs []*climb
	for _, g := range s.proposals() {
		climbs = append(climbs, &climb{proposal: g, patience: 8})
	}
	var best *trial
	for round := 0; len(climbs) > 0 && (best == nil || !best.fits()) && s.work < searchBudget; round++ {
		c := climbs[round/2%len(climbs)]
		if round >= 2*len(climbs) && round%2 == 1 && best != nil {
			c = climbs[slices.IndexFunc(climbs, func(c *climb) bool { return c.best == best })]
		}
		if err := s.advance(c); err != nil {
			return nil, err
		}
		if c.best != nil {
			best = bestOf(best, c.best)
		}
	}
	if best == nil || !best.fits() || s.Quick {
		return best, nil
	}
	best, err := s.simplify(best)
	if err != nil {
		return nil, err
	}
	return s.polish(best)
}

// advance runs one batch of a climb. One that is stuck starts again, and is given longer the next time.
func (s *search) advance(c *climb) error {
	if c.stuckFor++; c.stuckFor > c.patience {
		c.current, c.stuckFor, c.patience = nil, 0, c.patience+2
	}
	from := cmp.Or(c.current, &trial{c.proposal, &comparison{}})
	trials, err := s.try("searching for a run that fits", from.progress, func() *guess { return s.vary(from, c.batches > 2 || from.flapping) })
	if c.batches++; len(trials) == 0 {
		return err
	}
	next := bestOf(c.current, trials...)
	if c.current == nil || next.progress > c.current.progress {
		c.stuckFor = 0
	}
	c.current, c.best = next, bestOf(c.best, next)
	return err
}

func (s *search) below(n int) int { return int(s.random.Below(int64(n))) }

// vary changes a guess a little. A step changes nothing before its time, so a change to the last fault
// before the departure keeps all that fits up to there. A bold change may bring another kind of fault, or a hidden cause.
func (s *search) vary(t *trial, bold bool) *guess {
	if bold && t.flapping && t.twins != nil && !t.miscounted && s.below(4) > 0 {
		if g := s.changeNetwork(t); g != nil {
			return g
		}
	}
	g := t.clone()
	i := len(g.faults) - 1
	for i > 0 && (g.faults[i].from > t.departs && t.twins != nil || s.below(3) == 0) {
		i--
	}
	f := &g.faults[i]
	end := f.to != record.Never && f.toIn.first < f.toIn.last && f.toIn.first-usualSlack < t.departs && s.below(2) == 0
	if end {
		f.to = s.near(f.to, f.toIn)
	} else {
		f.from = s.near(f.from, f.fromIn)
	}
	f.to = max(f.to, f.from)
	if i == 0 && !end || s.below(2) == 0 {
		g.seed = uint64(1 + s.below(9999))
	}
	switch choice := s.below(12); {
	case !bold:
	case choice < 4 || f.action() == scenarios.SetNetwork && t.twins == nil:
		f.way = s.below(len(f.ways))
	case choice < 7:
		u := s.below(len(g.unknowns))
		g.choices[u] = s.below(len(g.unknowns[u]))
	case choice < 8 && f.restarts():
		f.boot = s.below(len(boots))
	case choice < 9 && len(g.faults) > 1 && !g.flapping && f.to-f.from < infoPeriod: // a short +sdown can follow from the other faults
		g.faults = slices.Delete(g.faults, i, i+1)
	}
	if g.flapping && (g.seed != t.seed || f.action() == scenarios.SetNetwork) {
		g.steadyNetwork() // the changes went with the luck of the other run
	}
	return g
}

// near draws a time in a window: as often close to the present one as anywhere.
func (s *search) near(at time.Duration, w window) time.Duration {
	if w.last == record.Never || w.last < w.first {
		return at
	}
	if s.below(2) == 0 {
		w = w.narrowed(window{at - tick, at + tick})
	}
	return w.first + time.Duration(s.random.Below(int64(w.last-w.first)+1))
}

// simplify takes out each fault and hidden cause that a run can fit without, and goes back to the
// likeliest kind of fault. Any such edit changes the luck of the run, so it needs a search of its own.
func (s *search) simplify(best *trial) (*trial, error) {
	edits := []func(*guess) bool{(*guess).steadyNetwork}
	for i := range best.choices {
		edits = append(edits, func(g *guess) (applies bool) {
			applies, g.choices[i] = g.choices[i] != 0, 0
			return applies
		})
	}
	for i := len(best.faults) - 1; i >= 0; i-- {
		edits = append(edits, func(g *guess) (applies bool) {
			applies, g.faults[i].boot = g.faults[i].boot != 0, 0
			return applies
		}, func(g *guess) (applies bool) {
			applies, g.faults[i].way = g.faults[i].way != 0 && !g.flapping, 0
			return applies
		}, func(g *guess) bool {
			g.faults = slices.Delete(g.faults, i, i+1)
			return len(g.faults) > 0
		})
	}
	for _, edit := range edits {
		g, budget := best.clone(), int64(simplifyBudget/3)
		if !edit(g) || s.work > searchBudget+simplifyBudget {
			continue
		} else if len(g.faults) < len(best.faults) {
			budget = 0 // its lines are seldom there without it
		}
		simpler, err := s.seek("simplifying", g, budget, len(s.marks), (*comparison).fits)
		if err != nil {
			return nil, err
		} else if simpler.fits() {
			best = simpler
		}
	}
	return best, nil
}

// seek varies only the seed and the times of a guess, until a run is good or some work is done.
func (s *search) seek(stage string, g *guess, budget int64, toPass int, good func(*comparison) bool) (*trial, error) {
	best, first := &trial{g, &comparison{progress: -1, departs: record.Never - 1}}, true
	for until := s.work + budget; ; {
		trials, err := s.try(stage, toPass, func() *guess {
			if first {
				first = false
				return g
			}
			return s.vary(best, false)
		})
		if err != nil {
			return nil, err
		} else if i := slices.IndexFunc(trials, func(t *trial) bool { return good(t.comparison) }); i >= 0 {
			return trials[i], nil
		} else if best = bestOf(best, trials...); s.work >= until {
			return best, nil
		}
	}
}

// polish looks a little longer for closer times, and for the same sentinels in the same parts.
func (s *search) polish(best *trial) (*trial, error) {
	return s.seek("refining the times", best.guess, polishBudget, len(s.marks), func(*comparison) bool { return false })
}
