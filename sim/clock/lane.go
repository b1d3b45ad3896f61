package clock

import "github.com/sentsim/sentsim/internal/ring"

// Lane carries events that all wait equally long. They come due in the order in which they were
// added, so a plain queue holds them and only the first takes part in the clock's tournament.
type Lane[T any] struct {
	clock   *Clock
	delay   Time
	deliver func(*T)
	queue   ring.Ring[queued[T]]
	timer   Timer
	busy    bool // the timer is set, or the lane is delivering
}

type queued[T any] struct {
	key   uint64
	event T
}

// NewLane returns a lane that hands each event to deliver after the delay.
func NewLane[T any](clock *Clock, delay Time, deliver func(*T)) *Lane[T] {
	l := &Lane[T]{clock: clock, deliver: deliver}
	l.timer.Fire = l.drain
	l.Reset(delay)
	return l
}

// Reset empties the lane for use after its clock's Reset.
func (l *Lane[T]) Reset(delay Time) {
	l.delay, l.busy = delay, false
	l.queue.Clear()
	l.clock.seat(&l.timer)
}

// Delay is how long each event waits.
func (l *Lane[T]) Delay() Time { return l.delay }

// Add schedules an event, which the caller fills in at once.
func (l *Lane[T]) Add() *T {
	key := keyOf(l.clock.now+l.delay, l.timer.slot)
	if !l.busy {
		l.busy = true
		l.clock.update(l.timer.slot, key)
	}
	next := l.queue.Extend()
	next.key = key
	return &next.event
}

// drain delivers events for as long as nothing else is due first.
func (l *Lane[T]) drain() {
	c := l.clock
	c.firing = nil
	c.update(l.timer.slot, idle)
	for l.queue.Len() > 0 {
		next := l.queue.At(0)
		if next.key > min(c.tree[1], c.limit) {
			c.update(l.timer.slot, next.key)
			return
		}
		c.now = timeOf(next.key)
		l.deliver(&next.event)
		l.queue.Drop(1)
	}
	l.busy = false
}
