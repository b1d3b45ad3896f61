package main

import (
	"fmt"
	"time"

	"github.com/sentsim/sentsim/internal/text"
)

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
