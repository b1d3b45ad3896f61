package html_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sweptRow is a row of a sweep's JSON, with the runs behind it.
type sweptRow struct {
	Vary     []resultjson.Setting
	Measures map[string]sweptMeasure
	Shares   map[string]struct{ Rate float64 }
	runs     []explore.Sample
}

type sweptMeasure struct {
	P50, P90, P99, Max *float64
	Never, Open        int
	AtLeast            []string `json:"at_least"`
}

// at gives a percentile as it is to be drawn and worded. One with no end is infinite.
func (r sweptRow) at(m record.Measure, key string) (value float64, words string) {
	all := r.Measures[m.Key()]
	figure := map[string]*float64{"p50": all.P50, "p90": all.P90, "p99": all.P99, "max": all.Max}[key]
	if figure == nil {
		return math.Inf(1), "never"
	} else if slices.Contains(all.AtLeast, key) {
		return math.Inf(1), m.Text(int64(*figure)) + "+"
	}
	return *figure, m.Text(int64(*figure))
}

func (r sweptRow) words(m record.Measure, keys ...string) (all []string) {
	for _, key := range keys {
		_, words := r.at(m, key)
		all = append(all, words)
	}
	return all
}

// sweepDownAfter gives the page and the JSON of one sweep.
func sweepDownAfter(t *testing.T, name string, seeds explore.Seeds, values ...string) (page []byte, rows []sweptRow) {
	const path = "sentinel.down-after-milliseconds"
	report, sweep := reports.Sweep{Seeds: seeds}, explore.Sweep{Seeds: seeds}
	var variants []html.Variant
	for _, value := range values {
		scenario, err := scenarios.Load(name)
		check(t, err)
		check(t, scenario.Set(path, value))
		scenario.Expect = scenarios.Expect{}
		plan, err := scenario.Resolve()
		check(t, err)
		row := &reports.Row{Vary: []resultjson.Setting{{Path: path, Value: value}}, Command: "sentsim run " + name + " --set " + path + "=" + value}
		report.Rows, sweep.Plans = append(report.Rows, row), append(sweep.Plans, plan)
		variants = append(variants, html.Variant{Vary: row.Vary, Label: row.Label(), Plan: plan, Summary: &row.Summary, Replay: row.Replay})
	}
	runs := make([][]explore.Sample, len(values))
	check(t, sweep.Each(t.Context(), 1, func(plan int, result *record.Result) error {
		sample := explore.SampleOf(result)
		report.Rows[plan].Summary.Add(&sample)
		runs[plan] = append(runs[plan], sample)
		return nil
	}))
	var written, data bytes.Buffer
	check(t, html.WriteSweep(&written, seeds, variants))
	check(t, report.WriteJSON(&data))
	var object struct{ Rows []sweptRow }
	check(t, json.Unmarshal(data.Bytes(), &object))
	for i := range object.Rows {
		object.Rows[i].runs = runs[i]
	}
	return written.Bytes(), object.Rows
}

// reading is a value read off an axis.
type reading struct{ Value, Pixel float64 }

func (r reading) is(value float64) bool { return math.Abs(r.Value-value) <= 2*r.Pixel }

type drawnPoint struct {
	X, Y            reading
	NotOver, Filled bool
	Label           string // empty if something covers it
}

type drawnHistogram struct {
	Measure, Caption string
	Median           reading
	MedianInZone     bool
	Height           float64
	Bars             []struct {
		From, To, Height float64
		InZone           bool
	}
}

type drawnRange struct {
	Measure, Words string
	Bars           [3]struct {
		Length  float64
		Striped bool
	}
}

// chartReader holds what testdata/read_charts.js saw to the JSON.
type chartReader struct {
	Scatters [][]drawnPoint
	Variants []struct {
		Ranges     []drawnRange
		Histograms []drawnHistogram
		Table      map[string][]string
	}
	rows   []sweptRow
	faults []string
}

func faultsInCharts(t *testing.T, p html.Tab, rows []sweptRow) string {
	script, err := os.ReadFile("testdata/read_charts.js")
	check(t, err)
	c := html.Evaluate[chartReader](p, string(script))
	if c.rows = rows; len(c.Scatters) != 2 || len(c.Variants) != len(rows) {
		t.Fatalf("%d scatters and %d variants", len(c.Scatters), len(c.Variants))
	}
	c.scatter(c.Scatters[0], func(r sweptRow) float64 { return *r.Measures["lost_writes"].Max })
	c.scatter(c.Scatters[1], func(r sweptRow) float64 { return 100 * r.Shares["needless_failover"].Rate })
	c.ranges()
	for i, variant := range c.Variants {
		c.want(len(variant.Histograms) > 0 && len(variant.Ranges) > 1 && len(variant.Table) > 5, "variant %d lacks charts", i+1)
		for _, drawn := range variant.Histograms {
			c.histogram(drawn, rows[i])
		}
		for name, cells := range variant.Table {
			c.want(slices.Equal(cells, rows[i].words(measureNamed(name), "p50", "p90", "p99", "max")), "table of variant %d: %s is %v", i+1, name, cells)
		}
	}
	return strings.Join(c.faults, "\n")
}

func measureNamed(name string) record.Measure {
	return record.Measure(slices.IndexFunc(record.Measures(0), func(m record.Measure) bool { return m.String() == name }))
}

func (c *chartReader) want(holds bool, format string, args ...any) {
	if !holds {
		c.faults = append(c.faults, fmt.Sprintf(format, args...))
	}
}

func (c *chartReader) scatter(points []drawnPoint, up func(sweptRow) float64) {
	c.want(len(points) == len(c.rows), "scatter: %d points", len(points))
	for i, p := range points {
		x, _ := c.rows[i].at(record.Outage, "p99")
		y, endless := up(c.rows[i]), math.IsInf(x, 1)
		beaten := slices.ContainsFunc(c.rows, func(other sweptRow) bool {
			otherX, _ := other.at(record.Outage, "p99")
			return otherX <= x && up(other) <= y && otherX+up(other) < x+y
		})
		c.want(p.NotOver == endless && (endless || p.X.is(x)) && p.Y.is(y) && p.Filled == (!beaten && !endless) && p.Label == c.rows[i].Vary[0].Value,
			"scatter: variant %d is at %v, %v (beaten: %v), but drawn as %+v", i+1, x, y, beaten, p)
	}
}

// ranges wants the bars of a column in proportion, and those with no end striped and longest.
func (c *chartReader) ranges() {
	keys := []string{"p50", "p99", "max"}
	for column, first := range c.Variants[0].Ranges {
		m, highest, longest := measureNamed(first.Measure), 1.0, 0.0
		each := func(do func(value, length float64, striped bool)) {
			for i, row := range c.rows {
				for j, bar := range c.Variants[i].Ranges[column].Bars {
					value, _ := row.at(m, keys[j])
					do(value, bar.Length, bar.Striped)
				}
			}
		}
		each(func(value, length float64, _ bool) {
			if value >= highest && !math.IsInf(value, 1) {
				highest, longest = value, length
			}
		})
		each(func(value, length float64, striped bool) {
			if math.IsInf(value, 1) {
				c.want(striped && length > longest+0.1, "range of %s: a bar with no end is %.2f long", m, length)
			} else {
				c.want(!striped && math.Abs(length-longest*value/highest) < 0.01 && (value == 0 || longest > 0), "range of %s: %v is %.2f long", m, value, length)
			}
		})
		for i, row := range c.rows {
			words := c.Variants[i].Ranges[column].Words
			c.want(words == strings.Join(row.words(m, keys...), " · "), "range of %s: it says %s", m, words)
		}
	}
}

// histogram counts the runs under each bar, and wants every run under one.
func (c *chartReader) histogram(h drawnHistogram, row sweptRow) {
	m := measureNamed(h.Measure)
	words := row.words(m, "p50", "p99", "max")
	c.want(h.Caption == fmt.Sprintf("p50 %s, p99 %s, max %s", words[0], words[1], words[2]), "histogram of %s: it says %s", m, h.Caption)
	median, _ := row.at(m, "p50")
	c.want(h.MedianInZone == math.IsInf(median, 1) && (h.MedianInZone || h.Median.is(median)), "histogram of %s: p50 is drawn at %v", m, h.Median)
	// A bar's edges are known to a fraction of a pixel, so a run at an edge may be on either side.
	between := func(from, to float64) (runs float64) {
		for _, run := range row.runs {
			if value := float64(run.Values[m]); !run.Open[m] && value >= from && value <= to {
				runs++
			}
		}
		return runs
	}
	var heights float64
	for _, bar := range h.Bars {
		heights += bar.Height
	}
	all, blur := row.Measures[m.Key()], h.Median.Pixel/4
	endless := float64(all.Never + all.Open)
	for _, bar := range h.Bars {
		least, most := between(bar.From+blur, bar.To-blur), between(bar.From-blur, bar.To+blur)
		if bar.InZone {
			least, most = endless, endless
		}
		runs := math.Round(float64(len(row.runs)) * bar.Height / heights)
		c.want(runs >= max(least, 1) && runs <= most, "histogram of %s: %+v stands for %v runs, of %v to %v", m, bar, runs, least, most)
	}
}

func TestChartsShowWhatTheJSONSays(t *testing.T) {
	t.Run("near values, and outages that do not end", func(t *testing.T) {
		page, rows := sweepDownAfter(t, "power-off", explore.FirstSeeds(12), "1000", "2000", "3000", "5000", "10000", "22500", "30000", "60000")
		if some, all := rows[5].Measures["write_outage_ms"].Open, rows[7].Measures["write_outage_ms"].Open; some == 0 || some == 12 || all != 12 {
			t.Fatalf("%d and %d outages did not end", some, all)
		}
		p := html.Open(t, page)
		p.OnEveryMedium(func(medium string) {
			if faults := faultsInCharts(t, p, rows); faults != "" {
				t.Errorf("%s:\n%s", medium, faults)
			}
		})
		if checks := p.Texts("#variants .checks"); checks[0] != "nothing expected" || checks[7] != "nothing expected no recovery in 12 runs" {
			t.Errorf("the checks say %q", checks)
		}
	})
	t.Run("a loss in one run of many", func(t *testing.T) {
		page, rows := sweepDownAfter(t, "vote-split", explore.Seeds{First: 30, Last: 59}, "1000", "3000")
		if lost := rows[0].Measures["lost_writes"]; *lost.P90 > 0 || *lost.Max == 0 {
			t.Fatalf("it loses %v at p90 and %v at most", *lost.P90, *lost.Max)
		}
		if faults := faultsInCharts(t, html.Open(t, page), rows); faults != "" {
			t.Error(faults)
		}
	})
}

func TestAFaultPlantedInAChartIsSeen(t *testing.T) {
	html.Slow(t)
	page, rows := sweepDownAfter(t, "power-off", explore.FirstSeeds(4), "2000", "3000", "60000")
	p := html.Open(t, page)
	for _, planted := range []struct{ chart, selector, style string }{
		{"scatter", ".dot", "margin-left: 5px"},
		{"scatter", `.dot[href="#variant-3"]`, "left: 70%"},
		{"scatter", `.dot[href="#variant-2"]`, "background: var(--blue)"},
		{"range", ".range .endless", "width: 0"},
		{"range", ".range .p99", "width: 5%"},
		{"histogram", ".bar", "margin-left: 12px"},
		{"histogram", ".bar i", "height: 10%"},
	} {
		element := fmt.Sprintf("document.querySelector(%q)", planted.selector)
		before := html.Evaluate[string](p, element+".style.cssText")
		html.Evaluate[string](p, fmt.Sprintf("%s.style.cssText += %q", element, planted.style))
		if faults := faultsInCharts(t, p, rows); !strings.HasPrefix(faults, planted.chart) {
			t.Errorf("%v gives %q", planted, faults)
		}
		html.Evaluate[string](p, fmt.Sprintf("%s.style.cssText = %q", element, before))
	}
}
