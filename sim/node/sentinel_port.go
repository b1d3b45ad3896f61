package node

import (
	"slices"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/wire"
)

const defaultKeepalive = 300 * clock.Second

// sentinelSession is a connection to a sentinel's own port, from a peer or a client.
type sentinelSession struct {
	host *Sentinel
	caller
}

func (s *Sentinel) accept(conn *network.Conn) network.Receiver {
	conn.SetKeepalive(serverKeepalive(defaultKeepalive))
	c := &sentinelSession{host: s, caller: s.listener.newCaller(conn)}
	if s.listener.access.IdleTimeout > 0 {
		s.sessions = append(s.sessions, c)
	}
	return c
}

func (c *sentinelSession) close() {
	s := c.host
	c.conn.Close()
	s.subscribers, s.sessions = remove(s.subscribers, c), remove(s.sessions, c)
	if c.guest != nil {
		s.Gateway.Left(c.guest)
	}
}

func (s *Sentinel) closeIdle() {
	for _, c := range slices.Clone(s.sessions) {
		if s.listener.isIdle(&c.caller, c.subscribed) {
			c.close()
		}
	}
}

func (c *sentinelSession) Receive(m wire.Message) {
	s := c.host
	switch m.Kind {
	case wire.Closed:
		c.close()
		return
	case wire.Call:
		c.serveGuest(m)
		return
	}
	if reply := c.answer(m); s.behind || s.hasPendingWork() {
		s.queue(c.conn, reply)
		s.doPendingWork()
	} else {
		c.conn.Send(reply)
	}
}

func (c *sentinelSession) answer(m wire.Message) wire.Message {
	s := c.host
	if s.listener.restricted || m.Body != nil {
		if status := s.listener.permits(&c.caller, m, nil); status != wire.OK {
			return wire.ReplyWith(status)
		}
	}
	switch m.Kind {
	case wire.Greet:
		return wire.ReplyWith(s.listener.login(&c.caller, m.Args()))
	case wire.Ping:
		return wire.Pong
	case wire.Publish:
		s.state.Hello(s.WallMillis(), m.Hello)
	case wire.AskPeer:
		answer := s.state.Answer(s.WallMillis(), m.Args().Ask)
		s.Checker.Answered(s.Index, s.Now().Duration(), &answer)
		return wire.Message{Kind: wire.Reply, Body: &wire.Body{Answer: &answer, Args: m.Args()}}
	case wire.FindMaster:
		return wire.Message{Kind: wire.Reply, Body: &wire.Body{Found: s.state.Directions(m.Body.Group), Group: m.Body.Group}}
	case wire.SubscribeEvents:
		c.subscribed, s.subscribers = true, append(s.subscribers, c)
	default:
		return wire.ReplyWith(wire.Err)
	}
	return wire.ReplyWith(wire.OK)
}
