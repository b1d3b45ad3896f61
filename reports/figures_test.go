package reports_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// figures are the failover time and its four phases, in milliseconds.
type figures [5]int64

// figuresIn reads each match of a pattern, in which # stands for a time such as 1.5s.
func figuresIn(view, pattern string) (all []figures) {
	pattern = strings.NewReplacer("#", `([0-9.]+m?s)`, " ", `\s+`).Replace(pattern)
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(view, -1) {
		var found figures
		for i, word := range match[1:] {
			length, _ := time.ParseDuration(word) // a wrong word gives 0, which the caller sees
			found[i] = length.Milliseconds()
		}
		all = append(all, found)
	}
	return all
}

func TestEveryViewShowsTheSameFigures(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		scenario, err := scenarios.Parse(builtin.Name, builtin.Text)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := scenario.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		h := sim.New(plan, plan.Seed, sim.Options{Journal: true, Playback: true}).History()
		if h.Failover == nil {
			continue
		}
		var summary, story, page, line bytes.Buffer
		if err := errors.Join(reports.WriteSummary(&summary, h), reports.WriteStory(&story, h), html.WriteRun(&page, h),
			resultjson.Write(&line, h.Result, resultjson.Options{})); err != nil {
			t.Fatal(err)
		}
		var object struct{ Failover map[string]json.RawMessage }
		if err := json.Unmarshal(line.Bytes(), &object); err != nil {
			t.Fatal(err)
		}
		sweep, sample := reports.Sweep{Rows: []*reports.Row{{}}}, explore.SampleOf(sim.New(plan, plan.Seed, sim.Options{}).Finish())
		header, cells := sweep.RunsHeader(), sweep.RunRecord(sweep.Rows[0], &sample)
		var want, csv figures
		for i, m := range record.Measures(record.OfFailover)[:len(want)] {
			want[i], _ = strconv.ParseInt(string(object.Failover[strings.TrimPrefix(m.Key(), "failover_")]), 10, 64)
			csv[i], _ = strconv.ParseInt(cells[slices.Index(header, m.Key())], 10, 64)
		}
		if want[0] == 0 || want[0] != want[1]+want[2]+want[3]+want[4] {
			t.Errorf("%s: the phases do not add up: %v", builtin.Name, want)
		}
		views := map[string][]figures{
			"CSV":  {csv},
			"text": figuresIn(summary.String(), `(?s), # after the .*?detect # \+ agree # \+ elect # \+ promote #`),
			"page": figuresIn(page.String(), `(?s)failovers?(?: time)?</dt><dd>#<.*?detect <b>#<.*?agree <b>#<.*?elect <b>#<.*?promote <b>#<`),
		}
		// The explanation gives no phases of a manual failover, and tells of a few groups only.
		if !h.Failover.Forced && len(h.Groups) == 1 {
			views["explanation"] = figuresIn(story.String(), `took #: # to detect, # to agree, # to elect and # to promote`)
		}
		for name, shown := range views {
			if !slices.Contains(shown, want) {
				t.Errorf("%s: the %s has %v, and the JSON %v", builtin.Name, name, shown, want)
			}
		}
	}
}
