// Package explore runs many simulations: sweeps over seeds and settings, and the search for faults.
// What it returns never depends on the number of workers.
package explore

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/sentsim/sentsim/sim"
)

// Bug is a panic in a run. It is sentsim's fault, and says nothing about Sentinel or the scenario.
type Bug struct {
	Seed  uint64
	Cause string
	Stack string
}

func (b *Bug) Error() string { return fmt.Sprintf("a bug in sentsim, seed %d: %s", b.Seed, b.Cause) }

// Guard calls run, and turns a panic into a *Bug. Of a run that its context has stopped, it returns the cause.
func Guard[T any](seed uint64, run func() (T, error)) (value T, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case sim.Stopped:
			err = cause.Cause
		default:
			err = &Bug{Seed: seed, Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
		}
	}()
	return run()
}

// Worker computes the outcome of one seed or numbered case. It serves one goroutine, so it may keep
// a sim.World between calls.
type Worker[T any] func(seed uint64) (T, error)

// aheadPerWorker bounds the outcomes that wait for a slower, earlier one.
const aheadPerWorker = 32

// InOrder computes the outcome of each seed on several goroutines (0: one for each core), each with
// a worker of its own, and hands the outcomes to emit in order, on the caller's goroutine. It stops
// at the first error in that order, be it a worker's, a *Bug or emit's, or when the context ends.
func InOrder[T any](ctx context.Context, seeds Seeds, workers int, newWorker func() Worker[T], emit func(seed uint64, outcome T) error) error {
	return InOrderWith(ctx, seeds, workers, func(context.Context) Worker[T] { return newWorker() }, emit)
}

// InOrderWith is InOrder with a context for the workers' runs, which ends once their outcomes are not wanted.
func InOrderWith[T any](ctx context.Context, seeds Seeds, workers int, newWorker func(context.Context) Worker[T], emit func(seed uint64, outcome T) error) error {
	type outcome struct {
		value T
		err   error
	}
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	count := seeds.Count()
	window := min(uint64(workers)*aheadPerWorker, count)
	tickets, slots := make(chan uint64, window), make([]chan outcome, window)
	for i := range window {
		tickets <- i
		slots[i] = make(chan outcome, 1)
	}

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer func() {
		cancel()
		close(tickets)
		running.Wait()
	}()
	for range min(uint64(workers), count) {
		running.Go(func() {
			work := newWorker(ctx)
			for i := range tickets {
				if ctx.Err() != nil {
					return
				}
				value, err := Guard(seeds.First+i, func() (T, error) { return work(seeds.First + i) })
				slots[i%window] <- outcome{value, err}
				if err != nil {
					return
				}
				runtime.Gosched() // with one thread, as on wasm, emit would otherwise hear nothing until the window is full
			}
		})
	}

	for i := range count {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case done := <-slots[i%window]:
			if done.err != nil {
				return done.err
			}
			if count-i > window {
				tickets <- i + window
			}
			if err := emit(seeds.First+i, done.value); err != nil {
				return err
			}
		}
	}
	return nil
}
