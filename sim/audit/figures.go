package audit

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// Figures sum up the runs of a failure.
type Figures struct {
	Runs int
	// Waited counts runs in which writes came back only when the cut or the freeze ended.
	Waited int
	// Unrecovered counts the other runs in which writes did not come back, and those that ended with two masters.
	Unrecovered int
	// StaysDown: in some run, writes did not come back even when the failure was over.
	StaysDown bool
	// SplitVotes counts runs whose writes came back after more than one round of elections.
	SplitVotes int
	// Declined counts runs in which a failover by hand promoted nobody.
	Declined int
	// Needless counts runs with a failover although the master did not fail.
	Needless int
	// The outage is that of a client on a host that does not fail. It is Forever if writes did not
	// come back while the failure lasted.
	OutageP50, OutageP99 time.Duration
	// UsualOutage is the median of the runs without a split vote, if there are any. Few seeds tell it well.
	UsualOutage time.Duration

	// The rest are the most in any run.

	OutageMax time.Duration
	Lost      int64
	LostTime  time.Duration // how long the clients take to make that many writes
	// LostFromStart: even the first write was lost, so Lost depends on how long the master had run.
	LostFromStart bool
	// LossGrows: the old master took writes until the cut ended, so Lost depends on how long that takes.
	LossGrows               bool
	TwoMasters, TwoWritable time.Duration
	// Redundancy runs from the end of the failure, when what failed is running again, until one master
	// has all replicas in sync: the group could then survive the same failure again. It can be Forever.
	Redundancy time.Duration
}

// Forever is a time that did not end.
const Forever = record.Never

// WritesReturn reports whether writes always came back while the failure lasted.
func (f Figures) WritesReturn() bool { return f.Unrecovered+f.Waited == 0 }

// Recovers reports whether writes came back, and redundancy after them, and a failover by hand took place.
func (f Figures) Recovers() bool {
	return f.WritesReturn() && f.Redundancy != Forever && 2*f.Declined < max(f.Runs, 1)
}

// loss orders losses, with those that have no bound last.
func (f Figures) loss() time.Duration {
	switch {
	case f.LostFromStart:
		return Forever
	case f.LossGrows:
		return Forever / 2
	}
	return f.LostTime
}

// twoWritable is Forever where it lasts as long as the cut.
func (f Figures) twoWritable() time.Duration {
	if f.LossGrows {
		return Forever
	}
	return f.TwoWritable
}

// with gives the worse of each figure, and the sum of each count.
func (f Figures) with(other Figures) Figures {
	return Figures{
		Runs: f.Runs + other.Runs, Waited: f.Waited + other.Waited, Unrecovered: f.Unrecovered + other.Unrecovered,
		SplitVotes: f.SplitVotes + other.SplitVotes, Needless: f.Needless + other.Needless, Declined: f.Declined + other.Declined,
		UsualOutage: max(f.UsualOutage, other.UsualOutage),
		OutageP50:   max(f.OutageP50, other.OutageP50), OutageP99: max(f.OutageP99, other.OutageP99), OutageMax: max(f.OutageMax, other.OutageMax),
		Lost: max(f.Lost, other.Lost), LostTime: max(f.LostTime, other.LostTime),
		LostFromStart: f.LostFromStart || other.LostFromStart, LossGrows: f.LossGrows || other.LossGrows,
		TwoMasters: max(f.TwoMasters, other.TwoMasters), TwoWritable: max(f.TwoWritable, other.TwoWritable),
		StaysDown: f.StaysDown || other.StaysDown, Redundancy: max(f.Redundancy, other.Redundancy),
	}
}

type runs []run

func (rs runs) where(has func(run) bool) runs {
	return slices.DeleteFunc(slices.Clone(rs), func(r run) bool { return !has(r) })
}

func (rs runs) count(has func(run) bool) (n int) {
	for _, r := range rs {
		if has(r) {
			n++
		}
	}
	return n
}

func (rs runs) share(has func(run) bool) float64 { return float64(rs.count(has)) / float64(len(rs)) }

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// figures sums up some runs of a failure.
func (f failure) figures(rs ...run) (sum Figures) {
	var outages, usual explore.Distribution
	needed := f.hitsMaster() || f.fault == Manual
	for _, r := range rs {
		if outages.Add(r.seed, int64(r.outage)); !r.hadSplitVote() {
			usual.Add(r.seed, int64(r.outage))
		}
		sum = sum.with(Figures{
			Runs: 1, Waited: oneIf(r.waited), Unrecovered: oneIf(r.unrecovered),
			SplitVotes: oneIf(r.hadSplitVote()), Needless: oneIf(!needed && r.failovers > 0),
			Declined:  oneIf(f.fault == Manual && r.failovers == 0),
			OutageMax: r.outage, StaysDown: r.staysDown, Lost: r.lost, LostFromStart: r.lostFromStart, LossGrows: r.lossGrows,
			TwoMasters: r.twoMasters, TwoWritable: r.twoWritable, Redundancy: r.redundancy,
		})
	}
	quantiles := outages.Quantiles(0.5, 0.99)
	sum.OutageP50, sum.OutageP99 = time.Duration(quantiles[0]), time.Duration(quantiles[1])
	if sum.UsualOutage = sum.OutageP50; sum.SplitVotes < sum.Runs {
		sum.UsualOutage = time.Duration(usual.Quantiles(0.5)[0])
	}
	sum.LostTime = time.Duration(math.Round(float64(sum.Lost)/f.in.rate*1000)) * time.Millisecond
	return sum
}

// typical is the run in the middle, from best to worst; of those that did not recover, if there are any.
func (rs runs) typical() run {
	sorted := rs.where(run.stuck)
	if len(sorted) == 0 {
		sorted = rs.where(func(r run) bool { return r.redundancy == Forever })
	}
	if len(sorted) == 0 {
		sorted = rs.where(func(r run) bool { return !r.partial })
	}
	slices.SortStableFunc(sorted, compareRuns)
	return sorted[len(sorted)/2]
}

func compareRuns(a, b run) int {
	return cmp.Or(oneIf(a.unrecovered)-oneIf(b.unrecovered), cmp.Compare(a.outage, b.outage), cmp.Compare(a.lost, b.lost))
}
