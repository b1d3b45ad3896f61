package outlook

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

const mostBars = 10

// Chart is a histogram of one measure, whose bars are made of the futures themselves.
type Chart struct {
	Key    string `json:"key"`
	Name   string `json:"name"`
	Varies bool   `json:"varies"`
	Bars   []bar  `json:"bars"`
}

type bar struct {
	Label string `json:"label"`
	Dots  []dot  `json:"dots"` // the least value first
}

type dot struct {
	Future uint64 `json:"future"` // 0 for the run itself
	Value  string `json:"value"`
	Bad    bool   `json:"bad"`
	figure explore.Figure
}

// Charts gives one for each measure that is worth a chart.
func Charts(o *explore.Outlook) (charts []Chart) {
	for _, m := range o.Summary.Shown() {
		if m.Is(record.Charted) || m == record.Rounds {
			charts = append(charts, chartOf(o, m))
		}
	}
	return charts
}

func chartOf(o *explore.Outlook, m record.Measure) Chart {
	var dots, open, never []dot
	var ended explore.Distribution
	add := func(number uint64, sample *explore.Sample, bad bool) {
		figure := explore.Figure{Measure: m, Value: sample.Values[m], Open: sample.Open[m]}
		switch d := (dot{number, figure.String(), bad, figure}); {
		case figure.Value == explore.Never:
			never = append(never, d)
		case figure.Open:
			open = append(open, d)
		default:
			dots = append(dots, d)
			ended.Add(number, figure.Value)
		}
	}
	add(0, &o.Sample, o.Happened)
	for i := range o.Futures {
		add(o.Futures[i].Seed, &o.Futures[i].Sample, o.Futures[i].Bad)
	}
	slices.SortStableFunc(dots, func(a, b dot) int { return cmp.Compare(a.figure.Value, b.figure.Value) })
	chart := Chart{Key: m.Key(), Name: m.String()}
	for _, bin := range ended.Bars(mostBars) {
		chart.Bars, dots = append(chart.Bars, bar{binLabel(m, bin), dots[:bin.Runs]}), dots[bin.Runs:]
	}
	for _, last := range []bar{{"until the end", open}, {"never", never}} {
		if last.Dots != nil {
			chart.Bars = append(chart.Bars, last)
		}
	}
	chart.Varies = len(chart.Bars) > 1
	return chart
}

func binLabel(m record.Measure, bin explore.Bin) string {
	show, last := text.Number[int64], bin.To-1
	if m.IsTime() {
		show, last = func(ms int64) string { return text.ShortSeconds(time.Duration(ms) * time.Millisecond) }, bin.To
	}
	if bin.To-bin.From == 1 {
		return show(bin.From)
	}
	return show(bin.From) + " to " + show(last)
}
