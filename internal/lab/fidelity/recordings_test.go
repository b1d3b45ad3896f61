package fidelity

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
)

const (
	recordings = "../../../testdata/recordings"
	page       = "../../../docs/fidelity.md"
)

// bound is how large a known gap may be: the shift that makes it agree or, where it is one of how
// often something happens, the distance.
type bound struct{ shift, distance float64 }

// knownGaps are the measures in which the model is known to differ from a recording. The page says why.
var knownGaps = map[string]map[string]bound{
	"far-passwords-failover":        {"c1 outage": {shift: 300}},
	"paused-master-queued-demotion": {"count of +convert-to-slave": {shift: 35}},
	"slow-look-ups":                 {"first +sdown": {shift: 2500}, "count of +tilt": {shift: 1}, "+sdown to +odown": {distance: 0.5}},
	"libraries-far":                 {"lettuce-master-replica outage": {shift: 200}, "node-redis outage": {shift: 250}},
	// The JVMs' own CPU time.
	"libraries-crash":   {"lettuce outage": {shift: 250}},
	"libraries-freeze":  {"jedis writes acked": {shift: 12}, "redisson writes acked": {shift: 12}},
	"libraries-options": {"lettuce outage": {shift: 250}, "redisson outage": {shift: 500}},
	"libraries-planned-failover": {
		"jedis outage": {shift: 250}, "lettuce outage": {shift: 250}, "redisson outage": {shift: 250},
		"lettuce writes acked": {shift: 12}, "redisson writes acked": {shift: 12},
	},
}

type compared struct {
	name, server string
	*Comparison
}

// TestRecordings holds the simulator to every recording, and keeps the page's table true.
// UPDATE=1 rewrites the table.
func TestRecordings(t *testing.T) {
	files, _ := filepath.Glob(recordings + "/*/runs*.jsonl.gz")
	if len(files) == 0 {
		t.Fatal("found no recordings")
	}
	var rows []compared
	for _, file := range files {
		name := filepath.Base(filepath.Dir(file))
		t.Run(name+strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "runs"), ".jsonl.gz"), func(t *testing.T) {
			row := compareRecording(t, file)
			rows = append(rows, row)
			if row.Verdict() == TooFew {
				t.Error(TooFew)
			}
			for _, m := range row.Differences() {
				gap, known := knownGaps[name][m.Name]
				if !known || distance(m.Real, m.Simulated, gap.shift, gap.shift) > max(row.Limit, gap.distance) {
					t.Error(m)
				}
			}
			if len(knownGaps[name]) > 0 && row.Verdict() == Agrees {
				t.Error("it is listed with a known gap, and agrees")
			}
		})
	}
	if len(rows) == len(files) {
		checkPage(t, summary(rows)+"\n"+table(rows))
	}
}

func compareRecording(t *testing.T, file string) compared {
	scenario, err := scenarios.Load(filepath.Join(filepath.Dir(file), "scenario.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	runs, err := ReadRecording(file)
	if err != nil {
		t.Fatal(err)
	}
	// For a small recording, more seeds would cost time and hardly tighten the limit.
	seeds := explore.FirstSeeds(uint64(min(Seeds, 15*len(runs))))
	comparison, err := Verify(t.Context(), scenario, runs, seeds)
	if err != nil {
		t.Fatal(err)
	}
	return compared{filepath.Base(filepath.Dir(file)), runs[0].Server, comparison}
}

func summary(rows []compared) string {
	var agree, runs, measures int
	var errors Sample
	for _, row := range rows {
		runs, measures = runs+row.RealRuns, measures+len(row.Measures)
		if row.Verdict() == Agrees {
			agree++
		}
		if m, ok := row.Measure("first +switch-master"); ok && m.Real.Quantile(0.5) != Never {
			errors = append(errors, math.Abs(m.Real.Quantile(0.5)-m.Simulated.Quantile(0.5)))
		}
	}
	slices.Sort(errors)
	return fmt.Sprintf("**%d of %d recordings agree** (%d real runs, %d measures compared). Over the %d in which most runs\n"+
		"switch master, the simulated median time of the first `+switch-master` is typically %.0f ms from the real one.\n",
		agree, len(rows), runs, measures, len(errors), errors.Quantile(0.5))
}

func table(rows []compared) string {
	out := "| recording | server | runs | first `+switch-master` | elections | writes lost | measures | verdict |\n" + strings.Repeat("| --- ", 8) + "|\n"
	for _, row := range rows {
		medians := func(name string) string {
			m, ok := row.Measure(name)
			if !ok {
				return "never / never"
			}
			return m.Unit.Format(m.Real.Quantile(0.5)) + " / " + m.Unit.Format(m.Simulated.Quantile(0.5))
		}
		verdict := string(row.Verdict())
		if n := len(row.Differences()); n > 0 {
			verdict = fmt.Sprintf("**differs** in %d", n)
		}
		out += fmt.Sprintf("| [%s](../testdata/recordings/%[1]s/scenario.yaml) | %s | %d | %s | %s | %s | %d | %s |\n", row.name, row.server,
			row.RealRuns, medians("first +switch-master"), medians("elections"), medians("writes lost"), len(row.Measures), verdict)
	}
	return out
}

func checkPage(t *testing.T, want string) {
	const begin, end = "<!-- generated -->\n", "<!-- end of generated -->"
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(content), "\r\n", "\n"), begin)
	got, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Fatalf("%s has no place for the table", page)
	case got == want:
	case os.Getenv("UPDATE") == "":
		t.Errorf("the table in %s is out of date; run: UPDATE=1 go test ./internal/lab/fidelity", page)
	default:
		if err := os.WriteFile(page, []byte(before+begin+want+end+after), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
