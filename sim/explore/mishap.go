package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sim/record"
)

// Mishap is a bad outcome, which a run has or has not.
type Mishap struct {
	Key  string `json:"key"`  // by which a user chooses it
	Name string `json:"name"` // such as "a split vote"
	has  func(*record.Result, *Sample) bool
}

// FailedCheck is the key of the mishap that is the first expectation or invariant that a run failed.
const FailedCheck = "failed-check"

func traitMishap(t Trait) Mishap {
	return Mishap{strings.ReplaceAll(t.Key(), "_", "-"), t.String(), func(_ *record.Result, s *Sample) bool { return s.Traits[t] }}
}

// mishapsFor lists all that can be asked of a run's futures, the gravest first.
func mishapsFor(run *record.Result) []Mishap {
	return []Mishap{
		failedCheck(run), traitMishap(LostAWrite), traitMishap(NoFailover), traitMishap(NeverRecovered), traitMishap(SplitVote),
		{"two-masters", record.TwoMastersTime.String(), func(r *record.Result, _ *Sample) bool { return r.TwoMasters > 0 }},
		traitMishap(NeedlessFailover),
	}
}

// failedCheck is the very check that the run failed first: a future that fails only others has escaped it.
// If the run failed none, it is any.
func failedCheck(run *record.Result) Mishap {
	if run.Passed() {
		return Mishap{FailedCheck, "a failed check", func(r *record.Result, _ *Sample) bool { return !r.Passed() }}
	}
	first := run.Failures[0]
	return Mishap{FailedCheck, fmt.Sprintf("a failed check (%s: %s)", first.Check, first.Expected), func(r *record.Result, _ *Sample) bool {
		return slices.ContainsFunc(r.Failures, func(f record.Failure) bool {
			return f.Check == first.Check && f.Expected == first.Expected && f.Group == first.Group
		})
	}}
}

// Mishaps lists those that a user can choose.
func Mishaps() []Mishap { return mishapsFor(&record.Result{}) }

// wentWrong lists the mishaps that a run has. That there was no failover is one only if the run needed one.
func wentWrong(run *record.Result, sample *Sample) []Mishap {
	noFailover := traitMishap(NoFailover).Key
	return slices.DeleteFunc(mishapsFor(run), func(m Mishap) bool { return !m.has(run, sample) || m.Key == noFailover && !run.Unrecovered })
}
