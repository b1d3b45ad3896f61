package ring

import (
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
)

func TestBehavesAsASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r Ring[int]
		var want []int
		for i, push := range rapid.SliceOfN(rapid.IntRange(0, 2), 0, 300).Draw(t, "moves") {
			if push > 0 || len(want) == 0 {
				r.Push(i)
				want = append(want, i)
			} else if got := r.Pop(); got != want[0] {
				t.Fatalf("popped %d, want %d", got, want[0])
			} else {
				want = want[1:]
			}
		}
		if r.Len() != len(want) {
			t.Fatalf("holds %d, want %d", r.Len(), len(want))
		}
		for i := range want {
			if *r.At(i) != want[i] {
				t.Fatalf("item %d is %d, want %d", i, *r.At(i), want[i])
			}
		}
	})
}
