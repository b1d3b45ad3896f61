package node

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/wire"
)

const defaultKeepalive = 300 * clock.Second

// sentinelSession is a connection to a sentinel's own port, from a peer or a client.
type sentinelSession struct {
	host          *Sentinel
	conn          *network.Conn
	authenticated bool
}

func (s *Sentinel) accept(conn *network.Conn) network.Receiver {
	conn.SetKeepalive(serverKeepalive(defaultKeepalive))
	return &sentinelSession{host: s, conn: conn, authenticated: s.state.Options().RequirePass == ""}
}

func (c *sentinelSession) Receive(m wire.Message) {
	s := c.host
	if m.Kind == wire.Closed {
		c.conn.Close()
		s.subscribers = remove(s.subscribers, c)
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
	switch {
	case m.Kind == wire.Greet:
		return wire.ReplyWith(authenticate(&c.authenticated, s.state.Options().RequirePass, m.Args()))
	case m.Body != nil && !understands(nil, m):
		return wire.ReplyWith(wire.Err)
	case !c.authenticated:
		return wire.ReplyWith(wire.NoAuth)
	}
	switch m.Kind {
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
		s.subscribers = append(s.subscribers, c)
	default:
		return wire.ReplyWith(wire.Err)
	}
	return wire.ReplyWith(wire.OK)
}
