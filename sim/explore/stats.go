package explore

import (
	"maps"
	"slices"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
	"gonum.org/v1/gonum/mathext"
)

// Never is the value of a measure whose end a run did not reach. It ranks above all others.
const Never = int64(record.Never)

// Distribution holds how often each value of a measure was seen. Times are in whole milliseconds,
// so its size follows their spread, and not the number of runs. The zero value is empty.
type Distribution struct {
	Runs      int64
	Max       int64
	WorstSeed uint64 // the lowest seed that gave Max
	counts    map[int64]int64
	open      map[int64]int64 // those of counts that came by AddOpen
}

// Add counts one run's value.
func (d *Distribution) Add(seed uint64, value int64) {
	if d.counts == nil {
		d.counts = map[int64]int64{}
	}
	if d.Runs == 0 || value > d.Max || value == d.Max && seed < d.WorstSeed {
		d.Max, d.WorstSeed = value, seed
	}
	d.counts[value]++
	d.Runs++
}

// AddOpen counts the length so far of a time that had not ended when its run did.
func (d *Distribution) AddOpen(seed uint64, value int64) {
	if d.Add(seed, value); d.open == nil {
		d.open = map[int64]int64{}
	}
	d.open[value]++
}

// Ended gives the distribution with Never in place of each value that came by AddOpen.
func (d *Distribution) Ended() *Distribution {
	ended := &Distribution{Runs: d.Runs, Max: d.Max, counts: maps.Clone(d.counts)}
	for value, runs := range d.open {
		ended.Max = Never
		ended.counts[Never] += runs
		if ended.counts[value] -= runs; ended.counts[value] == 0 {
			delete(ended.counts, value)
		}
	}
	return ended
}

// Nevers counts the runs whose value was Never.
func (d *Distribution) Nevers() int64 { return d.counts[Never] }

// Quantiles gives, for each share of 0 to 1, the least value that at least this share of all runs did
// not exceed. Runs with the value Never count, so it may be the answer. There must be a run.
func (d *Distribution) Quantiles(shares ...float64) []int64 {
	values := slices.Sorted(maps.Keys(d.counts))
	upTo, runs := make([]float64, len(values)), int64(0)
	for i, value := range values {
		runs += d.counts[value]
		upTo[i] = float64(runs)
	}
	// This is gonum's stat.Quantile, held to it by a test. That package imports gonum/mat, and a program
	// with templates keeps all of its methods: 0.8 MB in each of the playground's WebAssembly programs.
	found := make([]int64, len(shares))
	for i, share := range shares {
		rank, _ := slices.BinarySearch(upTo, share*float64(runs))
		found[i] = values[rank]
	}
	return found
}

// Bin is a bar of a histogram: the runs with a value from From up to, but not including, To.
type Bin struct {
	From, To int64
	Runs     int64
}

// Histogram sorts the values other than Never into at most so many bins, at least 2, of one round width.
func (d *Distribution) Histogram(most int) []Bin {
	values := slices.Sorted(maps.Keys(d.counts))
	if d.Nevers() > 0 {
		values = values[:len(values)-1]
	}
	if len(values) == 0 {
		return nil
	}
	low, high := values[0], values[len(values)-1]
	width := roundWidth(low, high, int64(max(most, 2)))
	bins := make([]Bin, high/width-low/width+1)
	for i := range bins {
		from := (low/width + int64(i)) * width
		bins[i] = Bin{From: from, To: from + width}
	}
	for _, value := range values {
		bins[value/width-low/width].Runs += d.counts[value]
	}
	return bins
}

// Bars are the finest bins that fit in so many lines, given that a stretch of empty ones takes one line.
func (d *Distribution) Bars(lines int) []Bin {
	for most := lines << 4; ; most /= 2 {
		var bars []Bin
		for _, bin := range d.Histogram(most) {
			if last := len(bars) - 1; bin.Runs == 0 && bars[last].Runs == 0 {
				bars[last].To = bin.To
			} else {
				bars = append(bars, bin)
			}
		}
		if len(bars) <= lines {
			return bars
		}
	}
}

func roundWidth(low, high, bins int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, width := range []int64{scale, 2 * scale, 5 * scale} {
			if high/width-low/width < bins {
				return width
			}
		}
	}
}

// Share is how many runs, out of how many, had some property.
type Share struct {
	Count, Of int64
	FirstSeed uint64 // the lowest seed that had it, if any did
}

// Add counts one run.
func (s *Share) Add(seed uint64, has bool) {
	s.Of++
	if has {
		if s.Count == 0 || seed < s.FirstSeed {
			s.FirstSeed = seed
		}
		s.Count++
	}
}

// Rate is the share as a number from 0 to 1.
func (s Share) Rate() float64 { return float64(s.Count) / float64(max(s.Of, 1)) }

// Interval is the exact (Clopper-Pearson) 95% confidence interval of the rate. Unlike the normal
// approximation, it says something when the count is 0.
func (s Share) Interval() (low, high float64) {
	const tail = 0.025
	with, without := float64(s.Count), float64(s.Of-s.Count)
	low, high = 0, 1
	if with > 0 {
		low = mathext.InvRegIncBeta(with, without+1, tail)
	}
	if without > 0 {
		high = mathext.InvRegIncBeta(with+1, without, 1-tail)
	}
	return low, high
}

// IntervalText is the Interval, as in "0% to 1.8%".
func (s Share) IntervalText() string {
	low, high := s.Interval()
	return text.Percent(low) + " to " + text.Percent(high)
}

// OutOf is the share, as in "3 of 200".
func (s Share) OutOf() string { return text.Number(s.Count) + " of " + text.Number(s.Of) }
