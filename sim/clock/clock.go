// Package clock is virtual time: a queue of timers, lanes for events that all have the same delay,
// and each host's wall clock. Once grown to its load it allocates nothing.
package clock

import "slices"

// Timer calls Fire when its time comes. The zero value is stopped. It must not be copied while set.
type Timer struct {
	Fire  func()
	Phase Phase
	armed bool
	slot  uint32 // in the tournament
	rank  uint32 // its phase, and its index in Clock.timers
}

// Phase is a timer's turn among the events of one instant.
type Phase uint8

// The phases, in their order.
const (
	Normal Phase = iota
	Late
	Last
)

// Armed reports whether the timer is set or is firing.
func (t *Timer) Armed() bool { return t.armed }

// Clock is the event queue. Of the events of one instant, lanes come first, in the order in which
// their events were added. Timers follow by phase, and then in the order in which they were armed; one
// that is moved, or set again as it fires, keeps its place. So no event can change the order of two others.
type Clock struct {
	now   Time
	limit uint64 // no key above this is due

	timerKeys tournament
	timers    []*Timer // in the order in which they were armed, with nil for those that have stopped
	slots     uint32   // used so far
	free      []uint32
	firing    *Timer // until it is set again or stopped

	// A lane is set and emptied for nearly every message, and mostly there is only one. In a
	// tournament of their own, that costs next to nothing.
	laneKeys tournament
	lanes    []*laneEntry // by slot, which is by delay, the longest first
}

// New returns a clock with no timers.
func New(now Time) *Clock {
	c := &Clock{}
	c.Reset(now)
	return c
}

// Reset stops every timer and sets the time. Lanes must be reset too.
func (c *Clock) Reset(now Time) {
	for _, timer := range c.timers {
		if timer != nil {
			timer.armed = false
		}
	}
	c.now, c.firing, c.slots = now, nil, 0
	c.timers, c.free, c.lanes = c.timers[:0], c.free[:0], c.lanes[:0]
	c.timerKeys.reset()
	c.laneKeys.reset()
}

// Now is the current time.
func (c *Clock) Now() Time { return c.now }

// Next is the time of the next event, or Never.
func (c *Clock) Next() Time { return timeOf(min(c.timerKeys.least, c.laneKeys.least)) }

// Set arms a timer or moves it. A time in the past means now.
func (c *Clock) Set(timer *Timer, at Time) {
	if timer == c.firing {
		c.firing = nil
	} else if !timer.armed {
		c.arm(timer)
	}
	c.timerKeys.set(timer.slot, keyOf(min(max(at, c.now), Never), timer.rank))
}

// After arms a timer to fire after a delay.
func (c *Clock) After(timer *Timer, delay Time) { c.Set(timer, c.now+delay) }

// When is the time for which an armed timer is set.
func (c *Clock) When(timer *Timer) Time { return timeOf(c.timerKeys.key(timer.slot)) }

// Firing reports whether the timer is firing and has not been set again.
func (c *Clock) Firing(timer *Timer) bool { return timer == c.firing }

// Stop disarms a timer, if it is armed.
func (c *Clock) Stop(timer *Timer) {
	if !timer.armed {
		return
	}
	if timer == c.firing {
		c.firing = nil
	}
	c.timerKeys.set(timer.slot, idle)
	c.timers[timer.rank&indexMask], c.free, timer.armed = nil, append(c.free, timer.slot), false
}

func (c *Clock) arm(timer *Timer) {
	if last := len(c.free) - 1; last >= 0 {
		timer.slot, c.free = c.free[last], c.free[:last]
	} else {
		timer.slot, c.slots = c.slots, c.slots+1
		c.timerKeys.makeRoom(timer.slot)
	}
	if len(c.timers) == min(cap(c.timers), indexMask) {
		c.renumber()
	}
	timer.armed = true
	c.rankLast(timer)
}

func (c *Clock) rankLast(timer *Timer) {
	timer.rank, c.timers = uint32(timer.Phase+1)<<indexBits|uint32(len(c.timers)), append(c.timers, timer)
}

// renumber closes the gaps that stopped timers have left, and leaves so much room that it is rare.
func (c *Clock) renumber() {
	old := c.timers
	c.timers = old[:0]
	for _, timer := range old {
		if timer != nil {
			c.rankLast(timer)
			c.timerKeys.set(timer.slot, keyOf(c.When(timer), timer.rank))
		}
	}
	if len(c.timers) == indexMask {
		panic("clock: too many timers")
	}
	c.timers = slices.Grow(c.timers, 16*len(c.timers)+64)
}

// Interrupt makes RunUntil return after the present timer, or batch of a lane. That changes nothing in the run.
func (c *Clock) Interrupt() { c.limit = 0 }

// RunUntil handles everything that is due up to and including a time, which is then the current time.
// It reports false if it was interrupted.
func (c *Clock) RunUntil(until Time) bool {
	c.limit = keyOf(min(until, Never-1), 1<<rankBits-1)
	for {
		key := c.timerKeys.least
		if lane := c.laneKeys.least; lane <= min(key, c.limit) {
			c.lanes[lane&indexMask].drain()
			continue
		}
		if key > c.limit {
			break
		}
		timer := c.timers[key&indexMask]
		c.now, c.firing = timeOf(key), timer
		timer.Fire()
		// A periodic timer has set itself again by now, which spares one walk through the tournament.
		if c.firing != nil {
			c.Stop(timer)
		}
	}
	if c.limit == 0 {
		return false
	}
	c.now = max(c.now, until)
	return true
}
