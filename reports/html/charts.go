package html

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// percent is a position in a chart, from its left or its bottom. Charts are laid out by CSS, so
// that their text keeps its size.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

// axis maps values to positions.
type axis struct {
	low, high float64
	endless   bool // it leaves room on its right for what never ended
}

// The places of an endless axis: where its values stop, and the middle of the zone beyond them.
const (
	lastValueAt percent = 78
	endlessAt   percent = 92
)

type tick struct {
	At    percent
	Label string
}

func (a axis) place(value float64) percent {
	if a.endless {
		return lastValueAt * percent((value-a.low)/(a.high-a.low))
	}
	return percent(100 * (value - a.low) / (a.high - a.low))
}

// step is a round distance, and at least least, that cuts the axis into at most four parts.
func (a axis) step(least float64) float64 {
	rough := max((a.high-a.low)/4, least)
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= rough {
			return factor * power
		}
	}
	return 10 * power
}

func (a axis) ticks(least float64, label func(float64) string) []tick {
	var ticks []tick
	step := a.step(least)
	for i := math.Ceil(a.low / step); i*step <= a.high; i++ {
		ticks = append(ticks, tick{a.place(i * step), label(math.Abs(i * step))})
	}
	return ticks
}

type histogram struct {
	Title, Summary string
	Bars           []bar
	Ticks          []tick
	Median         *percent
	Endless        *bar // the runs in which it never came, or never ended
}

type bar struct {
	Left, Width, Height percent
	Values              string
	Runs                int64
}

// histogramsOf charts the main measures, except those that were 0 or never in every run.
func histogramsOf(summary *explore.Summary) []histogram {
	var charts []histogram
	for _, m := range append(record.Measures(record.Charted), record.Rounds) {
		d := &summary.Distributions[m]
		if d.Max > 0 && d.Nevers() < d.Runs && (m != record.Rounds || d.Max > 1) {
			charts = append(charts, histogramOf(m, summary))
		}
	}
	return charts
}

func histogramOf(m record.Measure, summary *explore.Summary) histogram {
	figures, d := summary.Figures(m, 0.5, 0.99, 1), summary.Distributions[m].Ended()
	h := histogram{Title: m.String(), Summary: fmt.Sprintf("p50 %s, p99 %s, max %s", figures[0], figures[1], figures[2])}
	bins, tallest := d.Histogram(60), d.Nevers()
	for _, bin := range bins {
		tallest = max(tallest, bin.Runs)
	}
	height := func(runs int64) percent { return axis{high: float64(tallest)}.place(float64(runs)) }
	if d.Nevers() > 0 {
		const width = 6
		h.Endless, h.Median = &bar{endlessAt - width/2, width, height(d.Nevers()), endlessName(figures[2]), d.Nevers()}, new(endlessAt)
	}
	if len(bins) == 0 {
		return h
	}
	// A bar stands over the whole values that it holds.
	x := axis{float64(bins[0].From) - 0.5, float64(bins[len(bins)-1].To) - 0.5, h.Endless != nil}
	if len(bins) < 8 {
		x.low, x.high = max(x.low-2, -0.5), x.high+2
	}
	h.Ticks = x.ticks(1, func(value float64) string { return roundValue(m, value) })
	if median := d.Quantiles(0.5)[0]; median != explore.Never {
		h.Median = new(x.place(float64(median)))
	}
	for _, bin := range slices.DeleteFunc(bins, func(bin explore.Bin) bool { return bin.Runs == 0 }) {
		values := m.Text(bin.From)
		if bin.To-1 > bin.From {
			values += " to " + m.Text(bin.To-1)
		}
		left := x.place(float64(bin.From) - 0.5)
		h.Bars = append(h.Bars, bar{left, x.place(float64(bin.To)-0.5) - left, height(bin.Runs), values, bin.Runs})
	}
	return h
}

func endlessName(worst explore.Figure) string {
	if worst.Open {
		return "not over"
	}
	return "never"
}

// rangeBar shows one variant's p50, p99 and max of a measure, on a scale that all variants share.
type rangeBar struct {
	P50, P99, Max reach
	Applies       bool // a measure of writes does not, without clients
}

// reach is a figure and the length of its bar. An endless bar is longer than any other.
type reach struct {
	explore.Figure
	Length  percent
	Endless bool
}

// compare picks the measures that some run had, and gives each variant's bars for them.
func compare(variants []Variant) (measures []record.Measure, bars [][]rangeBar) {
	bars = make([][]rangeBar, len(variants))
	for _, m := range record.Measures(record.Charted) {
		reaches, x := make([][]reach, len(variants)), axis{}
		for i, variant := range variants {
			for _, figure := range variant.Summary.Figures(m, 0.5, 0.99, 1) {
				r := reach{Figure: figure, Length: 100, Endless: figure.Open || figure.Value == explore.Never}
				if x.endless = x.endless || r.Endless; figure.Value != explore.Never {
					x.high = max(x.high, float64(figure.Value))
				}
				reaches[i] = append(reaches[i], r)
			}
		}
		if x.high == 0 {
			continue
		}
		measures = append(measures, m)
		for i, three := range reaches {
			for j, r := range three {
				if !r.Endless {
					three[j].Length = x.place(float64(r.Value))
				}
			}
			bars[i] = append(bars[i], rangeBar{three[0], three[1], three[2], slices.Contains(variants[i].Summary.Measures(), m)})
		}
	}
	return measures, bars
}
