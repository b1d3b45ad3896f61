// Package clock is virtual time: a queue of timers, lanes for events that all have the same delay,
// and each host's wall clock. Once grown to its load it allocates nothing.
package clock

import "math"

// A key packs a timer's time above its slot, so one comparison orders two timers and breaks their tie.
const (
	slotBits = 22
	slotMask = 1<<slotBits - 1
	idle     = math.MaxUint64
)

func keyOf(at Time, slot uint32) uint64 { return uint64(at-Earliest)<<slotBits | uint64(slot) }
func timeOf(key uint64) Time            { return Time(key>>slotBits) + Earliest }

// Timer calls Fire when its time comes. The zero value is stopped. It must not be copied while set.
type Timer struct {
	Fire func()
	slot uint32 // 0 while stopped
}

// Armed reports whether the timer is set or is firing.
func (t *Timer) Armed() bool { return t.slot != 0 }

// Clock is the event queue. Timers sit in the leaves of a tournament tree whose every node holds the
// least key below it, so setting one is a fixed walk to the root with no branch to mispredict.
// Timers due at the same moment fire in an arbitrary order that is the same in every run.
type Clock struct {
	now    Time
	limit  uint64   // no key above this fires
	tree   []uint64 // the root is at 1, and the second half holds the leaves
	timers []*Timer // by slot; slot 0 is unused
	free   []uint32
	firing *Timer // until it is set again or stopped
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
			timer.slot = 0
		}
	}
	c.now, c.firing = now, nil
	c.timers, c.free = append(c.timers[:0], nil), c.free[:0]
	c.tree = append(c.tree[:0], idle, idle)
}

// Now is the current time.
func (c *Clock) Now() Time { return c.now }

// Next is the time of the next event, or Never.
func (c *Clock) Next() Time { return timeOf(c.tree[1]) }

// Set arms a timer or moves it. A time in the past means now.
func (c *Clock) Set(timer *Timer, at Time) {
	if timer.slot == 0 {
		c.seat(timer)
	} else if timer == c.firing {
		c.firing = nil
	}
	c.update(timer.slot, keyOf(min(max(at, c.now), Never), timer.slot))
}

// After arms a timer to fire after a delay.
func (c *Clock) After(timer *Timer, delay Time) { c.Set(timer, c.now+delay) }

// When is the time for which an armed timer is set.
func (c *Clock) When(timer *Timer) Time { return timeOf(c.tree[len(c.tree)/2+int(timer.slot)]) }

// Stop disarms a timer, if it is armed.
func (c *Clock) Stop(timer *Timer) {
	if timer.slot == 0 {
		return
	}
	if timer == c.firing {
		c.firing = nil
	}
	c.update(timer.slot, idle)
	c.timers[timer.slot] = nil
	c.free = append(c.free, timer.slot)
	timer.slot = 0
}

// Interrupt makes RunUntil return after the present event. That changes nothing in the run.
func (c *Clock) Interrupt() { c.limit = 0 }

// RunUntil fires everything that is due up to and including a time, and then stands at that time. It
// reports false if it was interrupted.
func (c *Clock) RunUntil(until Time) bool {
	c.limit = keyOf(min(until, Never-1), slotMask)
	for c.tree[1] <= c.limit {
		timer := c.timers[c.tree[1]&slotMask]
		c.now, c.firing = timeOf(c.tree[1]), timer
		timer.Fire()
		// A periodic timer has set itself again by now, which spares one walk up the tree.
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

func (c *Clock) update(slot uint32, key uint64) {
	tree := c.tree
	i := uint(len(tree))/2 + uint(slot)
	for ; i > 1; i /= 2 {
		tree[i] = key
		key = min(key, tree[i^1])
	}
	tree[1] = key
}

func (c *Clock) seat(timer *Timer) {
	if last := len(c.free) - 1; last >= 0 {
		timer.slot, c.free = c.free[last], c.free[:last]
		c.timers[timer.slot] = timer
		return
	}
	timer.slot = uint32(len(c.timers))
	c.timers = append(c.timers, timer)
	if len(c.timers) > len(c.tree)/2 {
		c.grow()
	}
}

func (c *Clock) grow() {
	size := len(c.tree)
	if size > slotMask {
		panic("clock: too many timers")
	}
	c.tree = append(c.tree, c.tree[size/2:]...)
	for range size / 2 {
		c.tree = append(c.tree, idle)
	}
	for i := size - 1; i > 0; i-- {
		c.tree[i] = min(c.tree[2*i], c.tree[2*i+1])
	}
}

// Firing reports whether the timer is firing and has not been set again.
func (c *Clock) Firing(timer *Timer) bool { return timer == c.firing }
