// Package random gives each node and link a stream of its own, so that removing one fault from a
// scenario does not reshuffle everything else. It uses integers only, and so gives the same draws
// on every machine.
package random

import "math/bits"

// Stream is a wyrand generator: one word of state, so it costs nothing to make one per link.
type Stream uint64

const increment = 0x9e3779b97f4a7c15

// New returns the stream that a seed gives to the thing with this label.
func New(seed uint64, label string) Stream { return Stream(Mix(seed + increment)).Fork(label) }

// Fork derives another stream without drawing from this one.
func (s Stream) Fork(label string) Stream { return Stream(Hash(uint64(s), label)) }

// Uint64 draws 64 bits.
func (s *Stream) Uint64() uint64 {
	*s += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*s), uint64(*s)^0xe7037ed1a0b428db)
	return high ^ low
}

// Below draws from 0 to n-1. n must be positive.
func (s *Stream) Below(n int64) int64 {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int64(high)
}

// Mix scrambles a word, one to one.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Fold adds a word to a running hash.
func Fold(hash, word uint64) uint64 { return (bits.RotateLeft64(hash, 23) ^ word) * increment }

// Hash adds a text to a running hash.
func Hash(hash uint64, text string) uint64 {
	for i := range len(text) {
		hash = Fold(hash, uint64(text[i]))
	}
	return Mix(hash + uint64(len(text)))
}
