// Package memory stops work before it fills the memory that the process may use. How much a run logs
// cannot be told from its scenario, so no limit on the file could do that.
package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"
)

// TooLarge is the error of work that needs more memory than there is.
type TooLarge struct {
	Limit uint64 // bytes
	More  string // how to get more
}

func (e *TooLarge) Error() string {
	return fmt.Sprintf("this needs more than the %s of memory that sentsim may use. A run keeps every event and reply: "+
		"give a shorter duration, or fewer nodes or steps, or %s", humanize.IBytes(e.Limit), e.More)
}

// slack is how much more garbage may pile up than Go would allow. With the small heap of a run, the
// collector would otherwise work every few runs.
const slack = 40 << 20

// percentWithSlack is the GOGC that allows it. A fixed one would multiply the memory of a large scenario.
func percentWithSlack(usual int, live uint64) int {
	const smallest = 4 << 20 // Go takes a heap to be no smaller
	return usual + int(100*slack/max(live, smallest))
}

// Watch looks at the heap for as long as the process lives. When that is too large, it stops the work
// of Within. If there is none, or that goes on growing, it calls exit.
func Watch(exit func(*TooLarge)) {
	limited := len(ulimits()) > 0
	usual := int(metric("/gc/gogc:percent"))
	go func() {
		limits, applied, percent := findLimits(), uint64(math.MaxUint64), usual
		for ticks := time.Tick(20 * time.Millisecond); ; <-ticks {
			if limited { // each new thread may take some of the room
				limits = limits.under(ulimits(), metric("/memory/classes/total:bytes"))
			} else if wanted := percentWithSlack(usual, liveHeap()); wanted != percent && usual >= 0 {
				debug.SetGCPercent(wanted)
				percent = wanted
			}
			if limit := limits.tooLarge.Limit; limit < applied {
				debug.SetMemoryLimit(int64(min(limit, math.MaxInt64)))
				applied = limit
			}
			if process.mustExit(limits, liveHeap) {
				exit(limits.tooLarge)
			}
		}
	}()
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func liveHeap() uint64 { return metric("/gc/heap/live:bytes") }

// Within calls work with a context that ends when memory runs short, and then returns a *TooLarge: the
// process lives on. If other work was going on, nobody knows whose fault it was, so work is called once
// more, alone. It must therefore keep nothing from a call that fails, and must not call Within itself.
func Within(ctx context.Context, work func(context.Context) error) error {
	return process.within(ctx, work)
}

var process = newJobs()

// jobs are the calls of Within that are in progress.
type jobs struct {
	turn    *semaphore.Weighted
	mu      sync.Mutex
	running map[*job]struct{}
	stale   bool // a stopped job has ended, and the last collection still counted what it held
}

type job struct {
	stop    context.CancelCauseFunc
	stopped bool
	crowded bool // others were running when it was stopped
}

// How much of the turn a job takes.
const (
	amongOthers = 1
	alone       = math.MaxInt32
)

func newJobs() *jobs { return &jobs{turn: semaphore.NewWeighted(alone), running: map[*job]struct{}{}} }

func (js *jobs) within(ctx context.Context, work func(context.Context) error) error {
	var j job
	err := js.run(ctx, &j, amongOthers, work)
	if _, tooLarge := errors.AsType[*TooLarge](err); tooLarge && j.crowded {
		return js.run(ctx, &job{}, alone, work)
	}
	return err
}

func (js *jobs) run(ctx context.Context, j *job, share int64, work func(context.Context) error) error {
	if js.turn.Acquire(ctx, share) != nil {
		return context.Cause(ctx)
	}
	defer js.turn.Release(share)
	ctx, j.stop = context.WithCancelCause(ctx)
	js.mu.Lock()
	js.running[j] = struct{}{}
	js.mu.Unlock()
	defer js.end(j)
	err := work(ctx)
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (js *jobs) end(j *job) {
	j.stop(nil)
	js.mu.Lock()
	defer js.mu.Unlock()
	js.stale = js.stale || j.stopped
	delete(js.running, j)
}

// mustExit stops all jobs if the heap is too large, and reports whether that is no help.
func (js *jobs) mustExit(l limits, liveHeap func() uint64) bool {
	js.mu.Lock()
	defer js.mu.Unlock()
	most := l.tooLarge.Limit / 4 * 3 // the rest is room for the collector, and for a growing slice to be copied
	if js.stale || len(js.running) == 0 && liveHeap() > most {
		js.stale = false
		debug.FreeOSMemory()
	}
	live := liveHeap()
	if live <= most {
		return false
	}
	allWereStopped := true
	for j := range js.running {
		if !j.stopped {
			allWereStopped, j.stopped, j.crowded = false, true, len(js.running) > 1
			j.stop(l.tooLarge)
		}
	}
	return len(js.running) == 0 || allWereStopped && live > l.ceiling
}
