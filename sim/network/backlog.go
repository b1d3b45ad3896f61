package network

import (
	"cmp"
	"slices"
)

// backlog is the input of a frozen process, kept as an event loop finds it. One pass of that loop takes
// the connections that are readable at its start, and reads from each all that has come by its turn.
type backlog struct {
	unread  map[*Conn][]packet
	ready   []*Conn  // the keys of unread, as they became readable
	inPass  int      // how many of those belong to the present pass
	reading []packet // read from one connection, and not yet handled
	newest  uint64   // the id of the last connection made anywhere before the freeze
}

func (b *backlog) buffer(next packet) {
	if b.unread == nil {
		b.unread = map[*Conn][]packet{}
	}
	earlier := b.unread[next.to]
	if earlier == nil {
		b.ready = append(b.ready, next.to)
	}
	b.unread[next.to] = append(earlier, next)
}

// InPass reports whether the last Thaw was cut short.
func (b *backlog) InPass() bool { return b.inPass > 0 || len(b.reading) > 0 }

// startPass puts last the connections that the process has yet to accept.
func (b *backlog) startPass() {
	unaccepted := func(c *Conn) int {
		if c.id > b.newest {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(b.ready, func(x, y *Conn) int { return cmp.Compare(unaccepted(x), unaccepted(y)) })
	b.inPass = len(b.ready)
}

// Thaw hands over the buffered input, until the process is frozen again. The Thaw after that only
// finishes the pass, and the caller must then freeze the endpoint to keep what came meanwhile in order.
func (e *Endpoint) Thaw() {
	if !e.InPass() {
		e.startPass()
	}
	for e.frozen = false; !e.frozen && e.InPass(); {
		if len(e.reading) == 0 {
			c := e.ready[0]
			e.reading, e.ready, e.inPass = e.unread[c], e.ready[1:], e.inPass-1
			delete(e.unread, c)
		}
		next := e.reading[0]
		if e.reading = e.reading[1:]; next.to.receiver != nil {
			next.to.deliver(next.message, next.sent)
		}
	}
}
