package wire

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
)

func TestDatasetIsASetOfWrites(t *testing.T) {
	writes := rapid.SliceOf(rapid.Custom(func(t *rapid.T) WriteID {
		return NewWriteID(rapid.IntRange(3, 5).Draw(t, "client"), rapid.Int64Range(1, 12).Draw(t, "number"))
	}))
	fill := func(ids []WriteID) (*Dataset, map[WriteID]bool) {
		data, set := &Dataset{}, map[WriteID]bool{}
		for _, id := range ids {
			data.Add(id)
			set[id] = true
		}
		return data, set
	}
	rapid.Check(t, func(t *rapid.T) {
		a, inA := fill(writes.Draw(t, "a"))
		b, inB := fill(writes.Draw(t, "b"))
		sorted, _ := fill(slices.Sorted(maps.Keys(inA)))
		one := func(int) int64 { return 1 }
		if a.Weigh(one) != int64(len(inA)) || a.Fingerprint() != sorted.Clone().Fingerprint() {
			t.Fatalf("%v is not %v", a, sorted)
		}
		if equal := a.Fingerprint() == b.Fingerprint(); equal != maps.Equal(inA, inB) {
			t.Fatalf("equal fingerprints: %v, for %v and %v", equal, a, b)
		}
		maps.DeleteFunc(inA, func(id WriteID, _ bool) bool { return inB[id] })
		if got := a.MissingFrom(b, one); got != int64(len(inA)) {
			t.Fatalf("%d missing, want %d", got, len(inA))
		}
	})
}
