package network

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

type connState uint8

const (
	connecting connState = iota
	open
	orphaned // closed by its process, while the kernel still has data to get across
	gone     // unknown to the kernel
)

// Conn is one end of a connection.
type Conn struct {
	// These are all that most messages touch, and fill one cache line.
	fixedDelay  clock.Time // set while sending is just a matter of waiting so long
	peer        *Conn
	receiver    Receiver // nil once the process has closed it
	network     *Network
	clock       *clock.Clock // the network's, one load nearer
	salt        uint64       // odd, and as good as random: it tells connections apart in the digest
	lastArrival clock.Time   // of what was last sent; nothing may overtake it

	reliable   bool // set while sending is a matter of waiting, be that for a drawn time
	mayBeAlone bool // set while the path is lossy, and neither end has a transfer
	state      connState
	lastSend   clock.Time // of the last packet whose delay was drawn
	path       *path
	transfer   *transfer // nil if nothing is unacknowledged
	lone       *lone
	home       *Endpoint
	window     int // congestion window, in packets
	probeAcks  int // acknowledgements still needed to tell what came of the last tail-loss probe
	estimate   roundTripEstimate

	id    uint64 // in the order of making
	index int    // in home.conns
	Dialling
	keepalive Keepalive
	prober    *prober
	_         [40]byte // to 256 bytes, which Go places at the start of a cache line
}

// Local is the endpoint at this end.
func (c *Conn) Local() *Endpoint { return c.home }

// Remote is the endpoint at the other end.
func (c *Conn) Remote() *Endpoint { return c.path.to }

// RoundTrip is the usual time from sending to the acknowledgement, if that is not delayed.
func (c *Conn) RoundTrip() clock.Time { return c.path.roundTrip() }

// Send always succeeds, and proves nothing. Messages sent at one instant share a packet.
func (c *Conn) Send(message wire.Message) {
	n, now := c.network, c.clock.Now()
	if at := now + c.fixedDelay; c.fixedDelay > 0 && n.fitsLast(at) {
		p := n.addLast(at)
		p.sent, p.to, p.message, c.lastArrival = now, c.peer, message, at
		return
	}
	c.send(message)
}

func (c *Conn) send(message wire.Message) {
	switch {
	case c.reliable:
		c.sendReliably(message)
	case c.mayBeAlone && c.sendAlone(message):
	case c.state == connecting:
		c.transfer.unsent.add(message, c.clock.Now()-c.transfer.dialled)
	case c.state != open:
	case !c.mayBeAlone && c.settle():
		c.send(message)
	default:
		c.startTransfer().send(message)
	}
}

// settle finds a way of sending that needs no transfer, if there is one.
func (c *Conn) settle() bool {
	switch {
	case c.transfer != nil:
	case c.path.reliable() && !c.timesOutEarly():
		c.reliable, c.window, c.probeAcks, c.estimate.smoothed = true, initialWindow, 0, 0
	case !c.path.reliable() && c.peer.transfer == nil && !c.network.Thorough:
		c.allowLone()
	}
	return c.reliable || c.mayBeAlone
}

// unsettle has the next Send look at the connection and its path anew. After it, whatever is
// unacknowledged is in a transfer.
func (c *Conn) unsettle() {
	c.reliable, c.fixedDelay = false, 0
	if c.endLone(); c.peer != nil {
		c.peer.endLone()
	}
}

func (c *Conn) land(now clock.Time) {
	if c.transfer != nil {
		c.transfer.land(now)
	} else {
		c.landAlone(now)
	}
}

// Close is close(2): what was sent is still delivered if it can be, and then the end of the stream.
// A connection that was not yet established delivers nothing.
func (c *Conn) Close() {
	c.receiver = nil
	switch c.state {
	case connecting:
		c.discard()
	case open:
		if c.peer.receiver != nil {
			c.Send(ending(wire.EndOfStream))
		}
		c.unsettle()
		c.state = orphaned
		if c.transfer == nil {
			c.forget()
		}
	}
}

// Abort closes with a reset, which is not retransmitted, and discards what is unsent.
func (c *Conn) Abort() {
	c.receiver = nil
	if c.state == open {
		c.sendReset()
	}
	c.discard()
}

func ending(why wire.Ending) wire.Message { return wire.Message{Kind: wire.Closed, N: int64(why)} }

// fail ends the connection from the kernel's side and tells the process.
func (c *Conn) fail(why wire.Ending) {
	receiver := c.receiver
	c.discard()
	if receiver != nil {
		// The process may be stopped, and reads of the end only after what came before it.
		c.receiver = receiver
		c.deliver(ending(why), c.clock.Now())
	}
}

// discard drops this end and tells nobody. Packets that have left still arrive.
func (c *Conn) discard() {
	c.receiver = nil
	if c.state == gone {
		return
	}
	c.forget()
	if c.transfer != nil {
		c.transfer.abandon()
	}
	if c.peer != nil {
		c.peer.startProbing()
	}
}

func (c *Conn) forget() {
	c.unsettle()
	c.state = gone
	conns := c.home.conns
	last := conns[len(conns)-1]
	conns[c.index], last.index = last, c.index
	c.home.conns = conns[:len(conns)-1]
	c.stopProbing()
}

// answerWithReset answers data for a socket that no process holds.
func (c *Conn) answerWithReset() {
	if c.unsettle(); c.transfer != nil {
		c.transfer.acknowledgeDelivered(c.clock.Now())
	}
	c.sendReset()
	c.discard()
}

func (c *Conn) sendReset() {
	if at, ok := c.path.carry(c.clock.Now()); ok && c.peer.state != gone {
		c.peer.startTransfer().expectReset(max(at, c.lastArrival+1))
	}
}

// deliver gives a message to the process, or buffers it while the process is stopped.
func (c *Conn) deliver(message wire.Message, sent clock.Time) {
	if c.home.frozen {
		c.home.buffer(packet{sent: sent, to: c, message: message})
		return
	}
	n := c.network
	if n.Tap != nil {
		n.Tap(c, message, sent)
	}
	n.count(c, message.Kind, n.clock.Now())
	c.receiver.Receive(message)
}

func (n *Network) count(to *Conn, kind wire.Kind, at clock.Time) {
	n.digest += uint64(at) * (to.salt + 2*uint64(kind))
	n.delivered++
}
