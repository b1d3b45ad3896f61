package network

import (
	"math/bits"

	"github.com/sentsim/sentsim/sim/clock"
)

// wheel is a hierarchical timing wheel: a queue of any number of packets, at a fixed cost for each. Times
// are read as digits. A packet waits at the level of the highest digit in which its time differs from the
// last one taken, in the slot of its own digit, and moves down when that slot's turn comes.
type wheel struct {
	first    clock.Time // Never if it is empty
	last     uint64     // taken, as digits
	occupied [levels]uint64
	slots    *[levels][slotsPerLevel]slot
	spare    *waiting
}

const (
	digitBits     = 6
	slotsPerLevel = 1 << digitBits
	levels        = 8 // enough for any time that a clock knows
)

// slot lists its packets in the order in which they were added.
type slot struct {
	head, tail  *waiting
	first, last clock.Time
}

type waiting struct {
	packet
	next *waiting
}

func digitsOf(at clock.Time) uint64 { return uint64(at - clock.Earliest) }

func (w *wheel) reset() { w.first, w.last, w.occupied = clock.Never, 0, [levels]uint64{} }

// add returns the place of a new packet, for the caller to fill in.
func (w *wheel) add(at clock.Time) *packet {
	if w.spare == nil {
		w.grow()
	}
	p := w.spare
	w.spare, w.first, p.at = p.next, min(w.first, at), at
	w.place(p)
	return &p.packet
}

func (w *wheel) grow() {
	if w.slots == nil {
		w.slots = new([levels][slotsPerLevel]slot)
	}
	more := make([]waiting, 64)
	for i := range more {
		more[i].next, w.spare = w.spare, &more[i]
	}
}

func (w *wheel) place(p *waiting) {
	digits := digitsOf(p.at)
	level := uint(bits.Len64(digits^w.last|1)-1) / digitBits % levels
	digit := digits >> (level * digitBits) % slotsPerLevel
	s := &w.slots[level][digit]
	if p.next = nil; w.occupied[level]&(1<<digit) == 0 {
		w.occupied[level] |= 1 << digit
		s.head, s.tail, s.first, s.last = p, p, p.at, p.at
	} else {
		s.tail.next, s.tail, s.first, s.last = p, p, min(s.first, p.at), max(s.last, p.at)
	}
}

// take removes the first packet, whose place stays as it is until the next add.
func (w *wheel) take() *packet {
	w.last = digitsOf(w.first)
	if w.occupied[0] == 0 {
		w.moveDown()
	}
	s := &w.slots[0][w.last%slotsPerLevel]
	p := s.head
	if s.head = p.next; s.head == nil {
		w.occupied[0] &= w.occupied[0] - 1
		w.first = clock.Never
		if _, s = w.firstSlot(); s != nil {
			w.first = s.first
		}
	}
	p.next, w.spare = w.spare, p
	return &p.packet
}

func (w *wheel) moveDown() {
	level, s := w.firstSlot()
	w.occupied[level] &= w.occupied[level] - 1
	if digit := w.last % slotsPerLevel; s.first == s.last {
		w.slots[0][digit], w.occupied[0] = *s, 1<<digit
		return
	}
	for p := s.head; p != nil; {
		next := p.next
		w.place(p)
		p = next
	}
}

func (w *wheel) firstSlot() (level int, first *slot) {
	for level := range levels {
		if occupied := w.occupied[level]; occupied != 0 {
			return level, &w.slots[level][bits.TrailingZeros64(occupied)%slotsPerLevel]
		}
	}
	return 0, nil
}
