package explore_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/sentsim/sentsim/sim/explore"
)

func TestInOrderKeepsOrderAndStaysClose(t *testing.T) {
	seeds := explore.Seeds{First: math.MaxUint64 - 4999, Last: math.MaxUint64}
	var started atomic.Int64
	emitted := int64(0)
	err := explore.InOrder(t.Context(), seeds, 4, func() explore.Worker[uint64] {
		return func(seed uint64) (uint64, error) {
			started.Add(1)
			for range seed % 5 {
				runtime.Gosched()
			}
			return ^seed, nil
		}
	}, func(seed, outcome uint64) error {
		if seed != seeds.First+uint64(emitted) || outcome != ^seed || started.Load()-emitted > 200 {
			t.Fatalf("outcome %d: seed %d gave %d, with %d started", emitted, seed, outcome, started.Load())
		}
		emitted++
		return nil
	})
	if err != nil || emitted != 5000 {
		t.Fatalf("%d outcomes, error %v", emitted, err)
	}
}

func TestInOrderReportsTheFirstPanic(t *testing.T) {
	last := uint64(0)
	err := explore.InOrder(t.Context(), explore.FirstSeeds(1000), 3, func() explore.Worker[bool] {
		return func(seed uint64) (bool, error) {
			if seed >= 77 {
				panic("broken")
			}
			return true, nil
		}
	}, func(seed uint64, _ bool) error { last = seed; return nil })
	if last != 76 || err == nil || err.Error() != "a bug in sentsim, seed 77: broken" {
		t.Fatalf("last seed %d, error %v", last, err)
	}
}

func TestInOrderStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := explore.InOrder(ctx, explore.FirstSeeds(1<<60), 2, func() explore.Worker[bool] {
		return func(uint64) (bool, error) { return true, nil }
	}, func(uint64, bool) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestParseSeeds(t *testing.T) {
	for text, want := range map[string]string{"5": "1..5", "0..0": "0..0", " 7 .. 9": "7..9", "1,000,000": "1..1000000", "10_000": "1..10000"} {
		if got, err := explore.ParseSeeds(text); err != nil || got.String() != want {
			t.Errorf("%q gave %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "-1", "9..7", "1..", "1-9", "1,2,3", "1.5", "0..18446744073709551615"} {
		if got, err := explore.ParseSeeds(text); err == nil {
			t.Errorf("%q gave %v; want an error", text, got)
		}
	}
}
