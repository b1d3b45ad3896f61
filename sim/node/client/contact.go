package client

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// contact is one sentinel that the client knows of, and the connection on which it is asked.
type contact struct {
	socket
	finder   *finder
	listener listener

	busy        bool
	retries     int
	dialRetries int
}

func newContact(f *finder) *contact {
	c := &contact{finder: f}
	c.init(f.client.m, c, f.client.config.SentinelUser, f.client.config.SentinelPassword)
	c.listener.finder = f
	c.listener.init(f.client.m, &c.listener, f.client.config.SentinelUser, f.client.config.SentinelPassword)
	return c
}

func (c *contact) forget() {
	c.socket.forget()
	c.listener.forget()
	c.busy, c.listener.started = false, false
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

func (c *contact) opened() { c.ask(c.finder.request) }

func (c *contact) received(reply wire.Message) {
	c.busy = false
	if !c.config.Lookup.KeepsConnection {
		c.close()
	}
	c.finder.heard(c, foundIn(reply))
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
	case !c.established && c.dialRetries < c.config.Dialing.Retries:
		c.dialRetries++
		c.after(sleep(c.m, clock.Of(c.config.Dialing.Pause)), c.attempt)
	case c.retries < c.config.Lookup.Retries:
		c.retries++
		c.dialRetries = 0
		c.after(backoff(c.m, &c.config.Lookup.Backoff, c.retries), c.attempt)
	default:
		c.busy = false
		c.finder.heard(c, nil)
	}
}
