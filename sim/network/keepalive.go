package network

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// Keepalive is TCP keepalive: a probe after Idle without traffic, then one every Interval, and the
// end of the connection after Count misses. The zero value is off.
type Keepalive struct {
	Idle, Interval clock.Time
	Count          int
}

// SetKeepalive turns keepalive on or off.
func (c *Conn) SetKeepalive(keepalive Keepalive) { c.keepalive = keepalive }

// A prober exists only once probes could fail. Those that succeed change nothing, and are left out.
type prober struct {
	timer  clock.Timer
	misses int
}

func (c *Conn) startProbing() {
	if c.keepalive.Idle <= 0 || c.state != open {
		return
	}
	if c.prober == nil {
		c.prober = &prober{timer: clock.Timer{Fire: c.probe}}
	}
	now := c.clock.Now()
	quiet := max(0, now-max(c.lastArrival, c.peer.lastArrival))
	c.prober.misses = 0
	c.clock.After(&c.prober.timer, c.keepalive.Idle-quiet%c.keepalive.Idle)
}

func (c *Conn) stopProbing() {
	if c.prober != nil {
		c.clock.Stop(&c.prober.timer)
	}
}

func (c *Conn) probe() {
	c.unsettle()
	switch timer := &c.prober.timer; {
	case c.prober.misses >= c.keepalive.Count:
		c.fail(wire.TimedOut)
	case c.transfer != nil: // unacknowledged data suspends keepalive
		c.prober.misses = 0
		c.clock.After(timer, c.keepalive.Idle)
	case c.path.cutEitherWay() || !c.Remote().up:
		c.prober.misses++
		c.clock.After(timer, c.keepalive.Interval)
	case c.peer.state == gone:
		c.fail(wire.Reset)
	}
}
