package html

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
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
}

type tick struct {
	At    percent
	Label string
}

func (a axis) place(value float64) percent { return percent(100 * (value - a.low) / (a.high - a.low)) }

// step is a round distance, and at least least, that cuts the axis into at most five parts.
func (a axis) step(least float64) float64 {
	rough := max((a.high-a.low)/5, least)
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
	Title, Summary, Note string
	Bars                 []bar
	Ticks                []tick
	Median               *percent
}

type bar struct {
	Left, Width, Height percent
	Tip                 string
}

// histogramsOf charts the main measures, except those that were 0 in every run.
func histogramsOf(summary *explore.Summary) []histogram {
	var charts []histogram
	for _, m := range append(record.Measures(record.Charted), record.Rounds) {
		d := &summary.Distributions[m]
		if d.Max > 0 && d.Nevers() < d.Runs && (m != record.Rounds || d.Max > 1) {
			charts = append(charts, histogramOf(m, d))
		}
	}
	return charts
}

func histogramOf(m record.Measure, d *explore.Distribution) histogram {
	bins, q := d.Histogram(60), d.Quantiles(0.5, 0.95)
	// A bar stands over the whole values that it holds.
	x := axis{float64(bins[0].From) - 0.5, float64(bins[len(bins)-1].To) - 0.5}
	if len(bins) < 8 {
		x.low, x.high = max(x.low-2, -0.5), x.high+2
	}
	h := histogram{
		Title:   m.String(),
		Summary: fmt.Sprintf("median %s, p95 %s, worst %s", m.Text(q[0]), m.Text(q[1]), m.Text(d.Max)),
		Ticks:   x.ticks(1, func(value float64) string { return roundValue(m, value) }),
	}
	if d.Nevers() > 0 {
		h.Note = fmt.Sprintf("Not drawn: %s without a failover.", text.Count(d.Nevers(), "run"))
	}
	if q[0] != explore.Never {
		h.Median = new(x.place(float64(q[0])))
	}
	tallest := slices.MaxFunc(bins, func(a, b explore.Bin) int { return cmp.Compare(a.Runs, b.Runs) }).Runs
	for _, bin := range bins {
		if bin.Runs == 0 {
			continue
		}
		values := m.Text(bin.From)
		if bin.To-1 > bin.From {
			values += " to " + m.Text(bin.To-1)
		}
		left := x.place(float64(bin.From) - 0.5)
		h.Bars = append(h.Bars, bar{
			Left: left, Width: x.place(float64(bin.To)-0.5) - left, Height: percent(100 * float64(bin.Runs) / float64(tallest)),
			Tip: values + ": " + text.Count(bin.Runs, "run"),
		})
	}
	return h
}

// rangeBar shows one variant's median, p95 and worst of a measure, on a scale that all variants share.
type rangeBar struct {
	Median, P95, Worst       string
	MedianAt, P95At, WorstAt percent
}

// compare picks the measures that some run had, and gives each variant's bars for them.
func compare(variants []Variant) (measures []record.Measure, bars [][]rangeBar) {
	bars = make([][]rangeBar, len(variants))
	for _, m := range record.Measures(record.Charted) {
		quantiles := make([][]int64, len(variants))
		var highest int64
		for i, variant := range variants {
			quantiles[i] = variant.Summary.Distributions[m].Quantiles(0.5, 0.95, 1)
			for _, value := range quantiles[i] {
				if value != explore.Never {
					highest = max(highest, value)
				}
			}
		}
		if highest == 0 {
			continue
		}
		measures = append(measures, m)
		place := func(value int64) percent {
			if value == explore.Never {
				return 0
			}
			return axis{0, float64(highest)}.place(float64(value))
		}
		for i, q := range quantiles {
			bars[i] = append(bars[i], rangeBar{m.Text(q[0]), m.Text(q[1]), m.Text(q[2]), place(q[0]), place(q[1]), place(q[2])})
		}
	}
	return measures, bars
}

// scatter sets one cost of each variant against its outage.
type scatter struct {
	Title, X, Y    string
	Key            string // what the points' labels are
	XTicks, YTicks []tick
	Points         []point
}

type point struct {
	X, Y     percent
	Label    string // of the variants that fall here
	Tip      string
	Variant  int
	Unbeaten bool // no other variant is better in one way and as good in the other
}

// cost is what a variant comes to on one axis of a scatter.
type cost struct {
	name  string
	least float64 // the finest step of its axis
	of    func(*explore.Summary) float64
	label func(float64) string
}

func p95Of(m record.Measure) cost {
	return cost{
		name: m.String() + ", p95", least: 1,
		of:    func(s *explore.Summary) float64 { return float64(s.Distributions[m].Quantiles(0.95)[0]) },
		label: func(value float64) string { return roundValue(m, value) },
	}
}

func tradeOffs(variants []Variant) []scatter {
	needless := cost{
		name: "runs with a needless failover", least: 0.1,
		of:    func(s *explore.Summary) float64 { return 100 * s.Shares[explore.NeedlessFailover].Rate() },
		label: func(value float64) string { return fmt.Sprintf("%.3g%%", value) },
	}
	if !slices.ContainsFunc(variants, func(v Variant) bool { return v.Summary.Clients }) {
		return []scatter{scatterOf("Time without a master against needless failovers", variants, p95Of(record.NoMasterTime), needless)}
	}
	return []scatter{
		scatterOf("Outage against lost writes", variants, p95Of(record.Outage), p95Of(record.LostWrites)),
		scatterOf("Outage against needless failovers", variants, p95Of(record.Outage), needless),
	}
}

func scatterOf(title string, variants []Variant, across, up cost) scatter {
	xs, ys := make([]float64, len(variants)), make([]float64, len(variants))
	for i, variant := range variants {
		xs[i], ys[i] = across.of(variant.Summary), up.of(variant.Summary)
	}
	right, top := max(slices.Max(xs), across.least), max(slices.Max(ys), 1)
	x, y := axis{0, right * 1.1}, axis{-top / 12, top * 1.1} // a point at 0 stays clear of the labels below
	s := scatter{Title: title, X: across.name, Y: up.name, XTicks: x.ticks(across.least, across.label), YTicks: y.ticks(up.least, up.label)}
	var labels []string
	s.Key, labels = labelsOf(variants)
	for i, variant := range variants {
		p := point{
			X: x.place(xs[i]), Y: y.place(ys[i]), Label: labels[i], Variant: i + 1, Unbeaten: true,
			Tip: fmt.Sprintf("%d. %s: %s, %s", i+1, variant.Label, across.label(xs[i]), up.label(ys[i])),
		}
		for j := range variants {
			if xs[j] <= xs[i] && ys[j] <= ys[i] && (xs[j] < xs[i] || ys[j] < ys[i]) {
				p.Unbeaten = false
			}
		}
		s.add(p)
	}
	return s
}

// labelsOf names the variants by their values if one setting has a short value in each, or else by number.
func labelsOf(variants []Variant) (key string, labels []string) {
	byValue := !slices.ContainsFunc(variants, func(v Variant) bool { return len(v.Vary) != 1 || len(v.Vary[0].Value) > 9 })
	for i, variant := range variants {
		if byValue {
			key, labels = "points: "+variant.Vary[0].Path, append(labels, variant.Vary[0].Value)
		} else {
			key, labels = "points: variants, as numbered below", append(labels, strconv.Itoa(i+1))
		}
	}
	return key, labels
}

// add joins a point to one that it would cover.
func (s *scatter) add(p point) {
	i := slices.IndexFunc(s.Points, func(other point) bool {
		return math.Abs(float64(other.X-p.X)) < 2.5+0.7*float64(len(p.Label)+len(other.Label)) && math.Abs(float64(other.Y-p.Y)) < 8
	})
	if i < 0 {
		s.Points = append(s.Points, p)
		return
	}
	joined := &s.Points[i]
	joined.Tip += "\n" + p.Tip
	joined.Unbeaten = joined.Unbeaten || p.Unbeaten
	if strings.Count(joined.Label, ",") < 2 {
		joined.Label += ", " + p.Label
	} else if !strings.HasSuffix(joined.Label, "…") {
		joined.Label += "…"
	}
}
