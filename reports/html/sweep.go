package html

import (
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// Variant is one scenario of a sweep: the only one, or one combination of the values of --vary.
type Variant struct {
	Vary    []resultjson.Setting // what sets it apart, with no password
	Label   string               // the same in one line
	Plan    *scenarios.Plan
	Summary *explore.Summary
	Replay  func(seed uint64) string // the command that runs a seed of it again
}

// mostCharted is the most variants that get histograms. Beyond it the tables have to do.
const mostCharted = 24

var sweepTemplate = template.Must(template.New("sweep").Funcs(template.FuncMap{
	"count": text.Number[int64], "percent": text.Percent, "openNote": func() string { return explore.OpenNote },
	"runs":        func(runs int64) string { return text.Count(runs, "run") },
	"percentiles": func() []string { return []string{"p50", "p90", "p99", "max"} },
}).Parse(join(templates, "sweep/page.html")))

type sweepPage struct {
	Variants  []variantView
	Charted   bool
	Compared  []record.Measure
	Ranges    [][]rangeBar // by variant, then as Compared
	TradeOffs []scatter
	Scenario  string
}

type variantView struct {
	Number int
	Variant
	Measures   []measureRow
	Open       bool // a figure of Measures is open
	Shares     []shareRow
	Histograms []histogram
	Harms      []explore.NamedShare // what a verdict of the checks must not hide
}

type measureRow struct {
	Name    string
	Phase   bool
	Figures []explore.Figure // p50, p90, p99 and max
	Replay  string           // empty if every run gave the same
}

type shareRow struct {
	Name string
	explore.Share
	Low, High float64
	Bad       bool
	Replay    string
}

// WriteSweep writes the page of a sweep. There must be a variant, and each must have had a run.
func WriteSweep(w io.Writer, seeds explore.Seeds, variants []Variant) error {
	scenario := variants[0].Plan.Scenario
	data := sweepPage{Scenario: string(scenario.Marshal(nil)), Charted: len(variants) <= mostCharted}
	var runs int64
	for i, variant := range variants {
		runs += variant.Summary.Runs
		view := variantView{Number: i + 1, Variant: variant, Measures: measureRows(variant), Shares: shareRows(variant)}
		view.Open = slices.ContainsFunc(view.Measures, func(row measureRow) bool { return row.Figures[len(row.Figures)-1].Open })
		for _, trait := range []explore.Trait{explore.NeverRecovered, explore.LostAWrite} {
			if share := variant.Summary.Shares[trait]; share.Count > 0 {
				view.Harms = append(view.Harms, explore.NamedShare{Name: trait.String(), Share: share})
			}
		}
		if data.Charted {
			view.Histograms = histogramsOf(variant.Summary)
		}
		data.Variants = append(data.Variants, view)
	}
	facts := []string{"seeds " + seeds.String(), text.Count(runs, "run")}
	if uint64(runs) < seeds.Count()*uint64(len(variants)) {
		facts = append(facts, "stopped early")
	}
	if len(variants) > 1 {
		facts = append(facts, text.Count(len(variants), "variant"))
		data.Compared, data.Ranges = compare(variants)
		data.TradeOffs = tradeOffs(variants)
	}
	return Page{
		Kind: "sweep", Title: scenario.Name, Description: scenario.Description, Facts: facts,
		Style: template.CSS(asset("sweep/page.css")), Script: template.JS(asset("sweep/page.js")),
	}.Write(w, sweepTemplate, data)
}

func measureRows(variant Variant) []measureRow {
	var rows []measureRow
	for _, m := range variant.Summary.Shown() {
		d := &variant.Summary.Distributions[m]
		figures := variant.Summary.Figures(m, 0, 0.5, 0.9, 0.99, 1)
		row := measureRow{Name: m.String(), Phase: m.IsPhase(), Figures: figures[1:]}
		if figures[0].Value != d.Max || d.Max > 0 && !row.Phase {
			row.Replay = variant.Replay(d.WorstSeed)
		}
		rows = append(rows, row)
	}
	return rows
}

func shareRows(variant Variant) []shareRow {
	var rows []shareRow
	add := func(name string, share explore.Share, bad bool) {
		if share.Count > 0 {
			low, high := share.Interval()
			rows = append(rows, shareRow{name, share, low, high, bad, variant.Replay(share.FirstSeed)})
		}
	}
	for i, share := range variant.Summary.Shares {
		if trait := explore.Trait(i); trait != explore.FailedExpectation && trait != explore.BrokeInvariant {
			add(trait.String(), share, false)
		}
	}
	for _, step := range variant.Summary.Skipped() {
		add(step.Name, step.Share, false)
	}
	for _, check := range variant.Summary.Failed() {
		add("a failed check: "+check.Name, check.Share, true)
	}
	return rows
}

// roundValue prints a value on an axis.
func roundValue(m record.Measure, value float64) string {
	if m.IsTime() {
		return fmt.Sprintf("%.6gs", value/1000)
	}
	return fmt.Sprintf("%.9g", value)
}
