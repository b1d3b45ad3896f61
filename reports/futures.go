package reports

import (
	"fmt"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
)

// Futures tells what else could have become of a run.
type Futures struct {
	*explore.Outlook
	Source Source
}

// Passed reports whether every check held in the run, and in each future of the spread.
func (f Futures) Passed() bool { return f.Run.Passed() && f.Summary.Passed() }

// replay is empty for future 0, which stands for none.
func (f Futures) replay(at time.Duration, future uint64) string {
	if future == 0 {
		return ""
	}
	step := fmt.Sprintf("steps.%d={at: %s, %s: %d}", len(f.Run.Plan.Scenario.Steps), scenarios.FormatDuration(at), scenarios.Reseed, future)
	return f.Source.With(step).Replay(f.Run.Seed)
}
