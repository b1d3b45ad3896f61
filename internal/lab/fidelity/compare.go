// Package fidelity tells whether simulated runs of a scenario could have come from real servers. It
// reads numbers from every run (the outcome, and each event's count, first time and last time) and
// compares the two samples of each.
package fidelity

import (
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/sentsim/sentsim/sim/record"
)

// Alpha is the chance that one measure is called different although it is not. It is small because
// a scenario has about a hundred measures.
const Alpha = 1e-4

// Seeds is how many simulated runs are enough: past it, the real sample alone limits the test.
const Seeds = 400

// EnoughRuns is the smallest sample that can support agreement. With fewer, the test would pass
// even if four runs in five lay outside the other sample.
const EnoughRuns = 8

// EnoughRunsForTwoOutcomes is the smallest sample that can support agreement where the medians lie
// far apart. With fewer, the test would pass even if the commoner outcome were twice as likely for real.
const EnoughRunsForTwoOutcomes = 30

// Verdict is the result of a comparison.
type Verdict string

// The verdicts.
const (
	Agrees  Verdict = "agrees"
	Differs Verdict = "differs"
	TooFew  Verdict = "too few runs to tell"
)

// Comparison sets real runs beside simulated ones.
type Comparison struct {
	RealRuns, SimulatedRuns int
	Limit                   float64 // the Distance above which a measure differs
	AllowsStartUp           bool    // some measure was forgiven the time that a server takes to start
	Measures                []Measure
}

// Measure is one number, read from every run.
type Measure struct {
	Name     string `json:"name"`
	Unit     Unit   `json:"unit"`
	Headline bool   `json:"-"` // worth showing even when it agrees
	Differs  bool   `json:"differs"`
	// Undecided means that it does not differ, but its medians lie far apart and the runs are few.
	Undecided bool `json:"undecided,omitempty"`
	// Distance is the two-sample Kolmogorov-Smirnov statistic, after forgiving the unit's slack.
	Distance float64 `json:"distance"`
	// Outliers is the number of real runs with a count above, or below, that of every simulated run.
	// They show a behaviour that the model lacks long before Distance does.
	Outliers  int    `json:"outliers"`
	Real      Sample `json:"real"`
	Simulated Sample `json:"simulated"`
}

// Sample is a measure's values, sorted.
type Sample []float64

// MarshalJSON writes Never as null.
func (s Sample) MarshalJSON() ([]byte, error) {
	values := make([]*float64, len(s))
	for i := range s {
		if s[i] != Never {
			values[i] = &s[i]
		}
	}
	return json.Marshal(values)
}

// Quantile is the value of rank p, from 0 to 1.
func (s Sample) Quantile(p float64) float64 { return stat.Quantile(p, stat.Empirical, s, nil) }

// Mean is the average.
func (s Sample) Mean() float64 { return stat.Mean(s, nil) }

func (s Sample) shareUpTo(v float64) float64 { return stat.CDF(v, stat.Empirical, s, nil) }

func (s Sample) shareBelow(v float64) float64 { return s.shareUpTo(math.Nextafter(v, math.Inf(-1))) }

// Compare tests each measure. The results must have their events.
func Compare(observed, simulated []*record.Result) *Comparison {
	c := &Comparison{RealRuns: len(observed), SimulatedRuns: len(simulated), Limit: 1}
	if len(observed) == 0 || len(simulated) == 0 {
		return c
	}
	c.Limit = math.Sqrt(-math.Log(Alpha/2) / 2 * (1/float64(len(observed)) + 1/float64(len(simulated))))
	realRuns, simulatedRuns := index(observed), index(simulated)
	for _, g := range gauges(realRuns, simulatedRuns) {
		m := Measure{Name: g.name, Unit: g.unit, Headline: g.headline, Real: g.sample(realRuns), Simulated: g.sample(simulatedRuns)}
		early, late := g.slack(simulatedRuns)
		c.AllowsStartUp = c.AllowsStartUp || late > g.unit.slack()
		m.Distance = distance(m.Real, m.Simulated, early, late)
		if g.unit.slack() == 0 {
			m.Outliers = outliers(m.Real, m.Simulated)
		}
		m.Differs = m.Distance > c.Limit || c.chanceOfOutliers(m.Outliers) < Alpha/2
		m.Undecided = !m.Differs && m.Headline && min(c.RealRuns, c.SimulatedRuns) < EnoughRunsForTwoOutcomes &&
			g.unit.farApart(m.Real.Quantile(0.5), m.Simulated.Quantile(0.5))
		c.Measures = append(c.Measures, m)
	}
	return c
}

func (g gauge) sample(runs []*run) Sample {
	values := make(Sample, len(runs))
	for i, r := range runs {
		values[i] = g.read(r)
	}
	slices.Sort(values)
	return values
}

// distance is the widest gap between the two distribution functions, when a may be so much earlier or
// later than b. The gap is widest at one of a's values, or just below one.
func distance(a, b Sample, early, late float64) float64 {
	var widest float64
	for _, v := range slices.Compact(slices.Clone(a)) {
		widest = max(widest, a.shareUpTo(v)-b.shareUpTo(v+early), b.shareBelow(v-late)-a.shareBelow(v))
	}
	return widest
}

func outliers(a, b Sample) int {
	share := max(a.shareBelow(b[0]), 1-a.shareUpTo(b[len(b)-1]))
	return int(math.Round(share * float64(len(a))))
}

// chanceOfOutliers is the chance that the k most extreme of all runs are real ones, if both samples
// have one source.
func (c *Comparison) chanceOfOutliers(k int) float64 {
	ways := func(n int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	return math.Exp(ways(c.RealRuns) - ways(c.RealRuns+c.SimulatedRuns))
}

// Differences lists the measures that differ.
func (c *Comparison) Differences() []Measure {
	return slices.DeleteFunc(slices.Clone(c.Measures), func(m Measure) bool { return !m.Differs })
}

// Undecided lists the measures that more runs would have to decide.
func (c *Comparison) Undecided() []Measure {
	return slices.DeleteFunc(slices.Clone(c.Measures), func(m Measure) bool { return !m.Undecided })
}

// Measure finds a measure by name.
func (c *Comparison) Measure(name string) (Measure, bool) {
	i := slices.IndexFunc(c.Measures, func(m Measure) bool { return m.Name == name })
	if i < 0 {
		return Measure{}, false
	}
	return c.Measures[i], true
}

// Verdict sums up. A difference stands however few the runs, but agreement needs enough of them.
func (c *Comparison) Verdict() Verdict {
	switch {
	case len(c.Differences()) > 0:
		return Differs
	case min(c.RealRuns, c.SimulatedRuns) < EnoughRuns || len(c.Undecided()) > 0:
		return TooFew
	default:
		return Agrees
	}
}

// AlwaysZero reports whether the measure is 0 in every run of both kinds.
func (m Measure) AlwaysZero() bool {
	return !slices.ContainsFunc(slices.Concat(m.Real, m.Simulated), func(v float64) bool { return v != 0 })
}
