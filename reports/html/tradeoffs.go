package html

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// scatter sets one cost of each variant against its outage.
type scatter struct {
	Title, X, Y    string
	Key            string // what the points' labels are
	XTicks, YTicks []tick
	Endless        bool // some point is in the zone of outages that did not end
	Points         []point
}

// spot is a place in a plot.
type spot struct{ X, Y percent }

type point struct {
	spot
	Label    string
	LabelAt  *spot // nil if there is no room for it
	Tip      string
	Variant  int
	Unbeaten bool // its outage ended, and no other variant is better in one way and as good in the other
}

// cost is what a variant comes to on one axis of a scatter. It is infinite if that did not end.
type cost struct {
	name  string
	least float64 // the finest step of its axis
	of    func(*explore.Summary) (value float64, words string)
	label func(float64) string
}

// costOf is the figure of a measure that the text's table has too: p99 of a time, and max of a count.
func costOf(m record.Measure) cost {
	name, share := "max", 1.0
	if m.IsTime() {
		name, share = "p99", 0.99
	}
	return cost{
		name: m.String() + ", " + name, least: 1,
		of: func(s *explore.Summary) (float64, string) {
			figure := s.Figures(m, share)[0]
			if figure.Open {
				return math.Inf(1), figure.String()
			}
			return float64(figure.Value), figure.String()
		},
		label: func(value float64) string { return roundValue(m, value) },
	}
}

func tradeOffs(variants []Variant) []scatter {
	needless := cost{
		name: "runs with a needless failover", least: 0.1,
		of: func(s *explore.Summary) (float64, string) {
			rate := s.Shares[explore.NeedlessFailover].Rate()
			return 100 * rate, text.Percent(rate)
		},
		label: func(value float64) string { return fmt.Sprintf("%.3g%%", value) },
	}
	// A variant without clients has no outage and no loss, and would beat all others.
	if slices.ContainsFunc(variants, func(v Variant) bool { return !v.Summary.Clients }) {
		return []scatter{scatterOf("Time without a master against needless failovers", variants, costOf(record.NoMasterTime), needless)}
	}
	return []scatter{
		scatterOf("Outage against lost writes", variants, costOf(record.Outage), costOf(record.LostWrites)),
		scatterOf("Outage against needless failovers", variants, costOf(record.Outage), needless),
	}
}

func scatterOf(title string, variants []Variant, across, up cost) scatter {
	s := scatter{Title: title, X: across.name, Y: up.name}
	var labels []string
	s.Key, labels = labelsOf(variants)
	xs, ys, right := make([]float64, len(variants)), make([]float64, len(variants)), 0.0
	for i, variant := range variants {
		var xWords, yWords string
		xs[i], xWords = across.of(variant.Summary)
		ys[i], yWords = up.of(variant.Summary)
		s.Points = append(s.Points, point{Label: labels[i], Variant: i + 1, Tip: fmt.Sprintf("%d. %s: %s, %s", i+1, variant.Label, xWords, yWords)})
		if math.IsInf(xs[i], 1) {
			s.Endless = true
		} else {
			right = max(right, xs[i], across.least)
		}
	}
	top := max(slices.Max(ys), 1)
	x, y := axis{0, right * 1.1, s.Endless}, axis{low: -top / 12, high: top * 1.15} // a point at 0 stays clear of the labels below
	if s.YTicks = y.ticks(up.least, up.label); right > 0 {
		s.XTicks = x.ticks(across.least, across.label)
	}
	for i := range s.Points {
		p := &s.Points[i]
		if p.spot = (spot{endlessAt, y.place(ys[i])}); !math.IsInf(xs[i], 1) {
			p.X, p.Unbeaten = x.place(xs[i]), true
		}
		for j := range variants {
			if xs[j] <= xs[i] && ys[j] <= ys[i] && (xs[j] < xs[i] || ys[j] < ys[i]) {
				p.Unbeaten = false
			}
		}
	}
	placeLabels(s.Points)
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

// box is the room that a label or a dot takes. Its size is that in the plot of a phone: a wider plot only has more room.
type box struct {
	spot
	width, height percent
}

const (
	letterWidth, labelPadding, labelHeight percent = 2.5, 2, 6.5
	dotSize                                percent = 4
)

func (b box) meets(other box) bool {
	return math.Abs(float64(b.X-other.X)) < float64(b.width+other.width)/2 && math.Abs(float64(b.Y-other.Y)) < float64(b.height+other.height)/2
}

// placeLabels puts each label near its dot, where it covers no other label and no dot. A dot never moves.
// Of many points, only the unbeaten are labelled.
func placeLabels(points []point) {
	var taken, lines []box
	for _, p := range points {
		taken = append(taken, box{p.spot, dotSize, dotSize})
	}
	taken = slices.Compact(taken)
	for i, p := range points {
		labelled := len(lines) / lineParts
		if len(points) > mostCharted && (!p.Unbeaten || labelled == mostCharted) {
			continue
		}
		label := box{width: labelPadding + letterWidth*percent(utf8.RuneCountInString(p.Label)), height: labelHeight}
		best, least := label, math.Inf(1)
		for right := percent(-100); right <= 100; right += 2 {
			for row := percent(-12); row <= 12; row++ {
				up := row * (labelHeight + 0.01)
				label.spot = spot{p.X + right, p.Y + up}
				awkward := math.Hypot(2*float64(right), float64(up-1))
				if row == 0 || awkward >= least || !label.inPlot() || slices.ContainsFunc(taken, label.meets) {
					continue
				}
				if slices.ContainsFunc(lines, label.meets) || crosses(lineBetween(p.spot, label.spot), taken[len(taken)-labelled:]) {
					awkward += 40
				}
				if awkward < least {
					best, least = label, awkward
				}
			}
		}
		if !math.IsInf(least, 1) {
			points[i].LabelAt, taken, lines = &best.spot, append(taken, best), append(lines, lineBetween(p.spot, best.spot)...)
		}
	}
}

func (b box) inPlot() bool {
	return b.X-b.width/2 >= 0 && b.X+b.width/2 <= 102 && b.Y-b.height/2 >= 0 && b.Y+b.height/2 <= 102
}

const lineParts = 16

// lineBetween gives places along the line from a dot to its label.
func lineBetween(from, to spot) []box {
	line := make([]box, lineParts)
	for i := range line {
		part := percent(i) / lineParts
		line[i].spot = spot{from.X + part*(to.X-from.X), from.Y + part*(to.Y-from.Y)}
	}
	return line
}

func crosses(line, labels []box) bool {
	return slices.ContainsFunc(line, func(b box) bool { return slices.ContainsFunc(labels, b.meets) })
}
