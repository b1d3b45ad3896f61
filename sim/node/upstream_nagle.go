package node

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// nagle is Nagle's algorithm on a replica's socket: its kernel keeps back an ACK until TCP has
// acknowledged the one before, which slows WAIT on a long link. Redis turns it off when it makes a
// client of the link, after a full sync. A partial resync reuses the old client, and so leaves it on.
// Valkey always leaves it on.
type nagle struct {
	on, inFlight bool
	answerable   clock.Time // whatever arrives from then on acknowledges what is in flight
	held         []wire.Message
}

// delayedAck is how long Linux waits for data to carry an acknowledgement.
const delayedAck = 40 * clock.Millisecond

func (u *upstream) sendOrHold(ack wire.Message) {
	n, d := &u.nagle, u.data
	n.held = append(n.held, ack)
	if due := n.answerable + delayedAck; n.inFlight && d.Now() < due {
		d.Clock.Set(d.nagleTimer, due)
	} else {
		u.sendHeld()
	}
}

// sendHeld is for when nothing is in flight any more.
func (u *upstream) sendHeld() {
	n, d := &u.nagle, u.data
	if n.inFlight = len(n.held) > 0; !n.inFlight {
		return
	}
	for _, ack := range n.held {
		u.conn.Send(ack)
	}
	n.held, n.answerable = n.held[:0], d.Now()+u.conn.RoundTrip()
	d.Clock.Stop(d.nagleTimer)
}

func (u *upstream) endNagle() {
	u.sendHeld()
	u.nagle = nagle{}
}
