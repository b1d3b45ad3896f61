package explore

import (
	"context"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

// Sweep is each of several plans, run on the same seeds. Its runs are numbered from 0, plan by plan.
type Sweep struct {
	Plans []*scenarios.Plan
	Seeds Seeds
}

// Runs are the numbers of the runs.
func (s Sweep) Runs() Seeds {
	count := uint64(len(s.Plans)) * s.Seeds.Count()
	if count == 0 {
		return FirstSeeds(0)
	}
	return Seeds{0, count - 1}
}

// Locate gives a run's plan, as an index, and its seed.
func (s Sweep) Locate(run uint64) (plan int, seed uint64) {
	return int(run / s.Seeds.Count()), s.Seeds.First + run%s.Seeds.Count()
}

// NewWorker makes a worker that does a run by its number. It uses one world for all seeds of a plan,
// and gives up a run when the context ends.
func (s Sweep) NewWorker(ctx context.Context) Worker[*sim.Result] {
	var world *sim.World
	built := -1
	return func(run uint64) (*sim.Result, error) {
		plan, seed := s.Locate(run)
		return Guard(seed, func() (*sim.Result, error) {
			if plan == built {
				world.Reset(seed)
			} else {
				world, built = sim.New(s.Plans[plan], seed, sim.Options{Context: ctx}), plan
			}
			return world.Finish(), nil
		})
	}
}

// Each does the runs on several goroutines (0: one for each core) and hands over the results in order.
func (s Sweep) Each(ctx context.Context, workers int, emit func(plan int, result *sim.Result) error) error {
	return InOrderWith(ctx, s.Runs(), workers, s.NewWorker,
		func(run uint64, result *sim.Result) error {
			plan, _ := s.Locate(run)
			return emit(plan, result)
		})
}

// Summarize does the runs and returns a summary for each plan. With an error, they cover the runs before it.
func (s Sweep) Summarize(ctx context.Context, workers int) ([]Summary, error) {
	summaries := make([]Summary, len(s.Plans))
	return summaries, s.Each(ctx, workers, func(plan int, result *sim.Result) error {
		sample := SampleOf(result)
		summaries[plan].Add(&sample)
		return nil
	})
}
