package clock

import (
	"math"
	"slices"
)

// A key packs a time above a rank, so one comparison orders two events and breaks their tie. A rank
// is 1 + a timer's phase, above the index at which the clock finds the timer.
const (
	rankBits  = 22
	indexBits = rankBits - 2
	indexMask = 1<<indexBits - 1
	idle      = math.MaxUint64
)

func keyOf(at Time, rank uint32) uint64 { return uint64(at-Earliest)<<rankBits | uint64(rank) }
func timeOf(key uint64) Time            { return Time(key>>rankBits) + Earliest }

// tournament holds a key in each slot, and knows the least. Keys meet in heats of four, and each
// heat's winner takes a place in a heat nearer the final. Changing a key is thus a short, fixed walk
// with no comparison to mispredict.
type tournament struct {
	least uint64
	// Heat 0 is the final. The winner of heat h has place h-1, counting through all heats; the places
	// after those are the slots.
	heats []heat
}

type heat [4]uint64

func (h *heat) leastBut(own uint) uint64 { return min(h[own^1], h[own^2], h[own^3]) }

var emptyHeat = heat{idle, idle, idle, idle}

func (t *tournament) reset() { t.least, t.heats = idle, append(t.heats[:0], emptyHeat) }

func (t *tournament) slots() int { return 3*len(t.heats) + 1 }

func (t *tournament) key(slot uint32) uint64 {
	place := len(t.heats) - 1 + int(slot)
	return t.heats[place/4][place%4]
}

func (t *tournament) set(slot uint32, key uint64) {
	heats := t.heats
	for place := uint(len(heats)) - 1 + uint(slot); ; place = place/4 - 1 {
		h, own := &heats[place/4], place%4
		key, h[own] = min(key, h.leastBut(own)), key
		if place < 4 {
			t.least = key
			return
		}
	}
}

// leastBut is the least key in all other slots.
func (t *tournament) leastBut(slot uint32) uint64 {
	heats, least := t.heats, uint64(idle)
	for place := uint(len(heats)) - 1 + uint(slot); ; place = place/4 - 1 {
		if least = min(least, heats[place/4].leastBut(place%4)); place < 4 {
			return least
		}
	}
}

// makeRoom adds slots, if need be, up to the given one.
func (t *tournament) makeRoom(slot uint32) {
	if int(slot) < t.slots() {
		return
	}
	old := tournament{heats: slices.Clone(t.heats)}
	t.heats = t.heats[:0]
	for range len(old.heats)*5/4 + 2 { // slowly, since a larger tournament is a deeper one
		t.heats = append(t.heats, emptyHeat)
	}
	for slot := range uint32(old.slots()) {
		t.set(slot, old.key(slot))
	}
}
