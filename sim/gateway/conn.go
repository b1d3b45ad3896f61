package gateway

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/ring"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// MaxBacklog is the Backlog above which the caller should stop writing. Far above it, the connection is reset.
const (
	MaxBacklog   = 16 << 20
	resetBacklog = 4 * resp.MaxCommand
)

// Peer is the application's end of a connection. Its methods must not call the Gateway or a Conn.
type Peer interface {
	Connected()
	// Received gives bytes that the Peer may keep, but not change.
	Received(b []byte)
	// Closed is the last call.
	Closed(why wire.Ending)
}

// Conn is a connection from the application.
type Conn struct {
	gateway *Gateway
	player  *player // nil if it is only for Control
	peer    Peer    // nil once it is to hear no more
	id      int64
	socket  *network.Conn
	server  int // the node, or network.Nobody

	reader      resp.Reader
	backlog     int
	malformed   bool
	connected   bool
	spoke       bool
	accepted    bool // by the server, within MaxClients
	controlling bool // a SENTSIM waits for its reply
	proceeding  bool
	ended       bool
	dialledAt   clock.Time
	endedAt     clock.Time
	protocol    resp.Version // as the server last answered

	unsent, unanswered ring.Ring[*request]
	// A connection keeps its order, so the network only carries the news that the next of these is there.
	unread      ring.Ring[*request]
	outputs     ring.Ring[output]
	outputBytes int
	overflowed  bool // the outputs took too much, so both ends give up

	transaction struct{ open, writes bool }
	batch       []*write // those that a WAIT would be about
	beganWait   bool     // for the master, by dialling
}

// request is a command on its way. Both ends note in it what the verdict needs.
type request struct {
	command.Call       // the Spec is nil for a command that the gateway lacks
	malformed    error // in place of the words
	size         int
	isWrite      bool // it may write, and is not just queued
	sentAt       clock.Time

	blocked  *blockedCall
	refusal  string // the code of an error that is about the server, and not the command
	byMaster bool
	protocol resp.Version // after it; 0 if the model answered
	write    *write
	changes  []keyspace.Change
	stale    *staleRead
}

// output is a reply to the oldest request that has none, or else a message.
type output struct {
	bytes   resp.Reply
	answers bool
}

// Dial connects one of the Clients, or with no name the first, to a simulated address or host name.
func (g *Gateway) Dial(from string, to sentinel.Addr, peer Peer) *Conn {
	g.lastConn++
	c := &Conn{gateway: g, peer: peer, id: g.lastConn, server: network.Nobody, dialledAt: g.env.Clock.Now(), protocol: 2}
	i := slices.Index(g.clients, from)
	c.player = g.players[max(i, 0)]
	c.player.conns = append(c.player.conns, c)
	ip, found, took := g.env.Names.Resolve(to.Host)
	g.env.Clock.After(&clock.Timer{Fire: func() {
		if !found || !c.player.Running() || i < 0 && from != "" {
			c.end(wire.Refused)
			return
		}
		c.player.WhenAwake(func() { c.dial(ip, to.Port) })
	}}, took)
	return c
}

func (c *Conn) dial(ip string, port int) {
	if c.ended {
		return
	}
	keepalive := c.player.Node.Client.Keepalive
	c.socket = c.player.Endpoint.Dial(ip, network.Dialling{Port: port}, (*receiver)(c))
	c.socket.SetKeepalive(network.Keepalive{Idle: clock.Of(keepalive.Idle), Interval: clock.Of(keepalive.Interval), Count: keepalive.Count})
	c.server = c.socket.Remote().Node
	c.noteDial()
}

// Write takes bytes from the application, in pieces of any size.
func (c *Conn) Write(b []byte) {
	if c.peer == nil || c.malformed || c.gateway.ended {
		return
	}
	c.reader.Feed(b)
	for !c.malformed {
		words, err := c.reader.Next()
		if words == nil && err == nil {
			break
		}
		c.take(words, err)
	}
	c.proceed()
}

func (c *Conn) take(words []string, err error) {
	const overhead = 200
	r := &request{malformed: err, size: overhead}
	for _, word := range words {
		r.size += len(word) + 16
	}
	if err == nil {
		r.Call = command.Of(words...)
	} else {
		c.malformed, c.reader = true, resp.Reader{}
	}
	c.unsent.Push(r)
	if c.backlog += r.size; c.backlog > resetBacklog {
		c.malformed = true
		c.end(wire.Reset)
	}
}

// Backlog is about how many bytes the commands take that have no reply yet.
func (c *Conn) Backlog() int { return c.backlog }

// Close ends the connection after the commands that were written. The Peer hears nothing more.
func (c *Conn) Close() {
	c.peer = nil
	const handshake = 100 * clock.Millisecond // on loopback, bytes come before the simulated connection is there
	if c.unsent.Len() == 0 || !c.connected && c.gateway.env.Clock.Now() > c.dialledAt+handshake {
		c.end(wire.EndOfStream)
	}
	c.proceed()
}

// proceed is called between events, where Control may change the cluster.
func (c *Conn) proceed() {
	if c.proceeding || c.gateway.ended {
		return
	}
	c.proceeding = true
	if c.player == nil && !c.connected && c.peer != nil {
		c.connected = true
		c.peer.Connected()
	}
	for c.flush() {
		c.control(c.unsent.Pop())
	}
	c.proceeding = false
}

// flush sends what it can, and reports whether a command that stays on this side is due.
func (c *Conn) flush() (controlDue bool) {
	for !c.ended && c.connected && !c.controlling {
		switch {
		case c.unsent.Len() == 0 && c.peer == nil:
			c.end(wire.EndOfStream)
		case c.unsent.Len() == 0:
			return false
		case c.player == nil || (*c.unsent.At(0)).isControl():
			return c.unanswered.Len() == 0
		case c.player.Status() == record.Frozen:
			c.player.WhenAwake(c.resume)
			return false
		default:
			c.send(c.unsent.Pop())
		}
	}
	return false
}

// resume is proceed for inside an event.
func (c *Conn) resume() {
	if c.flush() {
		c.gateway.ready = append(c.gateway.ready, c)
	}
}

func (r *request) isControl() bool {
	return r.Spec == nil && r.malformed == nil && strings.EqualFold(r.Words[0], controlCommand)
}

func (c *Conn) send(r *request) {
	c.noteSent(r)
	if !c.spoke {
		c.spoke, c.gateway.unheard[c.id] = true, c
	}
	c.unanswered.Push(r)
	c.unread.Push(r)
	c.socket.Send(wire.Message{Kind: wire.Call, N: c.id})
}

// receiver is the Conn as the network sees it.
type receiver Conn

func (r *receiver) Receive(m wire.Message) {
	switch c := (*Conn)(r); m.Kind {
	case wire.Connected:
		if c.connected = true; c.peer != nil {
			c.peer.Connected()
		}
		c.noteConnected()
		c.resume()
	case wire.Closed:
		c.end(wire.Ending(m.N))
	case wire.Output:
		out := c.outputs.Pop()
		c.outputBytes -= len(out.bytes)
		c.deliver(out)
	case wire.WaitReply:
		c.noteWait(*c.unanswered.At(0), m.N)
		c.deliver(output{resp.Int(m.N), true})
	case wire.Reply:
		(*c.unanswered.At(0)).refusal = wire.Status(m.N).String()
		c.deliver(output{resp.Error(wire.Status(m.N).Text()), true})
	}
}

func (c *Conn) deliver(out output) {
	if c.peer != nil && len(out.bytes) > 0 {
		c.peer.Received(out.bytes)
	}
	if out.answers {
		r := c.unanswered.Pop()
		c.backlog, c.protocol = c.backlog-r.size, cmp.Or(r.protocol, c.protocol)
		c.noteAnswered(r)
		c.resume()
	}
}

func (c *Conn) end(why wire.Ending) {
	if c.ended || c.gateway.ended {
		return
	}
	c.ended, c.reader, c.unsent, c.outputs = true, resp.Reader{}, ring.Ring[*request]{}, ring.Ring[output]{}
	if c.socket != nil {
		c.socket.Close()
		c.endedAt = c.player.Now()
		c.noteEnded(why)
	}
	if c.player != nil {
		c.player.conns = without(c.player.conns, c)
	}
	if peer := c.peer; peer != nil {
		c.peer = nil
		peer.Closed(why)
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
