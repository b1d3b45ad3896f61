package network

import "github.com/sentsim/sentsim/sim/wire"

// On a path that drops nothing, a message only has to wait.

func (p *path) reliable() bool { return !p.cutEitherWay() && p.Loss == 0 && p.back.Loss == 0 }

func (c *Conn) sendReliably(message wire.Message) {
	n, path, now := c.network, c.path, c.clock.Now()
	at := c.lastArrival + 1
	switch {
	case c.fixedDelay > 0 || path.Jitter == 0 && now+path.Latency >= at:
		c.fixedDelay, at = path.Latency, now+path.Latency
	case now != c.lastSend:
		c.lastSend, at = now, max(at, now+path.drawDelay())
	}
	c.lastArrival = at
	p := n.add(at)
	p.sent, p.to, p.message = now, c.peer, message
}

// arrive is what comes of a packet that did not need a transfer.
func (p packet) arrive() {
	switch c := p.to; {
	case c.receiver != nil:
		c.deliver(p.message, p.sent)
	case p.message.Kind == wire.Closed:
	case c.home.up:
		c.answerWithReset()
	case c.peer.state != gone:
		// The host went down meanwhile, so the sender is left with data that nobody acknowledges.
		c.peer.startTransfer().send(p.message)
	}
}
