package network

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// Mostly, what a timer sends is answered before anything else happens anywhere. In such a lull, messages
// need no queue: the network tells when each arrives and counts it, and the caller sees to its effect.
// That must give the same run as Send.

// Busy rules out a lull, at less cost than asking for one.
func (n *Network) Busy() bool { return n.head != n.tail || n.Tap != nil || n.Thorough }

// Lull is the last moment up to which nothing will happen but what the firing timer sets off.
func (n *Network) Lull() clock.Time {
	if n.Busy() {
		return n.clock.Now()
	}
	return n.clock.UndisturbedUntil()
}

// Claim reports false if another connection on the same path has claimed this instant. The two would have
// to take turns at the path's draws.
func (c *Conn) Claim(now clock.Time) bool {
	free := c.path.claimed != now
	c.path.claimed = now
	return free
}

// Reader is the process at the other end, if it would read a message at once, and a round trip takes less
// than some time. It is nil otherwise.
func (c *Conn) Reader(within clock.Time) Receiver {
	if !c.reliable && !c.mayBeAlone || c.path.longestRoundTrip >= within || c.peer.state != open || c.peer.home.frozen {
		return nil
	}
	return c.peer.receiver
}

// Exchange passes a request to a Reader, and its reply back. It reports false, and has done nothing, if one
// of their packets would be lost.
func (c *Conn) Exchange(request, reply wire.Kind) (arrived, answered clock.Time, ok bool) {
	n, out, back := c.network, c.path, c.path.back
	now := c.clock.Now()
	if c.reliable {
		arrived = now + out.drawDelay()
		answered = arrived + back.drawDelay()
	} else if arrived, answered, ok = c.exchangeAlone(now); !ok {
		return 0, 0, false
	}
	c.lastArrival, c.peer.lastArrival = arrived, answered
	n.count(c.peer, request, arrived)
	n.count(c, reply, answered)
	return arrived, answered, true
}

func (c *Conn) exchangeAlone(now clock.Time) (arrived, answered clock.Time, ok bool) {
	out, back := c.path, c.path.back
	outBefore, backBefore := out.random, back.random
	arrived, there := out.carry(now)
	answered, here := back.carry(arrived)
	acknowledged, ok := out.carry(answered)
	if !there || !here || !ok || acknowledged >= now+minRTO || !c.peer.mayBeAlone {
		out.random, back.random = outBefore, backBefore
		return 0, 0, false
	}
	c.noteAcknowledged(answered - now)
	c.peer.noteAcknowledged(acknowledged - arrived)
	return arrived, answered, true
}

// Pass is Exchange for a message that gets no reply.
func (c *Conn) Pass(kind wire.Kind) (arrived clock.Time, ok bool) {
	n, out, back := c.network, c.path, c.path.back
	now := c.clock.Now()
	if c.reliable {
		arrived = now + out.drawDelay()
	} else {
		outBefore, backBefore := out.random, back.random
		var there bool
		arrived, there = out.carry(now)
		acknowledged, ok := back.carry(arrived)
		if !there || !ok || acknowledged >= now+minRTO {
			out.random, back.random = outBefore, backBefore
			return 0, false
		}
		c.noteAcknowledged(acknowledged - now)
	}
	c.lastArrival = arrived
	n.count(c.peer, kind, arrived)
	return arrived, true
}
