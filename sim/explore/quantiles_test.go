package explore_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/sim/explore"
)

func TestQuantilesAreGonums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var d explore.Distribution
		var values []float64
		for _, value := range rapid.SliceOfN(rapid.Int64Range(0, 50), 1, 300).Draw(t, "values") {
			d.Add(1, value)
			values = append(values, float64(value))
		}
		slices.Sort(values)
		for _, share := range []float64{0, 0.05, 0.5, 0.95, 0.99, 1, rapid.Float64Range(0, 1).Draw(t, "share")} {
			if got, want := d.Quantiles(share)[0], stat.Quantile(share, stat.Empirical, values, nil); float64(got) != want {
				t.Fatalf("quantile %v is %d, want %v", share, got, want)
			}
		}
	})
}
