package explore

import (
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

// Measure is a number that each run has.
type Measure int

// The measures. Detect to Recover are the phases of the failover. They and FailoverTime are Never
// in a run without one; so is Recover if a client never reached the new master.
const (
	FailoverTime Measure = iota
	Detect
	Agree
	Elect
	Promote
	Recover
	Outage
	LostWrites
	FailedWrites
	TwoMasters
	TwoWritable
	NoMaster
	Rounds
	Failovers
	Needless // see CountNeedless
	measureCount
)

var measureNames = [measureCount]struct{ label, key string }{
	{"failover time", "failover_time_ms"}, {"detect", "detect_ms"}, {"agree", "agree_ms"},
	{"elect", "elect_ms"}, {"promote", "promote_ms"}, {"clients recover", "recover_ms"},
	{"write outage", "write_outage_ms"}, {"lost writes", "lost_writes"}, {"failed writes", "failed_writes"},
	{"two masters", "two_masters_ms"}, {"two writable", "two_writable_ms"}, {"no master", "no_master_ms"},
	{"election rounds", "election_rounds"}, {"failovers", "failovers"}, {"needless failovers", "needless_failovers"},
}

func (m Measure) String() string { return measureNames[m].label }

// Key is the measure's name in JSON and CSV.
func (m Measure) Key() string { return measureNames[m].key }

// IsTime reports whether the values are milliseconds. The others are counts.
func (m Measure) IsTime() bool { return strings.HasSuffix(m.Key(), "_ms") }

// Text prints a value of the measure.
func (m Measure) Text(value int64) string {
	switch {
	case value == Never:
		return "never"
	case m.IsTime():
		return text.Seconds(time.Duration(value) * time.Millisecond)
	}
	return text.Number(value)
}

// IsPhase reports whether the measure is a part of a failover.
func (m Measure) IsPhase() bool { return m >= Detect && m <= Recover }

// Measures lists them all.
func Measures() []Measure { return upTo(measureCount) }

// Trait is something that a run has or has not.
type Trait int

// The traits.
const (
	FailedOver Trait = iota
	NoFailover
	NeedlessFailover
	SplitVote
	LostAWrite
	OpenOutage // the outage lasted to the end of the run, so its true length is greater
	Unsettled  // the sentinels held elections before time 0
	FailedExpectation
	BrokeInvariant
	traitCount
)

var traitNames = [traitCount]struct{ label, key string }{
	{"a failover", "failover"}, {"no failover", "no_failover"},
	{"a needless failover", "needless_failover"}, {"a split vote", "split_vote"},
	{"lost writes", "lost_writes"}, {"an outage to the end", "open_outage"}, {"an unsettled start", "unsettled"},
	{"a failed expectation", "failed_expectation"}, {"a broken invariant", "broken_invariant"},
}

func (t Trait) String() string { return traitNames[t].label }

// Key is the trait's name in JSON and CSV.
func (t Trait) Key() string { return traitNames[t].key }

// Traits lists them all.
func Traits() []Trait { return upTo(traitCount) }

func upTo[N ~int](count N) []N {
	all := make([]N, count)
	for i := range all {
		all[i] = N(i)
	}
	return all
}

// Sample is all that a summary needs of one run.
type Sample struct {
	Seed    uint64
	Digest  string
	Values  [measureCount]int64 // by Measure
	Traits  [traitCount]bool    // by Trait
	Clients bool
	Failed  []string // the checks that did not hold, each once
}

// SampleOf measures a run.
func SampleOf(r *record.Result) Sample {
	s := Sample{Seed: r.Seed, Digest: r.Digest, Clients: len(r.Clients) > 0, Values: [measureCount]int64{
		FailoverTime: Never, Detect: Never, Agree: Never, Elect: Never, Promote: Never, Recover: Never,
		Outage: millis(r.Outage), LostWrites: r.Writes.Lost, FailedWrites: r.Writes.Failed,
		TwoMasters: millis(r.TwoMasters), TwoWritable: millis(r.TwoWritable), NoMaster: millis(r.NoMaster),
		Rounds: int64(r.Rounds), Failovers: int64(r.Failovers),
	}, Traits: [traitCount]bool{
		FailedOver: r.Failovers > 0, NoFailover: r.Failovers == 0, SplitVote: r.SplitVotes > 0,
		LostAWrite: r.Writes.Lost > 0, Unsettled: r.Unsettled > 0,
		OpenOutage: slices.ContainsFunc(r.Clients, func(c record.ClientResult) bool {
			return c.OutageOpen && c.Outage == r.Outage
		}),
	}}
	if f := r.Failover; f != nil {
		for i, d := range [...]time.Duration{f.Time(), f.Detect, f.Agree, f.Elect, f.Promote, f.Recover} {
			s.Values[FailoverTime+Measure(i)] = millis(d)
		}
		if f.Unrecovered {
			s.Values[Recover] = Never
		}
	}
	for _, failure := range r.Failures {
		if failure.Invariant {
			s.Traits[BrokeInvariant] = true
		} else {
			s.Traits[FailedExpectation] = true
		}
		if !slices.Contains(s.Failed, failure.Check) {
			s.Failed = append(s.Failed, failure.Check)
		}
	}
	s.SetNeedless(CountNeedless(r))
	return s
}

// SetNeedless sets the number of needless failovers, which a result read from a file no longer shows.
func (s *Sample) SetNeedless(count int64) {
	s.Values[Needless], s.Traits[NeedlessFailover] = count, count > 0
}

// Summary is the statistics of many runs of one scenario. The order in which runs are added makes
// no difference. The zero value is empty.
type Summary struct {
	Runs          int64
	Clients       bool                       // whether the scenario has any
	Distributions [measureCount]Distribution // by Measure
	Shares        [traitCount]Share          // by Trait
	failed        map[string]Share
}

// Add counts one run.
func (s *Summary) Add(sample *Sample) {
	s.Runs++
	s.Clients = s.Clients || sample.Clients
	for m, value := range sample.Values {
		s.Distributions[m].Add(sample.Seed, value)
	}
	for t, has := range sample.Traits {
		s.Shares[t].Add(sample.Seed, has)
	}
	for _, check := range sample.Failed {
		if s.failed == nil {
			s.failed = map[string]Share{}
		}
		share := s.failed[check]
		share.Add(sample.Seed, true)
		s.failed[check] = share
	}
}

// Measures lists those that mean something for the scenario: without clients, none about writes.
func (s *Summary) Measures() []Measure {
	return slices.DeleteFunc(Measures(), func(m Measure) bool { return !s.Clients && m >= Recover && m <= FailedWrites })
}

// Failed gives, by name, the share of runs in which each expectation or invariant did not hold. Those
// that always held are left out.
func (s *Summary) Failed() map[string]Share {
	failed := make(map[string]Share, len(s.failed))
	for check, share := range s.failed {
		share.Of = s.Runs
		failed[check] = share
	}
	return failed
}

// Passed reports whether every expectation and invariant held in every run.
func (s *Summary) Passed() bool { return len(s.failed) == 0 }
