package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/sentsim/sentsim/internal/text"
)

// watchMemory ends the process, with the reason, before the machine runs out of memory. How much a
// run logs cannot be told from its scenario, so no limit on the file could do that.
func watchMemory() {
	// If the machine's size is unknown there is no limit, which is no reason to refuse the work.
	_, _ = memlimit.SetGoMemLimitWithOpts(memlimit.WithRatio(0.75),
		memlimit.WithProvider(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)))
	limit := uint64(debug.SetMemoryLimit(-1))
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(50 * time.Millisecond) {
		// The rest is room for the collector, and for a growing slice to be copied.
		if metrics.Read(live); live[0].Value.Uint64() > limit/4*3 {
			os.Exit(exitStatus(fmt.Errorf("this needs more than the %s of memory that sentsim may use. A run keeps every event "+
				"and reply: give a shorter duration, fewer nodes or steps, or fewer --workers, or raise GOMEMLIMIT",
				humanize.IBytes(limit)), os.Stderr))
		}
	}
}

// quietTime is how long a run may take before it says how far it is.
const quietTime = 5 * time.Second

// runWithProgress calls runUntil with ever later times, up to the end. It tells how much is left after a while, and then ever more seldom.
func runWithProgress(runUntil func(time.Duration), end, after time.Duration, tell func(string)) {
	began := time.Now()
	for at := time.Millisecond; at < end; at += max(at/32, time.Millisecond) {
		runUntil(at)
		if spent := time.Since(began); spent >= after {
			const longest = 1e6 * float64(time.Hour) // a Duration holds little more
			left := time.Duration(min(float64(spent)*float64(end-at)/float64(at), longest))
			tell(fmt.Sprintf("%s of the run is done; at this pace the rest takes %s",
				text.Percent(float64(at)/float64(end)), text.Duration(left.Round(time.Second))))
			after = 2 * spent
		}
	}
	runUntil(end)
}
