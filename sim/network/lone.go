package network

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// lone is a shortcut for a lossy path. Most packets there travel alone, and they and their acknowledgement
// get through before any time-out, so that all a transfer would leave behind is one sample of the round
// trip. At the first sign of anything else, both ends get the transfers that they would have had by then.
// A draw that shows such a sign is taken back, for the transfer to make again.
type lone struct {
	messages         [3]wire.Message
	count, delivered int // count is 0 if there is no such packet
	sent             clock.Time
	landing, landed  bool
}

// allowLone is for an open connection that has no transfer at either end.
func (c *Conn) allowLone() {
	if c.lone == nil {
		c.lone = &lone{}
	}
	c.mayBeAlone = true
	c.startEstimating()
}

// sendAlone reports false if it has done nothing.
func (c *Conn) sendAlone(message wire.Message) bool {
	l, now := c.lone, c.clock.Now()
	if l.count > 0 {
		if l.sent != now || l.count == len(l.messages) {
			return false
		}
		l.messages[l.count] = message
		l.count++
		return true
	}
	l.messages[0] = message
	before := c.path.random
	at, ok := c.path.carry(now)
	if at = max(at, c.lastArrival+1); !ok || at >= now+minRTO {
		c.path.random = before
		return false
	}
	l.count, l.delivered, l.sent, l.landed, c.lastArrival = 1, 0, now, false, at
	c.launch()
	return true
}

func (c *Conn) landAlone(now clock.Time) {
	l, receiving := c.lone, c.peer
	if receiving.receiver == nil || receiving.state == gone {
		c.startTransfer().land(now)
		return
	}
	if receiving.hasLone() && receiving.lone.landed {
		receiving.acknowledgeLone(now)
	}
	packet := flight{at: now, sent: l.sent, to: int64(l.count)}
	l.landing, l.landed = true, true
	for l.delivered < l.count && receiving.receiver != nil {
		l.delivered++
		receiving.deliver(l.messages[l.delivered-1], l.sent)
	}
	if c.transfer != nil || !c.answerLone(now) {
		t := c.startTransfer()
		t.deliverArrived(now, packet)
		t.endLanding()
	}
	l.landing = false
}

// answerLone reports whether the acknowledgement will come in time.
func (c *Conn) answerLone(now clock.Time) bool {
	deadline, receiving, back := c.lone.sent+minRTO, c.peer, c.path.back
	if receiving.hasLone() && receiving.lone.sent == now {
		return receiving.lastArrival < deadline // it rides on the reply
	}
	before := back.random
	if at, ok := back.carry(now); ok && at < deadline {
		c.acknowledgeLone(at)
		return true
	}
	back.random = before
	return false
}

func (c *Conn) acknowledgeLone(at clock.Time) {
	c.lone.count = 0
	c.noteAcknowledged(at - c.lone.sent)
}

func (c *Conn) hasLone() bool { return c.lone != nil && c.lone.count > 0 }

// endLone gives a lone packet its transfer. That needs no timer yet: a packet is on its way or landing.
func (c *Conn) endLone() {
	c.mayBeAlone = false
	if !c.hasLone() {
		return
	}
	l, t := c.lone, c.newTransfer()
	for _, message := range l.messages[:l.count] {
		t.queue.Push(segment{message: message, written: l.sent, lastTry: l.sent, arrived: l.landed, deliveredAt: c.lastArrival})
	}
	t.sent, t.delivered, t.lastSend, t.running, l.count = t.end(), int64(l.delivered), l.sent, l.landing, 0
	if t.restartTimer(l.sent); l.landed {
		t.lastEcho = l.sent
	} else {
		t.flights.Push(flight{at: c.lastArrival, sent: l.sent, to: t.sent})
	}
}
