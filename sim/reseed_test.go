package sim

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
)

func reseeded(t *testing.T, w *World, at time.Duration, future uint64) *World {
	t.Helper()
	w.RunUntil(at)
	if err := w.Apply(scenarios.Step{At: at, Action: scenarios.Reseed, Future: future}); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestReseedKeepsThePastAndChangesTheRest(t *testing.T) {
	rapid.Check(t, func(t2 *rapid.T) {
		network := rapid.SampledFrom([]string{"{}", "{loss: 0.1, jitter: 2ms}"}).Draw(t2, "network")
		seed, at := rapid.Uint64().Draw(t2, "seed"), time.Duration(rapid.IntRange(0, 10_000_000).Draw(t2, "at"))*time.Microsecond
		plan := func(more string) *scenarios.Plan {
			return load(t, "testdata/standard.yaml", "duration=15s", "network="+network,
				"steps=[{at: 1s, pause: s1, for: 2s}, {at: 2s, crash: m1}, {at: 4s, restart: s2}"+more+"]")
		}
		play := func(more string, thorough bool) (past []record.Message, r *Result) {
			r = New(plan(more), seed, Options{thorough: thorough, Trace: func(m record.Message) {
				if m.At <= at {
					past = append(past, m)
				}
			}}).Finish()
			return past, r
		}
		step := func(future int) string { return fmt.Sprintf(", {at: %dus, reseed: %d}", at.Microseconds(), future) }
		want, _ := play("", false)
		past, first := play(step(0), false)
		if !slices.Equal(past, want) {
			t2.Fatal("the past has changed")
		}
		if _, second := play(step(1), false); second.Digest == first.Digest {
			t2.Fatal("two numbers give one future")
		}
		if _, plain := play(step(0), true); plain.Digest != first.Digest {
			t2.Fatal("shortcuts change the future")
		}
		if applied := reseeded(t, New(plan(""), seed, Options{}), at, 0).Finish(); applied.Digest != first.Digest {
			t2.Fatal("Apply gives another future than the step")
		}
	})
}

// streamsIn finds every random stream that a value leads to, each with the fields on the way there.
func streamsIn(v reflect.Value, path string, seen map[[2]any]bool, found map[uint64]string) {
	switch v.Kind() {
	case reflect.Uint64:
		if v.Type() == reflect.TypeFor[random.Stream]() && v.Uint() != 0 {
			found[v.Uint()] = path
		}
	case reflect.Pointer:
		if key := [2]any{v.Pointer(), v.Type()}; !seen[key] {
			seen[key] = true
			streamsIn(v.Elem(), path, seen, found)
		}
	case reflect.Interface:
		streamsIn(v.Elem(), path, seen, found)
	case reflect.Struct:
		for i := range v.NumField() {
			streamsIn(v.Field(i), v.Type().Name()+"."+v.Type().Field(i).Name, seen, found)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			streamsIn(v.Index(i), path, seen, found)
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			streamsIn(entry.Value(), path, seen, found)
		}
	default:
	}
}

func TestReseedLeavesNoStreamOut(t *testing.T) {
	plan := load(t, "prestop-loses-writes")
	var futures [2]map[uint64]string
	for i := range futures {
		futures[i] = map[uint64]string{}
		w := reseeded(t, New(plan, 1, Options{}), plan.Scenario.Duration/2, uint64(i))
		streamsIn(reflect.ValueOf(w), "", map[[2]any]bool{}, futures[i])
	}
	if len(futures[0]) < 2*len(plan.Nodes) {
		t.Fatalf("found only %v", futures[0])
	}
	for stream, field := range futures[0] {
		if futures[1][stream] != "" {
			t.Errorf("%s is the same in two futures", field)
		}
	}
}

func TestFuturesSpreadAsSeedsDo(t *testing.T) {
	const runs = 250
	limit := 1.95 * math.Sqrt(2.0/runs) // of the Kolmogorov-Smirnov distance, at the level of 0.1%
	var fault func(n uint64) scenarios.Step
	spread := func(world func(n uint64) *World) (times []float64, masters map[string]int) {
		masters = map[string]int{}
		for n := range uint64(runs) {
			w, step := world(n), fault(n)
			w.RunUntil(step.At)
			if err := w.Apply(step); err != nil {
				t.Fatal(err)
			}
			r := w.Finish()
			times = append(times, float64(record.FailoverTime.Of(&r.Outcome)))
			masters[r.Master]++
		}
		slices.Sort(times)
		return times, masters
	}
	compare := func(plan *scenarios.Plan, seedOf func(n uint64) uint64) (distance float64, masters map[string]int) {
		fresh, _ := spread(func(n uint64) *World { return New(plan, 1000+n, Options{}) })
		futures, masters := spread(func(n uint64) *World { return reseeded(t, New(plan, seedOf(n), Options{}), 0, n) })
		return stat.KolmogorovSmirnov(fresh, nil, futures, nil), masters
	}
	one, each := func(uint64) uint64 { return 1 }, func(n uint64) uint64 { return n }

	// After a restart, ids and the phases of timers are drawn anew, so one seed's futures are like other seeds.
	// The wall clock keeps its phase, and Redis counts in its whole seconds, so the crash comes at any time in one.
	fault = func(n uint64) scenarios.Step {
		return scenarios.Step{At: 15*time.Second + time.Duration(n)*time.Second/runs, Action: scenarios.Crash, Targets: []string{"m1"}}
	}
	plan := load(t, "testdata/standard.yaml", "duration=25s", "network.jitter=2ms", "cluster.clients=0",
		"steps=[{at: 1ms, restart: [r1, r2, s1, s2, s3]}]")
	if distance, masters := compare(plan, one); distance > limit || min(masters["r1"], masters["r2"]) < runs*2/5 {
		t.Errorf("after a restart: distance %.3f, limit %.3f, masters %v", distance, limit, masters)
	}

	// Without one they are part of the past: only the futures of many seeds together are like other seeds.
	fault = func(uint64) scenarios.Step {
		return scenarios.Step{At: time.Second, Action: scenarios.PowerOff, Targets: []string{"m1"}}
	}
	plan = load(t, "testdata/standard.yaml", "duration=10s", "cluster.clients=0", "steps=[]")
	if distance, _ := compare(plan, each); distance > limit {
		t.Errorf("one future of each seed: distance %.3f, limit %.3f", distance, limit)
	}
	if distance, masters := compare(plan, one); distance < limit || masters["r1"] > 0 && masters["r2"] > 0 {
		t.Errorf("the futures of one seed have lost its ids or phases: distance %.3f, masters %v", distance, masters)
	}
}

func TestNothingCountsFromAReseed(t *testing.T) {
	sets := []string{"duration=60s", "expect={converges: 40s}"}
	plain := runWith(t, append(sets, "steps=[{at: 1s, crash: m1}]")...)
	late := runWith(t, append(sets, "steps=[{at: 1s, crash: m1}, {at: 55s, reseed: 1}]")...)
	if !late.Passed() || late.Redundancy != plain.Redundancy || plain.Redundancy == 0 || late.Skipped != nil {
		t.Errorf("failures %v, skipped %v, time to redundancy %v and not %v", late.Failures, late.Skipped, late.Redundancy, plain.Redundancy)
	}
}
