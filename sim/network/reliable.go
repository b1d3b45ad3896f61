package network

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// On a path that drops nothing, a message only has to wait: in a lane if the delay is fixed, and else
// on a timer of its own.

type packet struct {
	to      *Conn
	message wire.Message
}

// delayedPacket is a packet with a delay of its own.
type delayedPacket struct {
	packet
	sent  clock.Time
	timer clock.Timer
}

func (p *path) reliable() bool { return !p.cutEitherWay() && p.Loss == 0 && p.back.Loss == 0 }

// sendReliably is for a connection that has no lane yet.
func (c *Conn) sendReliably(message wire.Message) {
	n := c.network
	now := n.clock.Now()
	c.window, c.probeAcks, c.estimate.smoothed = initialWindow, 0, 0
	if c.path.Jitter == 0 && now+c.path.Latency > c.lastArrival {
		c.lane = n.lane(c.path.Latency)
		c.Send(message)
		return
	}
	arrival := c.lastArrival + 1
	if now != c.lastSend {
		drawn, _ := c.path.carry(now)
		arrival = max(arrival, drawn)
	}
	c.lastSend, c.lastArrival = now, arrival
	s := n.newDelayedPacket()
	s.to, s.message, s.sent = c.peer, message, now
	n.clock.Set(&s.timer, arrival)
}

func (n *Network) newDelayedPacket() *delayedPacket {
	if last := len(n.sparePackets) - 1; last >= 0 {
		s := n.sparePackets[last]
		n.sparePackets = n.sparePackets[:last]
		return s
	}
	s := &delayedPacket{}
	s.timer.Fire = func() {
		n.sparePackets = append(n.sparePackets, s) // first, so that a reply can take over the timer
		s.arriveNow(s.sent)
	}
	return s
}

func (n *Network) lane(delay clock.Time) *clock.Lane[packet] {
	for _, lane := range n.lanes[:n.lanesUsed] {
		if lane.Delay() == delay {
			return lane
		}
	}
	if n.lanesUsed == len(n.lanes) {
		n.lanes = append(n.lanes, clock.NewLane(n.clock, delay, arrive))
	} else {
		n.lanes[n.lanesUsed].Reset(delay)
	}
	n.lanesUsed++
	return n.lanes[n.lanesUsed-1]
}

// arrive delivers a message that went by lane. Its first case is arriveNow's, made quick.
func arrive(p *packet) {
	c := p.to
	if c.receiver != nil && !c.home.frozen && c.network.Tap == nil {
		c.count(p.message.Kind)
		c.receiver.Receive(p.message)
		return
	}
	p.arriveNow(c.network.clock.Now() - c.path.back.Latency)
}

func (p packet) arriveNow(sent clock.Time) {
	switch c := p.to; {
	case c.receiver != nil:
		c.deliver(p.message, sent)
	case p.message.Kind == wire.Closed:
	case c.home.up:
		c.answerWithReset()
	case c.peer.state != gone:
		// The host went down meanwhile, so the sender is left with data that nobody acknowledges.
		c.peer.startTransfer().send(p.message)
	}
}
