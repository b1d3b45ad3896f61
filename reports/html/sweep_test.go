package html

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// variantsOf sweeps plans, in the order of their labels.
func variantsOf(seeds uint64, plans map[string]*scenarios.Plan) []Variant {
	var variants []Variant
	for _, label := range slices.Sorted(maps.Keys(plans)) {
		sweep := explore.Sweep{Plans: []*scenarios.Plan{plans[label]}, Seeds: explore.FirstSeeds(seeds)}
		summaries := must(sweep.Summarize(context.Background(), 1))
		variants = append(variants, Variant{[]resultjson.Setting{{Path: "style", Value: label}}, label, plans[label], &summaries[0], func(seed uint64) string {
			return fmt.Sprintf("replay %s --seed %d", label, seed)
		}})
	}
	return variants
}

func sweepOf(seeds uint64, plans map[string]*scenarios.Plan) []byte {
	var page bytes.Buffer
	must(0, WriteSweep(&page, explore.FirstSeeds(seeds), variantsOf(seeds, plans)))
	return page.Bytes()
}

func TestSweepShowsDistributionsAndWorstSeeds(t *testing.T) {
	plans := map[string]*scenarios.Plan{"": planOf("split-brain")}
	lost := variantsOf(20, plans)[0].Summary.Distributions[record.LostWrites]
	p := openTab(t, sweepOf(20, plans))
	p.sees(".histogram h3", "failover time", "write outage", "lost writes")
	p.sees(".measures tr", fmt.Sprintf("%d replay --seed %d", lost.Max, lost.WorstSeed))
	charted := evaluate[int](p, `[...document.querySelectorAll(".histogram:first-child .bar")].reduce((sum, bar) => sum + parseInt(bar.title.split(": ")[1]), 0)`)
	if charted != 20 || p.count(".scatter") > 0 {
		t.Errorf("the first histogram holds %d runs of 20, beside %d trade-offs", charted, p.count(".scatter"))
	}
}

func TestVariantsShowTheTradeOff(t *testing.T) {
	plans := map[string]*scenarios.Plan{
		"hasty":   planOf("slow-master", "sentinel.down-after-milliseconds=1000"),
		"patient": planOf("slow-master", "sentinel.down-after-milliseconds=30000"),
	}
	needless := tradeOffs(variantsOf(10, plans))[1].Points
	if hasty, patient := needless[0], needless[1]; hasty.Y < 80 || patient.Y > 20 {
		t.Errorf("needless failovers are drawn at %v and %v", hasty.Y, patient.Y)
	}
	p := openTab(t, sweepOf(10, plans))
	p.sees(".scatter h2", "Outage against lost writes", "Outage against needless failovers")
	p.sees("#variants", "hasty", "patient", "never")
	p.click(`.scatter [href="#variant-2"]`)
	evaluate[float64](p, `await new Promise(requestAnimationFrame)`)
	p.sees("#variant-2 .command", "replay patient --seed")
}

func TestOnlyUnbeatenVariantsAreFilled(t *testing.T) {
	variants := make([]Variant, 3)
	for i, values := range [][2]int64{{1000, 90}, {9000, 10}, {9000, 90}} {
		var sample explore.Sample
		sample.Values[record.Outage], sample.Values[record.LostWrites] = values[0], values[1]
		variants[i].Summary = &explore.Summary{}
		variants[i].Summary.Add(&sample)
	}
	var filled []bool
	for _, p := range scatterOf("", variants, costOf(record.Outage), costOf(record.LostWrites)).Points {
		filled = append(filled, p.Unbeaten)
	}
	if !slices.Equal(filled, []bool{true, true, false}) {
		t.Errorf("filled: %v", filled)
	}
}

func TestAVariantWithoutClientsHasNoOutageToCompare(t *testing.T) {
	page := string(sweepOf(2, map[string]*scenarios.Plan{"none": planOf("crash", "expect=null", "cluster.clients=0"), "one": planOf("crash")}))
	if strings.Contains(page, "Outage against") || strings.Count(page, `data-label="write outage">no clients<`) != 1 {
		t.Error("its outage is charted as 0")
	}
}

func TestAVariantNamesTheCheckThatItFailed(t *testing.T) {
	scenario := must(scenarios.Parse("", []byte("duration: 1s\nexpect: {failovers: 1}")))
	plan := must(scenario.Resolve())
	if page := sweepOf(2, map[string]*scenarios.Plan{"a": plan, "b": plan}); !bytes.Contains(page, []byte("failovers check failed in 2 runs")) {
		t.Error("no badge names it")
	}
}
