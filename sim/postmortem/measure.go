package postmortem

import (
	"slices"
	"sync"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// sweep reads something from the runs of the first seeds: so many, or fewer if they are long. It goes on after those that are known.
func sweep[T any](s *search, stage string, scenario *scenarios.Scenario, known []T, seeds int, budget int64, read func(*sim.World, *scenarios.Plan) T) ([]T, error) {
	const fewest = 4
	plan, err := scenario.Resolve()
	if err != nil {
		return nil, err
	}
	work := workOf(plan, scenario.Duration)
	var idle sync.Pool
	more, err := each(s, stage, max(0, min(seeds, max(fewest, int(budget/work)))-len(known)), func(i int) (T, int64, error) {
		seed := uint64(len(known) + i + 1)
		w, used := idle.Get().(*sim.World)
		if used {
			w.Reset(seed)
		} else {
			w = sim.New(plan, seed, sim.Options{Context: s.ctx})
		}
		value := read(w, plan)
		idle.Put(w)
		return value, work, nil
	})
	return append(known, more...), err
}

// sample is a scenario, and what its first seeds cost.
type sample struct {
	scenario *scenarios.Scenario
	runs     []Figures
}

// measure adds runs to a sample, and gives the means of all that it has.
func (s *search) measure(stage string, of *sample, seeds int) (_ Figures, err error) {
	of.runs, err = sweep(s, stage, of.scenario, of.runs, seeds, int64(seeds)*remedyBudget/400, s.figuresOf)
	sum := Figures{Runs: len(of.runs)}
	for _, f := range of.runs {
		sum.Outage, sum.Lost, sum.TwoWritable = sum.Outage+f.Outage, sum.Lost+f.Lost, sum.TwoWritable+f.TwoWritable
		sum.Failovers, sum.Unrecovered = sum.Failovers+f.Failovers, sum.Unrecovered+f.Unrecovered
	}
	n := time.Duration(max(sum.Runs, 1))
	return Figures{sum.Runs, sum.Outage / n, sum.Lost / n, sum.TwoWritable / n, sum.Failovers / float64(n), sum.Unrecovered / float64(n)}, err
}

func (s *search) figuresOf(w *sim.World, plan *scenarios.Plan) Figures {
	if s.thorough {
		w.Finish()
	} else {
		runUntilWell(w, plan)
	}
	h := w.FinishNow()
	f := Figures{Outage: h.Outage, TwoWritable: h.TwoWritable, Failovers: float64(h.Failovers), Unrecovered: float64(oneIf(h.Clients[0].Waiting > usualSlack))}
	for _, client := range h.Clients {
		f.Lost = max(f.Lost, time.Duration(client.Writes.Lost)*writeEvery)
	}
	return f
}

// runUntilWell stops once the group has been well for a while, and no fault is left that could yet show.
func runUntilWell(w *sim.World, plan *scenarios.Plan) {
	const looks, between = 3, usualSlack
	w.RunUntil(allNoticedBy(plan))
	var acked int64
	for well := 0; well < looks && w.Now() < plan.Scenario.Duration; {
		w.RunUntil(w.Now() + between)
		client, _ := w.Node(plan.Nodes[plan.Groups[0].Clients[0]].Name)
		if well++; client.Client.Acked == acked || !w.Redundant() || !w.SentinelsRest() || slices.ContainsFunc(w.State(), isHeldBack) {
			well = 0
		}
		acked = client.Client.Acked
	}
}

func isHeldBack(n record.NodeState) bool {
	return n.CutFrom != nil || n.Status == record.Frozen || n.Sentinel != nil && n.Sentinel.Tilt
}

// allNoticedBy is when the sentinels and the master have had time to notice the last step. A poor network is never over.
func allNoticedBy(plan *scenarios.Plan) time.Duration {
	var last, wait time.Duration
	for _, step := range plan.Scenario.Steps {
		if last = max(last, step.At+step.For); step.Action == scenarios.SetNetwork {
			return plan.Scenario.Duration
		}
	}
	for _, node := range plan.Nodes {
		if node.Sentinel != nil {
			wait = max(wait, time.Duration(node.Sentinel.Watches[0].DownAfter)*time.Millisecond)
		} else if node.Data != nil {
			wait = max(wait, node.Data.MinReplicasMaxLag)
		}
	}
	return last + max(wait, infoPeriod)
}
