package explore_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

func sweepOf(t testing.TB, name string, seeds uint64) explore.Sweep {
	t.Helper()
	scenario, err := scenarios.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return explore.Sweep{Plans: []*scenarios.Plan{plan}, Seeds: explore.FirstSeeds(seeds)}
}

func TestSplitVotesAreAsCommonAsOnRealServers(t *testing.T) {
	const folder = "../../testdata/recordings/vote-split/"
	recorded, err := resultjson.ReadFile(folder + "runs.jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	var onServers explore.Share
	for _, run := range recorded {
		first := func(kind sentinel.EventKind) time.Duration {
			return run.Events[slices.IndexFunc(run.Events, func(e record.Event) bool { return e.Kind == kind })].At
		}
		onServers.Add(0, first(sentinel.ElectedLeader)-first(sentinel.TryFailover) > 10*time.Second)
	}
	summaries, err := sweepOf(t, folder+"scenario.yaml", 1000).Summarize(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	low, high := onServers.Interval()
	rate := summaries[0].Shares[explore.SplitVote].Rate()
	t.Logf("simulated %.3f; recorded %d of %d, so %.3f to %.3f", rate, onServers.Count, onServers.Of, low, high)
	if rate < low || rate > high {
		t.Error("the simulated rate is outside the recorded interval")
	}
}

func TestDistributionAgreesWithASortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.OneOf(rapid.Int64Range(0, 50_000), rapid.Just(explore.Never)), 1, 300).Draw(t, "values")
		var d explore.Distribution
		for seed, value := range slices.Backward(values) {
			d.Add(uint64(seed), value)
		}
		sorted := slices.Sorted(slices.Values(values))
		for _, percent := range []int{0, 50, 90, 99, 100} {
			want := sorted[max((percent*len(sorted)+99)/100-1, 0)]
			if got := d.Quantiles(float64(percent) / 100)[0]; got != want {
				t.Fatalf("p%d is %d, want %d", percent, got, want)
			}
		}
		if want := slices.Index(values, slices.Max(values)); d.WorstSeed != uint64(want) {
			t.Fatalf("the worst seed is %d, want %d", d.WorstSeed, want)
		}
		bins, drawn := d.Histogram(10), d.Nevers()
		for _, bin := range bins {
			from, _ := slices.BinarySearch(sorted, bin.From)
			to, _ := slices.BinarySearch(sorted, bin.To)
			if drawn += bin.Runs; bin.Runs != int64(to-from) {
				t.Fatalf("bin %+v should hold %d", bin, to-from)
			}
		}
		if drawn != d.Runs || len(bins) > 10 {
			t.Fatalf("%d bins hold %d of %d runs", len(bins), drawn, d.Runs)
		}
	})
}

func TestIntervalIsExact(t *testing.T) {
	for share, want := range map[explore.Share][2]float64{
		{Count: 50, Of: 100}:          {0.398321, 0.601679},
		{Count: 0, Of: 1000}:          {0, 1 - math.Pow(0.025, 1e-3)},
		{Count: 10, Of: 10}:           {math.Pow(0.025, 0.1), 1},
		{Count: 0, Of: 1e9}:           {0, 3.688879e-9},
		{Count: 500_000_000, Of: 1e9}: {0.499969, 0.500031},
	} {
		if low, high := share.Interval(); math.Abs(low-want[0]) > want[0]*1e-5 || math.Abs(high-want[1]) > want[1]*1e-5 {
			t.Errorf("%d of %d: %g to %g, want %g", share.Count, share.Of, low, high, want)
		}
	}
}

func FuzzParseAxis(f *testing.F) {
	f.Add(`steps.0.crash=m1,[m1, s1],"a,b"`)
	f.Add(`a={b: [1,2]},]`)
	f.Fuzz(func(t *testing.T, s string) {
		if axis, err := explore.ParseAxis(s); err == nil && (axis.Path == "" || len(axis.Values) == 0 || slices.Contains(axis.Values, "")) {
			t.Errorf("%q gave %+v", s, axis)
		}
	})
}
