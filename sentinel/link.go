package sentinel

import (
	"github.com/sentsim/sentsim/internal/ring"
)

// link is the connections to one server: one for commands and, to a data node, one for hellos.
type link struct {
	lastHeard        Millis // on the subscription
	group            *group // whose hellos the subscription brings
	hellos, commands Conn

	sentinel     *Sentinel
	pending      int    // commands on the command connection that have no reply yet
	waitingSince Millis // the oldest PING without a valid reply; 0 if there is none
	lastPing     Millis
	lastReply    Millis // to a PING, of any kind
	lastValid    Millis
	lastDial     Millis
	users        []*instance
	// disconnected means that a connection has no socket. One that hangs in connect has one.
	disconnected bool
	lastStatus   Status
	linkShortcuts
}

// Conn is one connection of a sentinel. The host reports to it what comes back.
type Conn struct {
	link     *link
	socket   Socket // nil while there is none
	dialled  Millis
	awaiting ring.Ring[awaited]
}

type awaited struct {
	by       int16 // index in link.users; -1 once that instance is dropped
	kind     RequestKind
	commands int8 // that count towards link.pending
}

func newLink(g *group) *link {
	l := &link{sentinel: g.sentinel, group: g, disconnected: true}
	l.commands.link, l.hellos.link = l, l
	l.startWaiting(g.sentinel.now)
	return l
}

// startWaiting makes a server that is never reached go down, down-after from now.
func (l *link) startWaiting(now Millis) {
	l.waitingSince, l.lastValid, l.lastReply, l.lastPing, l.lastStatus = now, now, now, 0, OK
}

func (l *link) release(user *instance) (last bool) {
	userIndex, moved := user.userIndex, l.users[len(l.users)-1]
	for i := range l.commands.awaiting.Len() {
		switch request := l.commands.awaiting.At(i); request.by {
		case userIndex:
			request.by = -1
		case moved.userIndex:
			request.by = userIndex
		}
	}
	l.users[userIndex], moved.userIndex = moved, userIndex
	l.users = l.users[:len(l.users)-1]
	if len(l.users) == 0 {
		l.close()
	}
	return len(l.users) == 0
}

func (l *link) close() {
	l.commands.close()
	l.hellos.close()
}

// reconnect opens what is missing, at most once in a PING period.
func (inst *instance) reconnect() {
	l, s := inst.link, inst.link.sentinel
	if inst.addr.Port == 0 || s.now-l.lastDial < s.periods.Ping {
		return
	}
	l.lastDial = s.now
	if l.commands.socket == nil && s.options.ResolveHostnames {
		if at, ok := s.locate(Addr{inst.name, inst.addr.Port}); ok && at != inst.location {
			inst.location = at
			inst.group.changed()
		}
	}
	if inst.ip == "" {
		inst.dialEmptyAddress()
		return
	}
	if l.commands.socket == nil {
		l.pending = 0
		inst.dial(&l.commands, "cmd")
		inst.ping()
	}
	if inst.role != Peer && l.hellos.socket == nil {
		inst.dial(&l.hellos, "pubsub")
		l.hellos.send(inst, Request{Kind: Subscribe, Args: inst.group.plainArgs()}, 0)
	}
	l.disconnected = false
	l.changed()
}

// dialEmptyAddress is for a name that has never resolved. Redis dials its empty address all the same, and
// the client library takes that for a name: each connection fails one look-up for IPv4 and one for IPv6.
func (inst *instance) dialEmptyAddress() {
	for range pick(inst.role == Peer, 2, 4) {
		inst.link.sentinel.host.Resolve("", true)
	}
}

func (inst *instance) dial(c *Conn, name string) {
	s, auth := inst.link.sentinel, inst.group.Auth
	if inst.role == Peer {
		if auth = s.options.PeerAuth; auth.Password == "" {
			auth = Credentials{Password: s.options.RequirePass}
		}
	}
	c.socket, c.dialled = s.host.Dial(Addr{inst.ip, inst.addr.Port}, c), s.now
	var commands int8
	if c == &inst.link.commands {
		if commands = 1; auth.Password != "" {
			commands++
		}
	}
	c.send(inst, Request{Kind: Greet, Args: s.greetArgs(auth, name, inst.group.Renames)}, commands)
}

// plainArgs are for a request that has no arguments of its own.
func (g *group) plainArgs() *Args {
	if g.Renames == nil {
		return nil
	}
	return &Args{Renames: g.Renames}
}

func (c *Conn) send(by *instance, request Request, commands int8) {
	c.link.pending += int(commands)
	c.awaiting.Push(awaited{by.userIndex, request.Kind, commands})
	c.socket.Send(request)
}

// command sends a request that stands for so many commands, if there is a command connection.
func (inst *instance) command(kind RequestKind, args Args, commands int8) {
	if c := &inst.link.commands; c.socket != nil {
		args.Renames = inst.group.Renames
		c.send(inst, Request{Kind: kind, Args: &args}, commands)
	}
}

func (c *Conn) close() {
	if c.socket == nil {
		return
	}
	c.socket.Close()
	c.Broken()
	if c == &c.link.commands {
		c.link.pending = 0
	}
}

// Broken reports that the connection was refused, was reset or has ended. The host closes the socket.
func (c *Conn) Broken() {
	c.socket, c.link.disconnected = nil, true
	c.awaiting.Clear()
	c.link.changed()
}

// Reply reports the reply to the oldest request that has none yet.
func (c *Conn) Reply(now Millis, reply Reply) {
	l := c.link
	l.sentinel.now = now
	if c.awaiting.Len() == 0 {
		return
	}
	request := c.awaiting.Pop()
	l.beforeReply()
	l.pending -= int(request.commands)
	if request.by < 0 {
		return
	}
	inst := l.users[request.by]
	switch {
	case request.kind == Ping:
		inst.pingAnswered(reply.Status)
	case reply.Status != OK:
		if request.kind == Subscribe {
			c.close()
		}
	case request.kind == Publish:
		inst.published = now
	case request.kind == Subscribe:
		l.lastHeard = now
	case request.kind == GetInfo && reply.Info != nil:
		inst.readInfo(reply.Info)
	case request.kind == AskPeer && reply.Answer != nil:
		inst.storeAnswer(reply.Answer)
	}
	inst.afterReply(request.kind)
}

// Hello reports a message on a subscription; it is nil if the message was malformed. The result is
// false if the sentinel has done no more than note the time, as it does for nearly all.
func (c *Conn) Hello(now Millis, hello *Hello) (acted bool) {
	l := c.link
	mustRead := l.beforeHello(now, hello)
	l.lastHeard = now
	if mustRead && hello != nil && hello.ID != l.sentinel.id {
		l.sentinel.Hello(now, hello)
	}
	return mustRead
}
