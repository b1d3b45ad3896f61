package sim_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
)

func watchedPlan(t *testing.T, name string, sets ...[2]string) *scenarios.Plan {
	t.Helper()
	scenario, err := scenarios.Load(name)
	for _, set := range sets {
		if err == nil {
			err = scenario.Set(set[0], set[1])
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestWatchingChangesNoRun(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		plan := watchedPlan(t, builtin.Name)
		last, heard := 0.0, 0
		ctx := sim.WithProgress(t.Context(), func(uint64) sim.Listener {
			return func(p sim.Progress) {
				if p.Done() < last || p.Done() > 1 {
					t.Errorf("%s: %+v after %g", builtin.Name, p, last)
				}
				last, heard = p.Done(), heard+1
			}
		})
		got, want := sim.New(plan, 1, sim.Options{Context: ctx}).Finish(), sim.New(plan, 1, sim.Options{}).Finish()
		if diff := cmp.Diff(want.Failures, got.Failures); got.Digest != want.Digest || diff != "" || heard < 3 {
			t.Errorf("%s: digest %s, want %s; heard %d times\n%s", builtin.Name, got.Digest, want.Digest, heard, diff)
		}
	}
}

func TestARunStopsWithinASliceOfItsContextsEnd(t *testing.T) {
	for _, c := range []struct {
		size           string
		stopAt, within time.Duration
	}{{"3", 10 * time.Second, 10 * time.Second}, {"3", -20 * time.Second, 10 * time.Second}, {"200", -24 * time.Second, 100 * time.Millisecond}} {
		plan := watchedPlan(t, "crash", [2]string{"cluster.sentinels", c.size}, [2]string{"cluster.replicas", c.size}, [2]string{"duration", "24h"})
		ctx, cancel := context.WithCancelCause(t.Context())
		reason, reached := errors.New("enough"), time.Duration(0)
		ctx = sim.WithProgress(ctx, func(uint64) sim.Listener {
			return func(p sim.Progress) {
				if reached = p.Now; p.Now >= c.stopAt {
					cancel(reason)
				}
			}
		})
		result, err := explore.Guard(1, func() (*sim.Result, error) { return sim.New(plan, 1, sim.Options{Context: ctx}).Finish(), nil })
		if result != nil || !errors.Is(err, reason) || reached > c.stopAt+c.within {
			t.Errorf("%+v: error %v at %s", c, err, reached)
		}
		cancel(nil)
	}
}
