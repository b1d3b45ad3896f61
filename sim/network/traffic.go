package network

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

type packet struct {
	at, sent clock.Time
	to       *Conn
	message  wire.Message
}

// heldBySender is the kind of a packet whose messages are with its connection, which is then the sender's.
const heldBySender wire.Kind = 0

// traffic is the packets on their way, in the order of their arrival and, within an instant, of their
// sending. Mostly they are few, or arrive as they were sent, so a sorted list is the quickest queue.
type traffic struct {
	list       []packet // from head to tail
	head, tail int
	latest     clock.Time // no packet arrives after this
	overtaking wheel      // those that would have had to pass too many in the list
}

// mostPassed bounds the work of keeping the list sorted. A packet that would pass more is joined in the
// wheel by all that follow for its instant, so those in the list come first.
const mostPassed = 8

func (t *traffic) dropTraffic() {
	t.head, t.tail, t.latest = 0, 0, clock.Earliest
	t.overtaking.reset()
}

func (t *traffic) fitsLast(at clock.Time) bool {
	return at >= t.latest && uint(t.tail) < uint(len(t.list))
}

// addLast is add, for a packet that fitsLast.
func (t *traffic) addLast(at clock.Time) *packet {
	p := &t.list[t.tail]
	t.tail++
	t.latest, p.at = at, at
	return p
}

// add returns the place of a new packet, for the caller to fill in.
func (t *traffic) add(at clock.Time) *packet {
	if t.tail == len(t.list) {
		t.makeRoom()
	}
	list, i := t.list, t.tail
	if last := i - 1 - mostPassed; last >= t.head && list[last].at > at {
		return t.overtaking.add(at)
	}
	t.tail++
	t.latest = max(t.latest, at)
	for ; i > t.head && list[i-1].at > at; i-- {
		list[i] = list[i-1]
	}
	list[i].at = at
	return &list[i]
}

func (t *traffic) makeRoom() {
	waiting := t.list[t.head:t.tail]
	if len(waiting) >= t.head {
		t.list = make([]packet, max(2*len(t.list), 64))
	}
	t.head, t.tail = 0, copy(t.list, waiting)
}

// Next implements clock.Traffic.
func (n *Network) Next() clock.Time {
	if n.head == n.tail {
		return clock.Never
	}
	return min(n.list[n.head].at, n.overtaking.first)
}

// Deliver implements clock.Traffic.
func (n *Network) Deliver() {
	for n.head != n.tail { // what is in the wheel has later packets in the list
		p := &n.list[n.head]
		if first := n.overtaking.first; first < p.at {
			if !n.clock.Advance(first) {
				return
			}
			p = n.overtaking.take()
		} else {
			if !n.clock.Advance(p.at) {
				return
			}
			n.head++
		}
		switch c := p.to; {
		case p.message.Kind == heldBySender:
			c.land(p.at)
		case c.receiver != nil && (!n.anyFrozen || !c.home.frozen) && n.Tap == nil: // arrive's usual case, made quick
			n.count(c, p.message.Kind, p.at)
			c.receiver.Receive(p.message)
		default:
			p.arrive()
		}
	}
	n.head, n.tail = 0, 0
}
