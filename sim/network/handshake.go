package network

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// handshake is the part of a transfer that sets the connection up.
type handshake struct {
	tries    int
	accepted bool
	listens  int // which process accepted
}

func (t *transfer) connect() {
	t.handshake = handshake{}
	t.sendSyn()
	t.schedule()
}

func (t *transfer) sendSyn() {
	c, n := t.conn, t.conn.network
	if t.tries > synRetries+n.SynLinearTimeouts {
		c.fail(wire.TimedOut)
		return
	}
	if at, ok := c.path.carry(n.clock.Now()); ok {
		t.flights.Push(flight{at: at})
	}
	t.retryAt = n.kernelTimer(min(initialRTO<<max(0, t.tries-n.SynLinearTimeouts), maxRTO))
	t.tries++
}

func (t *transfer) synArrived(now clock.Time) {
	remote := t.conn.Remote()
	if !remote.up {
		return
	}
	if at, ok := t.conn.path.back.carry(now); ok && t.acks.Len() == 0 {
		t.accepted, t.listens = remote.listener != nil && remote.listener.Listens(t.conn), remote.listens
		t.acks.Push(ack{at: at})
	}
}

func (t *transfer) synAnswered(now clock.Time) {
	c, remote := t.conn, t.conn.Remote()
	if !t.accepted {
		c.fail(wire.Refused)
		return
	}
	t.flights.Clear()
	t.retryAt = clock.Never
	c.state, c.peer = open, remote.newConn(c.path.back, open)
	c.peer.peer, c.peer.Dialling = c, c.Dialling
	if remote.listens == t.listens {
		c.peer.receiver = remote.listener.Accept(c.peer)
	} else {
		c.peer.forget()
	}
	t.sendWaiting(now)
	c.deliver(wire.Message{Kind: wire.Connected}, now)
}
