package fidelity

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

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

func TestDistanceWithoutSlackIsKolmogorovSmirnov(t *testing.T) {
	sample := rapid.Custom(func(t *rapid.T) Sample {
		values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, 2, 3, 5, 8, Never}), 1, 20).Draw(t, "values")
		slices.Sort(values)
		return values
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := sample.Draw(t, "a"), sample.Draw(t, "b")
		if got, want := distance(a, b, 0), stat.KolmogorovSmirnov(a, nil, b, nil); math.Abs(got-want) > 1e-9 {
			t.Fatalf("distance %v, want %v", got, want)
		}
		if ab, ba := distance(a, b, 2), distance(b, a, 2); math.Abs(ab-ba) > 1e-9 {
			t.Fatalf("distance %v one way and %v the other", ab, ba)
		}
	})
}
