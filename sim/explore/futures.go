package explore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// MaxFutures bounds Futures.Count.
const MaxFutures = 100_000

// Futures asks what else could have become of one run: that of the plan's own seed. A future is that
// run with a reseed step added last, and its number is the step's.
type Futures struct {
	Plan    *scenarios.Plan
	At      time.Duration // from when the spread is wanted
	Count   int           // of the futures from each time, which are numbered from 1
	Mishap  string        // the key of one of Mishaps; by default the gravest that the run has
	Earlier int           // from how many key moments before the moment of no return to look as well
	Workers int           // 0: one for each core
	// Watch, if set, is called after each run with what is known so far.
	Watch func(*Outlook)
}

// Outlook is what else could have become of a run.
type Outlook struct {
	Run       *record.History
	Sample    Sample   // of Run
	WentWrong []Mishap // in Run, the gravest first
	Mishap    *Mishap  // the one asked about; nil if none was chosen and nothing went wrong
	Happened  bool     // Run has Mishap

	At      time.Duration
	Count   int
	Futures []Future // from At
	Summary Summary  // of Futures, whose numbers stand for seeds

	NoReturn *NoReturn // nil unless Happened
	Runs     int       // all that it took
}

// Future is one of a run's futures. The Seed of its Sample is its number.
type Future struct {
	Sample
	Bad bool // it has the mishap
}

// Look runs the futures from At and, if the run has the mishap, finds when that became inevitable.
func (f Futures) Look(ctx context.Context) (*Outlook, error) {
	if f.Count < 1 || f.Count > MaxFutures {
		return nil, fmt.Errorf("give a number of futures from 1 to %d", MaxFutures)
	}
	if end := f.Plan.Scenario.Duration; f.At < 0 || f.At > end {
		return nil, fmt.Errorf("%s is outside the run, which lasts %s", scenarios.FormatDuration(f.At), scenarios.FormatDuration(end))
	}
	run, err := Guard(f.Plan.Seed, func() (*record.History, error) {
		return sim.New(f.Plan, f.Plan.Seed, sim.Options{Journal: true, Context: ctx}).History(), nil
	})
	if err != nil {
		return nil, err
	}
	o := &Outlook{Run: run, Sample: SampleOf(run.Result), At: f.At, Count: f.Count, Runs: 1}
	if err := o.choose(f.Mishap); err != nil {
		return nil, err
	}
	seer := seer{f, o}
	err = seer.from(ctx, f.At, FirstSeeds(uint64(f.Count)), func(future *Future) error {
		o.Futures = append(o.Futures, *future)
		o.Summary.Add(&future.Sample)
		return nil
	})
	if err == nil && o.Happened {
		o.NoReturn, err = seer.noReturn(ctx)
	}
	return o, err
}

func (o *Outlook) choose(key string) error {
	o.WentWrong = wentWrong(o.Run.Result, &o.Sample)
	all := mishapsFor(o.Run.Result)
	switch i := slices.IndexFunc(all, func(m Mishap) bool { return m.Key == key }); {
	case i >= 0:
		o.Mishap = &all[i]
	case key != "":
		return fmt.Errorf("there is no outcome %q", key)
	case len(o.WentWrong) > 0:
		o.Mishap = &o.WentWrong[0]
	}
	o.Happened = o.Mishap != nil && o.Mishap.has(o.Run.Result, &o.Sample)
	return nil
}

// Spread says how many of Futures have the mishap.
func (o *Outlook) Spread() Look {
	look := Look{At: o.At}
	for i := range o.Futures {
		look.add(&o.Futures[i])
	}
	return look
}

// seer does the runs of one Outlook.
type seer struct {
	asked Futures
	*Outlook
}

// from runs some of the futures from a time. The step is in the scenario, and not applied from
// code, so that each is the very run that a user gets by adding it.
func (s seer) from(ctx context.Context, at time.Duration, numbers Seeds, emit func(*Future) error) error {
	scenario := s.asked.Plan.Scenario.Clone()
	scenario.Steps = append(scenario.Steps, scenarios.Step{At: at, Action: scenarios.Reseed})
	shared, err := scenario.Resolve()
	if err != nil {
		return err
	}
	return s.each(ctx, numbers, emit, func(ctx context.Context) Worker[*sim.Result] {
		plan, own := *shared, *shared.Scenario
		plan.Scenario, own.Steps = &own, slices.Clone(own.Steps)
		play := Sweep{Plans: []*scenarios.Plan{&plan}, Seeds: Seeds{plan.Seed, plan.Seed}}.NewWorker(ctx)
		return func(number uint64) (*sim.Result, error) {
			own.Steps[len(own.Steps)-1].Future = number
			return play(0)
		}
	})
}

// onSeeds runs the plan as it is on the seeds from 1 to Count.
func (s seer) onSeeds(ctx context.Context) (look Look, err error) {
	sweep := Sweep{Plans: []*scenarios.Plan{s.asked.Plan}, Seeds: FirstSeeds(uint64(s.Count))}
	err = s.each(ctx, sweep.Seeds, func(run *Future) error { look.add(run); return nil }, func(ctx context.Context) Worker[*sim.Result] {
		play := sweep.NewWorker(ctx)
		return func(seed uint64) (*sim.Result, error) { return play(seed - 1) }
	})
	return look, err
}

func (s seer) each(ctx context.Context, numbers Seeds, emit func(*Future) error, newWorker func(context.Context) Worker[*sim.Result]) error {
	return InOrderWith(ctx, numbers, s.asked.Workers, newWorker, func(number uint64, r *sim.Result) error {
		future := Future{Sample: SampleOf(r)}
		future.Seed, future.Bad = number, s.Mishap != nil && s.Mishap.has(r, &future.Sample)
		err := emit(&future)
		if s.Runs++; s.asked.Watch != nil {
			s.asked.Watch(s.Outlook)
		}
		return err
	})
}
