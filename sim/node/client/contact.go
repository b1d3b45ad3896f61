package client

import (
	"cmp"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// contact is one sentinel that the client knows of, and the connection on which it is asked.
type contact struct {
	socket
	finder   *finder
	listener listener

	busy        bool
	spareTry    bool        // valkey-go dials the sentinel that it lost once to learn its state, and once to ask it
	shunned     bool        // it is left out of look-ups
	answer      *wire.Found // kept during the extra round trips
	trips       int
	retries     int
	dialRetries int
}

func newContact(f *finder) *contact {
	c := &contact{finder: f}
	c.initForSentinel(f.client.m, c)
	c.listener.contact = c
	c.listener.initForSentinel(f.client.m, &c.listener)
	return c
}

func (c *contact) forget() {
	c.socket.forget()
	c.spareTry = false
	c.listener.forget()
	c.busy, c.shunned, c.listener.started, c.listener.first = false, false, false, false
}

// inquire asks for the master, and later tells the finder what came of it.
func (c *contact) inquire() {
	c.busy, c.retries, c.dialRetries = true, 0, 0
	c.attempt()
}

func (c *contact) attempt() {
	if c.usable {
		c.opened()
	} else {
		c.open(c.addr, c.connectDeadline())
	}
}

func (c *contact) awaitsReply() bool { return c.conn != nil && c.established }

func (c *contact) cancel() {
	c.busy = false
	c.close()
}

func (c *contact) opened() {
	c.answer, c.trips = nil, 0
	c.ask(c.finder.request)
}

func (c *contact) received(reply wire.Message) {
	found := cmp.Or(c.answer, foundIn(reply))
	if found != nil && c.trips < c.config.Lookup.ExtraTrips && c.finder.asksInFull(c) {
		c.answer, c.trips = found, c.trips+1
		c.ask(c.finder.request)
		return
	}
	c.busy, c.spareTry = false, false
	if !c.config.Lookup.KeepsConnection {
		c.close()
	}
	c.finder.heard(c, found)
}

func foundIn(reply wire.Message) *wire.Found {
	if reply.Body == nil {
		return nil
	}
	return reply.Body.Found
}

func (c *contact) ended(string) {
	switch {
	case !c.busy:
	case c.spareTry:
		c.spareTry = false
		c.attempt()
	case !c.established && c.dialRetries < c.config.Dialing.Retries:
		c.dialRetries++
		c.after(sleep(c.m, clock.Of(c.config.Dialing.Pause)), c.attempt)
	case c.retries < c.config.Lookup.Retries && (c.established || c.config.Lookup.Order != scenarios.Shuffled):
		c.retries++
		c.dialRetries = 0
		c.after(backoff(c.m, new(cmp.Or(c.config.Lookup.Backoff, c.config.Backoff)), c.retries), c.attempt)
	default:
		c.busy = false
		c.finder.heard(c, nil)
	}
}
