package fidelity

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// failovers makes n runs whose +sdown times are spread evenly over 100 ms.
func failovers(n int, edit func(i int, r *record.Result)) []*record.Result {
	runs := make([]*record.Result, n)
	for i := range runs {
		at := 5*time.Second + 100*time.Millisecond*time.Duration(i)/time.Duration(n)
		runs[i] = &record.Result{
			Outcome: record.Outcome{Master: "r1", Failovers: 1, Elections: 1, Writes: record.Writes{Acked: 100}},
			Events:  []record.Event{{At: at, Kind: sentinel.SDown}, {At: at + time.Second, Kind: sentinel.ODown}},
		}
		edit(i, runs[i])
	}
	return runs
}

func TestVerdicts(t *testing.T) {
	same := func(int, *record.Result) {}
	lateODown := func(by time.Duration) func(int, *record.Result) {
		return func(_ int, r *record.Result) { r.Events[1].At += by }
	}
	tiltIn := func(runs int) func(int, *record.Result) {
		return func(i int, r *record.Result) {
			if i < runs {
				r.Events = append(r.Events, record.Event{At: 7 * time.Second, Kind: sentinel.Tilt})
			}
		}
	}
	lateIn := func(runs int) func(int, *record.Result) {
		return func(i int, r *record.Result) {
			if i < runs {
				r.Events[1].At += 10 * time.Second
			}
		}
	}
	for _, c := range []struct {
		name    string
		runs    int
		edit    func(int, *record.Result)
		verdict Verdict
		differs string
	}{
		{"the same", 30, same, Agrees, ""},
		{"no runs", 0, same, TooFew, ""},
		{"seven runs", 7, same, TooFew, ""},
		{"scheduling noise", 30, lateODown(20 * time.Millisecond), Agrees, ""},
		{"a shift that only the gap shows", 30, lateODown(40 * time.Millisecond), Differs, "+sdown to +odown"},
		{"a missing event", 30, func(_ int, r *record.Result) { r.Events = r.Events[:1] }, Differs, "first +odown"},
		{"another master", 30, func(_ int, r *record.Result) { r.Master = "r2" }, Differs, "r2 ends as master"},
		{"lost writes", 30, func(_ int, r *record.Result) { r.Writes.Lost = 3 }, Differs, "writes lost"},
		{"medians far apart in ten runs", 10, lateIn(6), TooFew, ""},
		{"a second outcome that leaves the medians close", 10, lateIn(4), Agrees, ""},
		{"medians far apart in thirty runs", 30, lateIn(18), Differs, "first +odown"},
		{"a rarity seen once", 10, tiltIn(1), Agrees, ""},
		{"a behaviour that the model lacks", 10, tiltIn(3), Differs, "count of +tilt"},
		{"the same in few runs", 3, tiltIn(3), Differs, "count of +tilt"},
	} {
		t.Run(c.name, func(t *testing.T) {
			comparison := Compare(failovers(c.runs, c.edit), failovers(Seeds, same))
			if got := comparison.Verdict(); got != c.verdict {
				t.Errorf("verdict %q, want %q: %v", got, c.verdict, comparison.Differences())
			}
			if m, _ := comparison.Measure(c.differs); c.differs != "" && !m.Differs {
				t.Errorf("%s should differ; these do: %v", c.differs, comparison.Differences())
			}
		})
	}
}

func differing(real, simulated func(int, *record.Result)) (names []string) {
	for _, m := range Compare(failovers(30, real), failovers(Seeds, simulated)).Differences() {
		names = append(names, m.Name)
	}
	return names
}

func TestOnlyWhatFollowsAStartMayBeLateByIt(t *testing.T) {
	shifted := func(restart, by time.Duration) func(int, *record.Result) {
		return func(_ int, r *record.Result) {
			r.Steps = []record.FiredStep{{At: restart, Action: scenarios.Restart}}
			r.Events[0].At += by
			r.Events[1].At += by
		}
	}
	for _, c := range []struct {
		restart, by time.Duration
		agrees      bool
	}{{time.Second, StartUp, true}, {time.Second, -StartUp, false}, {time.Second, 2 * StartUp, false}, {time.Minute, StartUp, false}} {
		if names := differing(shifted(c.restart, c.by), shifted(c.restart, 0)); (len(names) == 0) != c.agrees {
			t.Errorf("%+v: these differ: %v", c, names)
		}
	}
}

func TestEveryGroupAndReplyIsCompared(t *testing.T) {
	ending := func(master, reply string) func(int, *record.Result) {
		return func(_ int, r *record.Result) {
			r.Groups = []record.GroupResult{{Name: "a", Outcome: r.Outcome}, {Name: "b", Outcome: record.Outcome{Master: master}}}
			r.Replies = []record.Reply{{Command: "SENTINEL FAILOVER b", Lines: []string{reply}}}
		}
	}
	got := differing(ending("b-m1", "NOGOODSLAVE No suitable replica"), ending("b-r1", "OK"))
	want := []string{"b-m1 ends as master of b", "b-r1 ends as master of b", "SENTINEL FAILOVER b gets NOGOODSLAVE", "SENTINEL FAILOVER b gets OK"}
	if !slices.Equal(got, want) {
		t.Errorf("these differ: %q, want %q", got, want)
	}
}

func TestDistanceWithoutSlackIsKolmogorovSmirnov(t *testing.T) {
	sample := rapid.Custom(func(t *rapid.T) Sample {
		values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, 2, 3, 5, 8, Never}), 1, 20).Draw(t, "values")
		slices.Sort(values)
		return values
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := sample.Draw(t, "a"), sample.Draw(t, "b")
		if got, want := distance(a, b, 0, 0), stat.KolmogorovSmirnov(a, nil, b, nil); math.Abs(got-want) > 1e-9 {
			t.Fatalf("distance %v, want %v", got, want)
		}
		if ab, ba := distance(a, b, 1, 2), distance(b, a, 2, 1); math.Abs(ab-ba) > 1e-9 {
			t.Fatalf("distance %v one way and %v the other", ab, ba)
		}
	})
}
