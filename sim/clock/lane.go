package clock

import "github.com/sentsim/sentsim/internal/ring"

// Lane carries events that all wait equally long. They come due in the order in which they were
// added, so a plain queue holds them and only the first takes part in a tournament.
type Lane[T any] struct {
	clock   *Clock
	delay   Time
	slot    uint32
	busy    bool // it has its key in the tournament, or is delivering
	queue   ring.Ring[queued[T]]
	deliver func(*T)
}

type queued[T any] struct {
	key   uint64
	event T
}

// NewLane returns a lane that hands each event to deliver after the delay.
func NewLane[T any](clock *Clock, delay Time, deliver func(*T)) *Lane[T] {
	l := &Lane[T]{clock: clock, deliver: deliver}
	l.Reset(delay)
	return l
}

// Reset empties the lane for use after its clock's Reset.
func (l *Lane[T]) Reset(delay Time) {
	c := l.clock
	l.delay, l.busy, l.slot = delay, false, uint32(len(c.lanes))
	l.queue.Clear()
	c.lanes = append(c.lanes, l.drain)
	c.laneKeys.makeRoom(l.slot)
}

// Delay is how long each event waits.
func (l *Lane[T]) Delay() Time { return l.delay }

// Add schedules an event, which the caller fills in at once, and tells when it is due.
func (l *Lane[T]) Add() (event *T, due Time) {
	due = l.clock.now + l.delay
	next := l.queue.Extend()
	next.key = keyOf(due, l.slot)
	if !l.busy {
		l.busy = true
		l.enter(next.key)
	}
	return &next.event, due
}

func (l *Lane[T]) enter(key uint64) {
	if c := l.clock; len(c.lanes) == 1 {
		c.laneKeys.heats[0][0], c.laneKeys.least = key, key
	} else {
		c.laneKeys.set(l.slot, key)
	}
}

// drain delivers events for as long as nothing else is due first.
func (l *Lane[T]) drain() {
	c := l.clock
	l.enter(idle)
	for l.queue.Len() > 0 {
		next := l.queue.At(0)
		if next.key > min(c.timerKeys.least, c.laneKeys.least, c.limit) {
			l.enter(next.key)
			return
		}
		c.now = timeOf(next.key)
		l.deliver(&next.event)
		l.queue.Drop(1)
	}
	l.busy = false
}
