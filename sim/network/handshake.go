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
	dialled  clock.Time
	asleep   bool // the other host is down, so no timer is set for each SYN
	unsent   unsent
}

// longestSleep is less than the kernel takes to give up.
const longestSleep = 60 * clock.Second

func (t *transfer) connect() {
	now := t.conn.clock.Now()
	t.handshake = handshake{dialled: now, asleep: !t.conn.Remote().up, unsent: t.unsent.emptied()}
	if t.asleep {
		t.retryAt = now + longestSleep
	} else {
		t.sendSyn()
	}
	t.schedule()
}

// wakeDiallers is for a host that comes up.
func (e *Endpoint) wakeDiallers() {
	for _, p := range e.outgoing {
		for _, c := range p.to.conns {
			if c.path == p.back && c.state == connecting && c.transfer.asleep {
				c.transfer.wake()
				c.transfer.schedule()
			}
		}
	}
}

// wake works out the SYNs so far. The last of them may still be on its way.
func (t *transfer) wake() {
	now, last := t.conn.clock.Now(), t.dialled
	for t.countSyn(last); t.retryAt <= now; t.countSyn(last) {
		last = t.retryAt
	}
	if at, ok := t.conn.path.carry(last); ok && at > now {
		t.flights.Push(flight{at: at})
	}
	t.asleep = false
}

func (t *transfer) sendSyn() {
	c, n := t.conn, t.conn.network
	if t.asleep {
		t.wake()
		return
	}
	if t.tries > synRetries+n.SynLinearTimeouts {
		c.fail(wire.TimedOut)
		return
	}
	if at, ok := c.path.carry(n.clock.Now()); ok {
		t.flights.Push(flight{at: at})
	}
	t.countSyn(n.clock.Now())
}

func (t *transfer) countSyn(sent clock.Time) {
	n := t.conn.network
	t.retryAt = n.kernelTimerFrom(sent, min(initialRTO<<max(0, t.tries-n.SynLinearTimeouts), maxRTO))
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
	for _, write := range t.unsent.writes {
		t.queue.Push(segment{message: t.unsent.messages[write.message], written: t.dialled + clock.Time(write.after)})
	}
	t.sendWaiting(now)
	c.deliver(wire.Message{Kind: wire.Connected}, now)
}
