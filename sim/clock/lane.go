package clock

import "slices"

// Lane carries events that all wait equally long. They come due in the order in which they were
// added, so a plain queue holds them and only the first takes part in a tournament.
type Lane[T any] struct {
	laneEntry
	clock   *Clock
	deliver func(*T)

	// The events are queue[head:tail]. A lane is mostly empty, and then starts again at the front, so
	// it needs no ring. There is always room at tail.
	queue      []queued[T]
	head, tail int
	attention  int // the tail at which Add has more to do: 1 while the lane is idle
}

// laneEntry is what the clock knows of a lane.
type laneEntry struct {
	delay Time
	slot  uint32
	drain func()
}

type queued[T any] struct {
	due   Time
	event T
}

// NewLane returns a lane that hands each event to deliver after the delay. The event's place may be
// used again as soon as deliver adds another.
func NewLane[T any](clock *Clock, delay Time, deliver func(*T)) *Lane[T] {
	l := &Lane[T]{clock: clock, deliver: deliver, queue: make([]queued[T], 16)}
	l.drain = l.deliverDue
	l.Reset(delay)
	return l
}

// Reset empties the lane for use after its clock's Reset.
func (l *Lane[T]) Reset(delay Time) {
	l.delay, l.head, l.tail, l.attention = delay, 0, 0, 1
	l.clock.addLane(&l.laneEntry)
}

// addLane moves the quicker lanes up a slot: of two events due together, the slower was added first.
func (c *Clock) addLane(lane *laneEntry) {
	slot := uint32(len(c.lanes))
	c.laneKeys.makeRoom(slot)
	for ; slot > 0 && c.lanes[slot-1].delay < lane.delay; slot-- {
		c.lanes[slot-1].slot = slot
		if key := c.laneKeys.key(slot - 1); key != idle {
			c.laneKeys.set(slot-1, idle)
			c.laneKeys.set(slot, key+1)
		}
	}
	lane.slot, c.lanes = slot, slices.Insert(c.lanes, int(slot), lane)
}

// Delay is how long each event waits.
func (l *Lane[T]) Delay() Time { return l.delay }

// Next gives the place to fill in for the next Add, and when that event will be due. Nearly every
// message comes this way, and with the two apart, the caller has nothing to keep across a call.
func (l *Lane[T]) Next() (event *T, due Time) {
	next := &l.queue[l.tail]
	next.due = l.clock.now + l.delay
	return &next.event, next.due
}

// Add schedules the event that Next gave.
func (l *Lane[T]) Add() {
	if l.tail++; l.tail == l.attention {
		l.attend()
	}
}

// attend enters a lane that was idle in the tournament, or makes room in one that is full.
func (l *Lane[T]) attend() {
	switch waiting := l.queue[l.head:l.tail]; {
	case l.tail == 1:
		l.clock.enter(l.slot, keyOf(waiting[0].due, l.slot))
	case len(waiting) < l.head:
		l.head, l.tail = 0, copy(l.queue, waiting)
	default:
		l.queue = make([]queued[T], 2*len(l.queue))
		l.head, l.tail = 0, copy(l.queue, waiting)
	}
	l.attention = len(l.queue)
}

func (c *Clock) enter(slot uint32, key uint64) {
	if len(c.lanes) == 1 {
		c.laneKeys.heats[0][0], c.laneKeys.least = key, key
	} else {
		c.laneKeys.set(slot, key)
	}
}

// deliverDue delivers events for as long as nothing else is due first.
func (l *Lane[T]) deliverDue() {
	c := l.clock
	c.enter(l.slot, idle)
	next := &l.queue[l.head]
	for {
		// All that are due at one instant go together, and most come in such batches.
		c.now = next.due
		for next.due == c.now {
			l.deliver(&next.event)
			if l.head++; l.head == l.tail {
				l.head, l.tail, l.attention = 0, 0, 1
				return
			}
			next = &l.queue[l.head]
		}
		if key := keyOf(next.due, l.slot); key > min(c.timerKeys.least, c.laneKeys.least, c.limit) {
			c.enter(l.slot, key)
			return
		}
	}
}
