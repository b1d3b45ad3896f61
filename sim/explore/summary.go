package explore

import (
	"maps"
	"slices"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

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
	NeverRecovered
	traitCount
)

var traitNames = [traitCount]struct{ label, key string }{
	{"a failover", "failover"}, {"no failover", "no_failover"},
	{"a needless failover", "needless_failover"}, {"a split vote", "split_vote"},
	{"lost writes", "lost_writes"}, {"an outage to the end", "open_outage"}, {"an unsettled start", "unsettled"},
	{"a failed expectation", "failed_expectation"}, {"a broken invariant", "broken_invariant"}, {"no recovery", "unrecovered"},
}

func (t Trait) String() string { return traitNames[t].label }

// Key is the trait's name in JSON and CSV.
func (t Trait) Key() string { return traitNames[t].key }

// Traits lists them all.
func Traits() (all []Trait) {
	for t := range traitCount {
		all = append(all, t)
	}
	return all
}

// Sample is all that a summary needs of one run.
type Sample struct {
	Seed    uint64
	Digest  string
	Values  [record.MeasureCount]int64 // by Measure
	Open    [record.MeasureCount]bool  // by Measure: the run ended first
	Traits  [traitCount]bool           // by Trait
	Clients bool
	Judged  bool
	Skipped []string `json:",omitempty"` // the steps that never fired, in words
	Failed  []string // the checks that did not hold, each once
}

// SampleOf measures a run.
func SampleOf(r *record.Result) Sample {
	s := Sample{Seed: r.Seed, Digest: r.Digest, Clients: len(r.Clients) > 0, Judged: r.Judged, Traits: [traitCount]bool{
		FailedOver: r.Failovers > 0, NoFailover: r.Failovers == 0, SplitVote: r.SplitVotes > 0,
		LostAWrite: r.Writes.Lost > 0, Unsettled: r.Unsettled > 0, NeedlessFailover: r.Needless > 0, NeverRecovered: r.Unrecovered,
		OpenOutage: record.Outage.Open(r),
	}}
	for m := range record.MeasureCount {
		s.Values[m], s.Open[m] = m.Of(&r.Outcome), m.Open(r)
	}
	for _, step := range r.Skipped {
		s.Skipped = append(s.Skipped, step.String())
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
	return s
}

// Summary is the statistics of many runs of one scenario. The order in which runs are added makes
// no difference. The zero value is empty.
type Summary struct {
	Runs            int64
	Clients         bool                              // whether the scenario has any
	Distributions   [record.MeasureCount]Distribution // by Measure
	Shares          [traitCount]Share                 // by Trait
	Judged          bool                              // whether it has expectations
	failed, skipped sharesByName
}

type sharesByName map[string]Share

func (s *sharesByName) add(seed uint64, names []string) {
	for _, name := range names {
		if *s == nil {
			*s = sharesByName{}
		}
		share := (*s)[name]
		share.Add(seed, true)
		(*s)[name] = share
	}
}

// NamedShare is the share of runs in which something named happened.
type NamedShare struct {
	Name string
	Share
}

func (s sharesByName) sorted(runs int64) (all []NamedShare) {
	for _, name := range slices.SortedFunc(maps.Keys(s), text.CompareNames) {
		all = append(all, NamedShare{name, Share{s[name].Count, runs, s[name].FirstSeed}})
	}
	return all
}

// Add counts one run.
func (s *Summary) Add(sample *Sample) {
	s.Runs++
	s.Clients, s.Judged = s.Clients || sample.Clients, s.Judged || sample.Judged
	for m, value := range sample.Values {
		if sample.Open[m] {
			s.Distributions[m].AddOpen(sample.Seed, value)
		} else {
			s.Distributions[m].Add(sample.Seed, value)
		}
	}
	for t, has := range sample.Traits {
		s.Shares[t].Add(sample.Seed, has)
	}
	s.failed.add(sample.Seed, sample.Failed)
	s.skipped.add(sample.Seed, sample.Skipped)
}

// Measures lists those that mean something for the scenario: without clients, none about writes.
func (s *Summary) Measures() []record.Measure {
	return slices.DeleteFunc(record.Measures(0), func(m record.Measure) bool { return !s.Clients && m.Is(record.OfClients) })
}

// Shown lists the measures that a table for people should have.
func (s *Summary) Shown() []record.Measure {
	return slices.DeleteFunc(s.Measures(), func(m record.Measure) bool {
		return m.Is(record.Minor) || m.Is(record.Rare) && s.Distributions[m].Max == 0 || m.IsPhase() && s.Shares[FailedOver].Count == 0
	})
}

// Figure is a percentile of a measure.
type Figure struct {
	Measure record.Measure
	Value   int64
	Open    bool // runs that ended too soon could have raised it
}

// OpenNote explains the mark that an open figure has.
const OpenNote = "A + after a time: at least that long, as runs ended while it still lasted."

func (f Figure) String() string {
	if f.Open {
		return f.Measure.Text(f.Value) + "+"
	}
	return f.Measure.Text(f.Value)
}

// Figures gives the Quantiles of a measure.
func (s *Summary) Figures(m record.Measure, shares ...float64) []Figure {
	d := &s.Distributions[m]
	most, figures := d.Ended().Quantiles(shares...), make([]Figure, len(shares))
	for i, value := range d.Quantiles(shares...) {
		figures[i] = Figure{m, value, value < most[i]}
	}
	return figures
}

// Failed lists the expectations and invariants that did not hold in some run.
func (s *Summary) Failed() []NamedShare { return s.failed.sorted(s.Runs) }

// Skipped lists the steps that never fired in some run.
func (s *Summary) Skipped() []NamedShare { return s.skipped.sorted(s.Runs) }

// Passed reports whether every expectation and invariant held in every run.
func (s *Summary) Passed() bool { return len(s.failed) == 0 }
