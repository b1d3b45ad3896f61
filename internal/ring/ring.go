// Package ring is a first-in, first-out queue that stops allocating once it has grown to its load.
package ring

// Ring is a queue. The zero value is empty.
type Ring[T any] struct {
	items      []T // its length is a power of two
	head, tail uint32
}

// Len is the number of items.
func (r *Ring[T]) Len() int { return int(r.tail - r.head) }

// Push adds an item at the back.
func (r *Ring[T]) Push(item T) {
	if int(r.tail-r.head) == len(r.items) {
		r.grow()
	}
	r.items[r.tail&uint32(len(r.items)-1)] = item
	r.tail++
}

// At points to the i-th item from the front, until the next Push.
func (r *Ring[T]) At(i int) *T { return &r.items[(r.head+uint32(i))&uint32(len(r.items)-1)] }

// Pop removes the front item.
func (r *Ring[T]) Pop() T {
	r.head++
	return r.items[(r.head-1)&uint32(len(r.items)-1)]
}

// Drop removes the first n items.
func (r *Ring[T]) Drop(n int) { r.head += uint32(n) }

// Clear removes all items and keeps the room.
func (r *Ring[T]) Clear() { r.head, r.tail = 0, 0 }

// grow is called on a full ring. Two copies side by side hold every item at its new index.
//
//go:noinline
func (r *Ring[T]) grow() {
	items := make([]T, max(4, 2*len(r.items)))
	copy(items[copy(items, r.items):], r.items)
	r.items = items
}
