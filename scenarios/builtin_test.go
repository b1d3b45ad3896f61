package scenarios_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// runs are the results of one scenario for the seeds 1..n.
type runs []*record.Result

func sweep(t *testing.T, s *scenarios.Scenario, seeds int, options sim.Options) runs {
	t.Helper()
	world := sim.New(resolve(t, s), 1, options)
	results := runs{world.Finish()}
	for seed := 2; seed <= seeds; seed++ {
		world.Reset(uint64(seed))
		results = append(results, world.Finish())
	}
	return results
}

// edited is a built-in changed as by --set, with the given expectations in place of its own, if any.
func edited(t *testing.T, builtin, expect string, assignments ...string) *scenarios.Scenario {
	t.Helper()
	s := load(t, builtin)
	if expect != "" {
		assignments = append([]string{"expect=" + expect}, assignments...)
	}
	for _, assignment := range assignments {
		path, value, _ := strings.Cut(assignment, "=")
		if err := s.Set(path, value); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// percent is a range for the share of seeds on which the expectations hold.
type percent struct{ least, most int }

var (
	always = percent{100, 100}
	// A vote splits now and then even on a fast network, and delays what would otherwise be certain.
	nearlyAlways = percent{95, 100}
)

// hold checks how many of the runs meet their expectations. No run may break an invariant.
func (rs runs) hold(t *testing.T, share percent) {
	t.Helper()
	passed, example := 0, ""
	for _, r := range rs {
		if r.Passed() {
			passed++
		}
		for _, f := range r.Failures {
			example = fmt.Sprintf("seed %d, %s: expected %s, seen %s", r.Seed, f.Check, f.Expected, f.Seen)
			if f.Invariant {
				t.Fatal(example)
			}
		}
	}
	t.Logf("holds on %d of %d seeds; %s", passed, len(rs), example)
	if passed*100 < share.least*len(rs) || passed*100 > share.most*len(rs) {
		t.Errorf("want it to hold on %d%% to %d%% of seeds", share.least, share.most)
	}
}

func eventsOf(r *record.Result, kind sentinel.EventKind) []record.Event {
	return slices.DeleteFunc(slices.Clone(r.Events), func(e record.Event) bool { return e.Kind != kind })
}

func TestEveryBuiltinPassesWithItsOwnSeed(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		t.Run(builtin.Name, func(t *testing.T) {
			s := load(t, builtin.Name)
			if s.Name != builtin.Name || s.Description == "" || builtin.Text[0] != '#' || difference(s.Expect, scenarios.Expect{}) == "" {
				t.Error("a built-in has its file's name, a description, a comment and expectations")
			}
			result, err := sim.Run(s)
			if err != nil {
				t.Fatal(err)
			}
			if !result.Passed() && s.Seed != nil && os.Getenv("UPDATE") != "" {
				result = findSeed(t, s)
			}
			runs{result}.hold(t, always)
		})
	}
}

// findSeed gives a built-in that shows something only on some seeds the first such seed.
func findSeed(t *testing.T, s *scenarios.Scenario) *record.Result {
	t.Helper()
	results := sweep(t, s, 30, sim.Options{})
	result := results[max(0, slices.IndexFunc(results, (*record.Result).Passed))]
	file := "builtin/" + s.Name + ".yaml"
	text := strings.Replace(readText(t, file), fmt.Sprint("\nseed: ", *s.Seed), fmt.Sprint("\nseed: ", result.Seed), 1)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestLessonsHoldOnOtherSeeds(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		s := load(t, builtin.Name)
		if _, isIncident := incidents[s.Name]; !isIncident && s.Seed == nil { // one with a seed shows a matter of chance
			t.Run(s.Name, func(t *testing.T) { sweep(t, s, 10, sim.Options{}).hold(t, percent{90, 100}) })
		}
	}
}

func TestTheSmallerRunIDWins(t *testing.T) {
	winners := map[string]int{}
	for _, r := range sweep(t, load(t, "select-by-run-id"), 20, sim.Options{}) {
		selection := eventsOf(r, sentinel.SelectedReplica)[0]
		first, second := selection.Raw.Why.Ranking[0], selection.Raw.Why.Ranking[1]
		if first.Offset != second.Offset || first.RunID.String() >= second.RunID.String() || first.Addr != selection.Raw.Subject.Addr {
			t.Errorf("seed %d: %s was promoted, of %+v and %+v", r.Seed, r.Master, first, second)
		}
		winners[r.Master]++
	}
	check(t, "both win on some seed", len(winners), 2)
}

func TestParallelSyncsShortenTheFailover(t *testing.T) {
	reconfiguring := func(syncs string) (seconds float64) {
		results := sweep(t, edited(t, "parallel-syncs", "", "duration=80s", "sentinel.parallel-syncs="+syncs), 10, sim.Options{})
		for _, r := range results {
			seconds += (eventsOf(r, sentinel.FailoverEnd)[0].At - eventsOf(r, sentinel.PromotedReplica)[0].At).Seconds()
		}
		return seconds / float64(len(results))
	}
	if one, three := reconfiguring("1"), reconfiguring("3"); one-three < 1.5 || one-three > 2.5 {
		t.Errorf("one at a time takes %.1f s and three at a time %.1f s; want two seconds between them", one, three)
	}
}
