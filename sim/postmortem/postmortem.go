// Package postmortem goes from the History of an incident, as its logs show it, back to a scenario. It
// infers the settings, lets the evidence propose faults, searches for a run with the same story and
// timing, and tries the audit's remedies on that. The same History always gives the same Report.
package postmortem

import (
	"context"

	"github.com/sentsim/sentsim/sim/record"
)

// Options say what is known besides the logs, and how to search. The zero value does everything.
type Options struct {
	// Configured is the deployment as its config files have it. Its settings replace guesses.
	Configured *Configured
	// Quick stops at the first run that fits. It does not simplify that, or try other faults or remedies.
	Quick    bool
	Workers  int                          // 0: one for each core
	Progress func(stage string, runs int) // called on the caller's goroutine

	thorough bool // every run goes on to its end
}

// Report is what follows from an incident's logs.
type Report struct {
	Settings []Setting
	Replay   *Replay // nil if there is nothing to search for
	NoReplay string  // why not
	// Prevention is nil unless the replay has the story of the logs.
	Prevention *Prevention
	Runs       int
}

// Investigate reproduces an incident of one group, and finds what would have prevented it.
func Investigate(ctx context.Context, h *record.History, options Options) (*Report, error) {
	e := readEvidence(h)
	inferred := e.infer(options.Configured)
	report := &Report{Settings: inferred.list(), NoReplay: e.whyNoReplay()}
	if report.NoReplay != "" {
		return report, nil
	}
	s := &search{Options: options, ctx: ctx, evidence: e, inferred: inferred}
	best, err := s.find()
	if err == nil && best == nil {
		report.NoReplay = "the logs show no fault that a scenario can make"
		return report, nil
	}
	if err == nil {
		report.Replay, err = s.replayOf(best)
	}
	if err == nil && !options.Quick && report.Replay.Verdict != Departs {
		report.Prevention, err = s.prevent(report.Replay)
	}
	report.Runs = s.runs
	return report, err
}

// Infer gives the layout, version and settings that the logs imply. It runs no simulation.
func Infer(h *record.History, configured *Configured) []Setting {
	return readEvidence(h).infer(configured).list()
}
