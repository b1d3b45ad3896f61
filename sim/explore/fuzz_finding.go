package explore

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/record"
)

// FuzzFinding is a case that has been shrunk, and written as a scenario file.
type FuzzFinding struct {
	FuzzOutcome
	Case       uint64
	DrawnSteps int // before shrinking
	// Text is the file, and Scenario what it reads as. It holds its seed and, unless it panics, its digest.
	Text     []byte
	Scenario *scenarios.Scenario
	Result   *sim.Result     // nil after a panic
	Failure  *record.Failure // nil after a panic, and for a worst case
	Bug      *Bug
}

// Minimize shrinks a case that failed, or that scored, to a scenario that still does. If the context
// ends first, the scenario is as small as it has become by then. A cluster that the job gave is kept
// as it is. The case is run once before that and once after, and only WithContext stops those runs.
func (f *Fuzzer) Minimize(ctx context.Context, number uint64) (*FuzzFinding, error) {
	faults := f.draw(number)
	found, err := f.try(faults)
	if err != nil {
		return nil, err
	}
	drawnSteps := len(found.scenario.Steps)
	best, start := found, faults
	retry := (*Fuzzer).try
	if found.Failed != "" && !found.unsettled() {
		// The steps that heal are then as dispensable as any other.
		start = found.scenario.Clone()
		start.Expect = f.Expect
		start.Expect.Settles = false
		if found.failure == nil || found.failure.Invariant {
			start.Expect = scenarios.Expect{}
		}
		retry = (*Fuzzer).tryAsWritten
		if best, err = retry(f, start); err != nil {
			return nil, err
		}
	}
	shrinker := shrinker{ctx: ctx, keepCluster: f.base != nil, keep: func(candidate *scenarios.Scenario) bool {
		t, err := retry(f.WithContext(ctx), candidate)
		if err != nil || t.signature() != found.signature() || t.Failed == "" && t.Score < found.Score {
			return false
		}
		best = t
		return true
	}}
	shrinker.shrink(start)
	return f.writeUp(number, drawnSteps, best)
}

func (f *Fuzzer) tryAsWritten(scenario *scenarios.Scenario) (*trial, error) {
	t := &trial{}
	return t, t.judge(scenario, f.simulate)
}

// signature is equal for trials that fail in the same way.
func (t *trial) signature() string {
	switch t.Failed {
	case Panicked:
		return strings.Join(strings.FieldsFunc(t.bug.Cause, unicode.IsDigit), "")
	case check.Converges, check.Settles:
		return t.Failed + t.Trap
	}
	return t.Failed
}

// writeUp turns a trial into a file, and runs that as sentsim run will.
func (f *Fuzzer) writeUp(number uint64, drawnSteps int, t *trial) (*FuzzFinding, error) {
	scenario := t.scenario.Clone()
	scenario.Name, scenario.Description = f.title(t)
	header := map[string]string{"": fmt.Sprintf("Found by sentsim fuzz as case %d of seed %d, and shrunk.", number, f.Seed)}
	scenario, err := scenarios.Parse(scenario.Name, scenario.Marshal(header))
	if err != nil {
		return nil, err
	}
	replayed, err := f.tryAsWritten(scenario)
	if err == nil && replayed.unsettled() {
		err = f.findTraps(replayed)
	}
	if err != nil && f.stopped() { // a file that was not tried is better than none
		replayed = t
	} else if err != nil {
		return nil, err
	}
	if t.Failed != "" && replayed.signature() != t.signature() {
		return nil, &Bug{Seed: f.Seed, Cause: fmt.Sprintf("case %d fails %s, but not when it is read back from a file", number, t.Failed)}
	}
	if replayed.History != nil {
		scenario.Replay = &scenarios.Replay{Model: sim.ModelVersion, Digest: replayed.Digest}
	}
	return &FuzzFinding{
		FuzzOutcome: t.FuzzOutcome, Case: number, DrawnSteps: drawnSteps, Text: scenario.Marshal(header),
		Scenario: scenario, Result: replayed.Result, Failure: replayed.failure, Bug: replayed.bug,
	}, nil
}

func (f *Fuzzer) title(t *trial) (name, description string) {
	switch {
	case t.Failed == Panicked:
		return "fuzz-panic", "The simulator panics."
	case t.Trap != "":
		return "fuzz-" + t.Trap, trapSummaries[t.Trap]
	case t.Failed != "":
		return "fuzz-" + strings.ToLower(t.Failed), "Fails " + t.Failed + "."
	}
	m, _ := f.Maximize.Measure()
	return "fuzz-" + string(f.Maximize), fmt.Sprintf("The worst case for %s: %s.", m, m.Text(m.Of(&t.Outcome)))
}
