// Package clock is virtual time: a queue of timers, which take turns with the network's traffic, and
// each host's wall clock. Once grown to its load it allocates nothing.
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

// Traffic is a queue of events that are never moved or called off, and so need no timers.
type Traffic interface {
	// Next is the time of its first event, or Never.
	Next() Time
	// Deliver handles its events, for as long as Clock.Advance lets it.
	Deliver()
}

type noTraffic struct{}

func (noTraffic) Next() Time { return Never }
func (noTraffic) Deliver()   {}

// Clock is the event queue. Of the events of one instant, traffic comes first. Timers follow by phase,
// and then in the order in which they were armed; one that is moved, or set again as it fires, keeps
// its place. So no event can change the order of two others.
type Clock struct {
	Traffic Traffic

	now         Time
	limit       uint64 // no key above this is due
	horizon     Time   // of the first timer or the limit
	interrupted bool

	keys   tournament
	timers []*Timer // in the order in which they were armed, with nil for those that have stopped
	slots  uint32   // used so far
	free   []uint32
	firing *Timer // until it is set again or stopped
}

// New returns a clock with no timers.
func New(now Time) *Clock {
	c := &Clock{Traffic: noTraffic{}}
	c.Reset(now)
	return c
}

// Reset stops every timer and sets the time. The traffic must be reset too.
func (c *Clock) Reset(now Time) {
	for _, timer := range c.timers {
		if timer != nil {
			timer.armed = false
		}
	}
	c.now, c.firing, c.slots = now, nil, 0
	c.timers, c.free = c.timers[:0], c.free[:0]
	c.keys.reset()
}

// Now is the current time.
func (c *Clock) Now() Time { return c.now }

// Next is the time of the next event, or Never.
func (c *Clock) Next() Time { return min(timeOf(c.keys.least), c.Traffic.Next()) }

// Set arms a timer or moves it. A time in the past means now.
func (c *Clock) Set(timer *Timer, at Time) {
	if timer == c.firing {
		c.firing = nil
	} else if !timer.armed {
		c.arm(timer)
	}
	c.keys.set(timer.slot, keyOf(min(max(at, c.now), Never), timer.rank))
	c.findHorizon()
}

func (c *Clock) findHorizon() { c.horizon = timeOf(min(c.keys.least, c.limit)) }

// After arms a timer to fire after a delay.
func (c *Clock) After(timer *Timer, delay Time) { c.Set(timer, c.now+delay) }

// When is the time for which an armed timer is set.
func (c *Clock) When(timer *Timer) Time { return timeOf(c.keys.key(timer.slot)) }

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
	c.keys.set(timer.slot, idle)
	c.findHorizon()
	c.timers[timer.rank&indexMask], c.free, timer.armed = nil, append(c.free, timer.slot), false
}

func (c *Clock) arm(timer *Timer) {
	if last := len(c.free) - 1; last >= 0 {
		timer.slot, c.free = c.free[last], c.free[:last]
	} else {
		timer.slot, c.slots = c.slots, c.slots+1
		c.keys.makeRoom(timer.slot)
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
			c.keys.set(timer.slot, keyOf(c.When(timer), timer.rank))
		}
	}
	if len(c.timers) == indexMask {
		panic("clock: too many timers")
	}
	c.timers = slices.Grow(c.timers, 16*len(c.timers)+64)
}

// Interrupt makes RunUntil return after the present timer, or the traffic of this instant. That changes
// nothing in the run.
func (c *Clock) Interrupt() { c.interrupted, c.limit, c.horizon = true, keyOf(c.now, 0), c.now }

// UndisturbedUntil is the time of the first timer other than the one that is firing, or the end of RunUntil.
func (c *Clock) UndisturbedUntil() Time {
	if c.firing == nil {
		return c.horizon
	}
	return timeOf(min(c.keys.leastBut(c.firing.slot), c.limit))
}

// Advance moves on to an event of the traffic, unless a timer or the end of RunUntil comes before it.
func (c *Clock) Advance(to Time) bool {
	if to > c.horizon {
		return false
	}
	c.now = to
	return true
}

// RunUntil handles everything that is due up to and including a time, which is then the current time.
// It reports false if it was interrupted.
func (c *Clock) RunUntil(until Time) bool {
	c.interrupted, c.limit = false, keyOf(min(until, Never-1), 1<<rankBits-1)
	c.findHorizon()
	for {
		c.Traffic.Deliver()
		key := c.keys.least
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
	if c.interrupted {
		return false
	}
	c.now = max(c.now, until)
	return true
}
