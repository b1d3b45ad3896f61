package clock

// Lane carries events that all wait equally long. They come due in the order in which they were
// added, so a plain queue holds them and only the first takes part in a tournament.
type Lane[T any] struct {
	clock   *Clock
	delay   Time
	slot    uint32
	deliver func(*T)

	// The events are queue[head:tail]. A lane is mostly empty, and then starts again at the front, so
	// it needs no ring. There is always room at tail.
	queue      []queued[T]
	head, tail int
	attention  int // the tail at which Add has more to do: 1 while the lane is idle
}

type queued[T any] struct {
	due   Time
	event T
}

// NewLane returns a lane that hands each event to deliver after the delay. The event's place may be
// used again as soon as deliver adds another.
func NewLane[T any](clock *Clock, delay Time, deliver func(*T)) *Lane[T] {
	l := &Lane[T]{clock: clock, deliver: deliver, queue: make([]queued[T], 16)}
	l.Reset(delay)
	return l
}

// Reset empties the lane for use after its clock's Reset.
func (l *Lane[T]) Reset(delay Time) {
	c := l.clock
	l.delay, l.slot = delay, uint32(len(c.lanes))
	l.head, l.tail, l.attention = 0, 0, 1
	c.lanes = append(c.lanes, l.drain)
	c.laneKeys.makeRoom(l.slot)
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

// drain delivers events for as long as nothing else is due first.
func (l *Lane[T]) drain() {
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
