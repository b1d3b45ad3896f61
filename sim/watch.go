package sim

import (
	"context"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
)

// Stopped is the panic by which a World leaves a run whose Options.Context has ended, so that half a
// run can never pass for a whole one. explore.Guard returns its Cause. The World may be Reset.
type Stopped struct{ Cause error }

func (s Stopped) Error() string { return "the run was stopped: " + s.Cause.Error() }

// Progress says how far a run is, in simulated time.
type Progress struct {
	Start time.Duration // before time 0, while the servers start and find each other
	Now   time.Duration
	End   time.Duration // of the scenario; the caller may finish sooner

	Entries int // in the journal so far
}

// Done is the share of the simulated time that has passed, from 0 to 1.
func (p Progress) Done() float64 { return float64(p.Now-p.Start) / float64(max(p.End-p.Start, 1)) }

// Listener hears of one run's progress, on that run's goroutine. It may be called thousands of times a second.
type Listener func(Progress)

type listenKey struct{}

// WithProgress has each run under the context call listen as it starts, and tell the Listener how far it is.
func WithProgress(ctx context.Context, listen func(seed uint64) Listener) context.Context {
	return context.WithValue(ctx, listenKey{}, listen)
}

// watch looks at a run's context between slices of simulated time, so the event loop knows nothing of it.
type watch struct {
	slice, next clock.Time
	start       clock.Time
	listener    Listener
}

// sliceOf is a stretch of simulated time that takes milliseconds at most. Most work is hellos, and each
// sentinel hears each other's through each node.
func sliceOf(plan *scenarios.Plan, sentinels int) clock.Time {
	load := clock.Time(sentinels+1) * clock.Time(sentinels+1) * clock.Time(len(plan.Nodes))
	return min(max(1000*clock.Second/load, clock.Millisecond), 10*clock.Second)
}

func (w *World) startWatch(seed uint64) {
	ctx := w.options.Context
	if ctx == nil {
		w.watch = watch{next: clock.Never}
		return
	}
	start := min(w.env.Clock.Next(), 0)
	w.watch = watch{slice: sliceOf(w.plan, len(w.sentinels)), next: start, start: start}
	if listen, ok := ctx.Value(listenKey{}).(func(uint64) Listener); ok {
		w.watch.listener = listen(seed)
	}
}

// advance is the clock's RunUntil, with a look at the context after each slice.
func (w *World) advance(until clock.Time) bool {
	events, watch := w.env.Clock, &w.watch
	for watch.next < until {
		if !events.RunUntil(watch.next) {
			return false
		}
		if watch.listener != nil {
			watch.listener(Progress{Start: watch.start.Duration(), Now: w.Now(), End: w.end.Duration(), Entries: len(w.history.Journal)})
		}
		if ctx := w.options.Context; ctx.Err() != nil {
			panic(Stopped{context.Cause(ctx)})
		}
		watch.next = max(watch.next+watch.slice, min(events.Next(), until)) // a step may be applied at until
	}
	return events.RunUntil(until)
}
