// Package clock is virtual time: a queue of timers, lanes for events that all have the same delay,
// and each host's wall clock. Once grown to its load it allocates nothing.
package clock

// Timer calls Fire when its time comes. The zero value is stopped. It must not be copied while set.
type Timer struct {
	Fire func()
	// Last makes it fire after the other events of its instant.
	Last  bool
	slot  uint32
	rank  uint32 // slot, and lastRank if Last
	armed bool
}

// Armed reports whether the timer is set or is firing.
func (t *Timer) Armed() bool { return t.armed }

// Clock is the event queue. Events due at the same moment come in an arbitrary order that is the same
// in every run.
type Clock struct {
	now   Time
	limit uint64 // no key above this is due

	timerKeys tournament
	timers    []*Timer // by slot
	free      []uint32
	firing    *Timer // until it is set again or stopped

	// A lane is set and emptied for nearly every message, and mostly there is only one. In a
	// tournament of their own, that costs next to nothing.
	laneKeys tournament
	lanes    []func() // by slot: delivers what is due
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
	c.now, c.firing = now, nil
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
		c.seat(timer)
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
	c.timers[timer.slot], c.free, timer.armed = nil, append(c.free, timer.slot), false
}

func (c *Clock) seat(timer *Timer) {
	timer.armed = true
	if last := len(c.free) - 1; last >= 0 {
		timer.slot, c.free = c.free[last], c.free[:last]
		c.timers[timer.slot] = timer
	} else {
		timer.slot, c.timers = uint32(len(c.timers)), append(c.timers, timer)
		c.timerKeys.makeRoom(timer.slot)
	}
	if timer.rank = timer.slot; timer.Last {
		timer.rank |= lastRank
	}
}

// Interrupt makes RunUntil return after the present timer, or batch of a lane. That changes nothing in the run.
func (c *Clock) Interrupt() { c.limit = 0 }

// RunUntil handles everything that is due up to and including a time, and then stands at that time.
// It reports false if it was interrupted.
func (c *Clock) RunUntil(until Time) bool {
	c.limit = keyOf(min(until, Never-1), lastRank|slotMask)
	for {
		key := c.timerKeys.least
		if lane := c.laneKeys.least; lane <= min(key, c.limit) {
			c.lanes[lane&slotMask]()
			continue
		}
		if key > c.limit {
			break
		}
		timer := c.timers[key&slotMask]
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
