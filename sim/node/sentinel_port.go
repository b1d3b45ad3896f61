package node

import (
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/wire"
)

const defaultKeepalive = 300 * clock.Second

// visitor is a connection to a sentinel's own port, from a peer or a client.
type visitor struct {
	host          *Sentinel
	conn          *network.Conn
	authenticated bool
}

func (s *Sentinel) accept(conn *network.Conn) network.Receiver {
	conn.SetKeepalive(serverKeepalive(defaultKeepalive))
	return &visitor{host: s, conn: conn, authenticated: s.state.Options().RequirePass == ""}
}

func (v *visitor) Receive(m wire.Message) {
	s := v.host
	if m.Kind == wire.Closed {
		v.conn.Close()
		s.subscribers = remove(s.subscribers, v)
		return
	}
	if reply := v.answer(m); s.behind || s.hasLeftovers() {
		s.queue(v.conn, reply)
		s.carryOut()
	} else {
		v.conn.Send(reply)
	}
}

func (v *visitor) answer(m wire.Message) wire.Message {
	s := v.host
	switch {
	case m.Kind == wire.Greet:
		return wire.ReplyWith(authenticate(&v.authenticated, s.state.Options().RequirePass, m.Args()))
	case m.Body != nil && !understands(nil, m):
		return wire.ReplyWith(wire.Err)
	case !v.authenticated:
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
		s.subscribers = append(s.subscribers, v)
	default:
		return wire.ReplyWith(wire.Err)
	}
	return wire.ReplyWith(wire.OK)
}
