package sim_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

var drawn = explore.FirstSeeds(40)

func init() {
	flag.Func("drawn", "the drawn scenarios to compare, as 1000 or 7..9", func(text string) (err error) {
		drawn, err = explore.ParseSeeds(text)
		return err
	})
}

// drawCluster gives one of the fuzzer's clusters, with more of what shortcuts must look out for.
func drawCluster(dice *rand.Rand) *scenarios.Scenario {
	cluster := explore.Space{}.Cluster(dice)
	for sharesLinks := dice.IntN(4) == 0; sharesLinks && len(cluster.Groups) == 0; {
		cluster = explore.Space{}.Cluster(dice)
	}
	if dice.IntN(4) == 0 {
		cluster.DNS = &scenarios.DNS{Lookup: new(oneOf(dice, 0, time.Millisecond, 15*time.Millisecond))}
		cluster.Sentinel["resolve-hostnames"], cluster.Sentinel["announce-hostnames"] = "yes", "yes"
	}
	if dice.IntN(4) == 0 {
		cluster.Network.Loss = new(oneOf(dice, 0.005, 0.02, 0.1))
	}
	if dice.IntN(4) == 0 {
		cluster.Network.Jitter = new(oneOf(dice, 3*time.Microsecond, 400*time.Microsecond, 5*time.Millisecond))
	}
	if cluster.Client != nil && dice.IntN(4) == 0 {
		cluster.Client["write-every"] = oneOf(dice, "20ms", "100ms")
	}
	if len(cluster.Groups) == 0 && dice.IntN(5) == 0 {
		explore.InPods(dice, cluster)
	}
	return cluster
}

func oneOf[T any](dice *rand.Rand, values ...T) T { return values[dice.IntN(len(values))] }

func eachDrawn(t *testing.T, do func(plan *scenarios.Plan, dice *rand.Rand, same func(how string, got, want any))) {
	for number := drawn.First; number <= drawn.Last; number++ {
		dice := rand.New(rand.NewPCG(number, 0))
		scenario, err := explore.Space{}.Faults(dice, drawCluster(dice))
		if err != nil {
			t.Fatal(number, err)
		}
		if dice.IntN(4) == 0 {
			scenario.Steps = append(scenario.Steps, scenarios.Step{At: upTo(dice, scenario.Duration), Action: scenarios.Reseed, Future: 1})
		}
		scenario.Seed = &number
		plan, err := scenario.Resolve()
		if err != nil {
			t.Fatal(number, err)
		}
		do(plan, dice, func(how string, got, want any) {
			if !reflect.DeepEqual(got, want) {
				t.Errorf("-drawn %d..%[1]d goes otherwise %s:\n%s", number, how, scenario.Marshal(nil))
			}
		})
	}
}

func upTo(dice *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(most))).Truncate(time.Microsecond)
}

// ending is all that a run leaves behind. The states hold times and offsets that no digest covers.
func ending(w *sim.World) []any { return []any{w.Finish(), w.State()} }

func TestDrawnScenariosRunAlikeInEveryWay(t *testing.T) {
	eachDrawn(t, func(plan *scenarios.Plan, dice *rand.Rand, same func(string, any, any)) {
		world := func(options sim.Options) *sim.World { return sim.New(plan, plan.Seed, options) }
		plain := world(sim.Thorough(sim.Options{Journal: true}))
		want := ending(plain)
		same("with shortcuts", ending(world(sim.Options{})), want)
		same("with playback and a trace", ending(world(sim.Options{Playback: true, Trace: func(record.Message) {}})), want)

		stepped := world(sim.Options{})
		for stepped.Step() {
		}
		same("step by step", ending(stepped), want)

		sliced := world(sim.Options{Journal: true, Context: t.Context()})
		for sliced.Now() < plan.Scenario.Duration {
			sliced.RunUntil(sliced.Now() + upTo(dice, time.Second>>dice.IntN(12)))
		}
		same("in slices", ending(sliced), want)
		same("in its journal", sliced.Journal(), plain.Journal())

		same("in a world that was stopped", ending(stoppedAndReset(plan, upTo(dice, plan.Scenario.Duration))), want)
	})
}

// stoppedAndReset gives a world that a panic has left in the middle of another seed.
func stoppedAndReset(plan *scenarios.Plan, at time.Duration) *sim.World {
	ctx := sim.WithProgress(context.Background(), func(seed uint64) sim.Listener {
		return func(p sim.Progress) {
			if seed != plan.Seed && p.Now > at {
				panic(sim.Stopped{Cause: errors.ErrUnsupported})
			}
		}
	})
	w := sim.New(plan, plan.Seed+1, sim.Options{Context: ctx})
	_, _ = explore.Guard(0, func() (*sim.Result, error) { return w.Finish(), nil })
	w.Reset(plan.Seed)
	return w
}

// A step hardly ever falls on the very microsecond of a tick or a packet, unless it is put there.
func TestDrawnFaultsAtTheInstantOfAnEvent(t *testing.T) {
	eachDrawn(t, func(plan *scenarios.Plan, _ *rand.Rand, same func(string, any, any)) {
		calm := *plan.Scenario
		calm.Steps = nil
		calmPlan, err := calm.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		quick, plain := sim.New(calmPlan, plan.Seed, sim.Options{}), sim.New(calmPlan, plan.Seed, sim.Thorough(sim.Options{}))
		for _, step := range slices.DeleteFunc(slices.Clone(plan.Scenario.Steps), func(s scenarios.Step) bool { return s.Waits() }) {
			plain.RunUntil(step.At)
			plain.Step()
			quick.RunUntil(plain.Now())
			if err := errors.Join(quick.Apply(step), plain.Apply(step)); err != nil {
				t.Fatal(err)
			}
		}
		same("with its steps at the instants of events", ending(quick), ending(plain))
	})
}
