package node

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// listener is what data nodes and sentinels have in common as servers: it decides who may connect
// and, in login.go, who may do what.
type listener struct {
	m         *Machine
	access    *sentinel.Access
	open      func(*network.Conn) network.Receiver
	closeIdle func()

	accounts   []*account // the default user's first
	restricted bool       // there is a password, a user line or a timeout, so each request needs a look
	refusals   []refusal

	openTimer, idleTimer *clock.Timer
}

// refusal is one that still holds, as far as the server knows.
type refusal struct {
	record.Refusal
	peer    int
	request wire.Kind // Connected for the connection, and Greet for the login
}

func (l *listener) init(m *Machine, open func(*network.Conn) network.Receiver, closeIdle func()) {
	l.m, l.open, l.closeIdle, m.listener = m, open, closeIdle, l
	m.listeners = append(m.listeners, l)
	l.openTimer, l.idleTimer = m.NewTimer(func() { m.Endpoint.Listen(l) }), m.NewTimer(l.checkIdle)
}

// launchTime is the least that a server takes to open its port; it may take twice as long. However short,
// it means that a replica that dials the moment its master is killed is refused, and waits for its next cron.
const launchTime = 4 * clock.Millisecond

// launch opens the server's ports, and tells how soon. That makes a difference only to a restart.
func (l *listener) launch() clock.Time {
	m := l.m
	l.refusals = l.refusals[:0]
	if m.Now() <= 0 {
		m.Endpoint.Listen(l)
		return 0
	}
	took := launchTime + clock.Time(m.Random.Below(int64(launchTime)))
	m.Clock.After(l.openTimer, took)
	return took
}

// Listens implements network.Listener.
func (l *listener) Listens(dialled *network.Conn) bool {
	var reason record.RefusalReason
	switch a := l.access; {
	case l.isLocal(dialled, dialled.Local()):
		return true
	case l.m.Names.nodes[l.m.Index].closed:
		return false
	case dialled.BadSource:
		reason = record.UnusableSource
	case !a.Reachable():
		reason = record.NotBound
	case dialled.Port == 0 || dialled.Port != a.Port && dialled.Port != a.TLSPort:
		reason = record.NoSuchPort
	default:
		return true
	}
	l.refuse(dialled.Local().Node, wire.Connected, record.Refusal{Reason: reason, Port: dialled.Port})
	return false
}

// isLocal reports whether a connection is from a probe or a script in the server's own pod.
func (l *listener) isLocal(conn *network.Conn, from *network.Endpoint) bool {
	return conn.Trusted && from.Node == l.m.Index
}

// Accept implements network.Listener.
func (l *listener) Accept(conn *network.Conn) network.Receiver {
	a, reason := l.access, record.ProtectedMode
	switch tls := conn.Port == a.TLSPort; {
	case l.isLocal(conn, conn.Remote()):
		return l.open(conn)
	case tls && conn.Transport == network.PlainText:
		reason = record.NeedsTLS
	case !tls && conn.Transport == network.TLS:
		reason = record.NeedsPlainText
	case a.ProtectedMode && l.accounts[0].takesAnyPassword() && (l.m.Plan.Version != sentinel.Redis62 || len(a.Bind) == 0):
	default:
		l.forgive(conn, wire.Connected)
		return l.open(conn)
	}
	l.refuse(conn.Remote().Node, wire.Connected, record.Refusal{Reason: reason, Port: conn.Port})
	return &refusedConn{conn, reason == record.ProtectedMode}
}

// refusedConn is closed as soon as the caller has said anything.
type refusedConn struct {
	conn   *network.Conn
	denied bool // the server says why
}

func (r *refusedConn) Receive(m wire.Message) {
	if r.denied && m.Kind != wire.Closed {
		r.conn.Send(wire.ReplyWith(wire.Denied))
	}
	r.conn.Close()
}

// refuse notes a refusal, unless it is the same as the last time.
func (l *listener) refuse(peer int, request wire.Kind, why record.Refusal) {
	if peer == network.Nobody {
		return
	}
	why.Peer = l.m.Plan.Nodes[peer].Name
	if slices.Contains(l.refusals, refusal{why, peer, request}) {
		return
	}
	l.forget(peer, request, why.Port)
	l.refusals = append(l.refusals, refusal{why, peer, request})
	l.m.noteRefusal(why)
}

// forgive follows a request that was let through.
func (l *listener) forgive(conn *network.Conn, request wire.Kind) {
	if len(l.refusals) > 0 {
		l.forget(conn.Remote().Node, request, conn.Port)
	}
}

func (l *listener) forget(peer int, request wire.Kind, port int) {
	l.end(func(r refusal) bool { return r.peer == peer && r.request == request && r.Port == port })
}

func (l *listener) end(over func(refusal) bool) {
	for _, r := range l.refusals {
		if over(r) && l.m.running {
			l.m.Note(record.Entry{Kind: record.RefusalEnded, Peer: r.Peer, Refusal: new(r.Refusal)})
		}
	}
	l.refusals = slices.DeleteFunc(l.refusals, over)
}

func (m *Machine) noteRefusal(why record.Refusal) {
	m.Note(record.Entry{Kind: record.TurnedAway, Peer: why.Peer, Refusal: &why})
}

// TurnsAway lists what a running server has refused, and has not let through since.
func (m *Machine) TurnsAway() (refusals []record.Refusal) {
	if m.listener != nil && m.running {
		for _, r := range m.listener.refusals {
			refusals = append(refusals, r.Refusal)
		}
	}
	return refusals
}

// NoteRefusals begins the journal with the refusals from before it was kept.
func (m *Machine) NoteRefusals() {
	for _, why := range m.TurnsAway() {
		m.noteRefusal(why)
	}
}

// watchIdle sets the timer for the timeout directive. Redis counts whole seconds, and so finds a
// connection idle in the first tick of one.
func (l *listener) watchIdle() {
	const halfTick = 50 * clock.Millisecond
	if m := l.m; l.access.IdleTimeout > 0 {
		m.Clock.Set(l.idleTimer, m.Wall.When((m.seconds()+1)*1000)+halfTick)
	}
}

func (l *listener) checkIdle() {
	if l.access.IdleTimeout > 0 {
		l.closeIdle()
		l.watchIdle()
	}
}

// isIdle applies the timeout directive. It spares a connection that is waiting for the server.
func (l *listener) isIdle(c *caller, waiting bool) bool {
	if waiting || c.lastHeard == 0 {
		c.lastHeard = l.m.seconds()
	}
	return l.m.seconds()-c.lastHeard > wholeSeconds(l.access.IdleTimeout)
}

// dial connects a sentinel or a replica to a server.
func (m *Machine) dial(to sentinel.Addr, badSource bool, receiver network.Receiver) *network.Conn {
	how := network.Dialling{Port: to.Port, Transport: network.PlainText, BadSource: badSource}
	if m.listener.access.TLSReplication {
		how.Transport = network.TLS
	}
	return m.Endpoint.Dial(to.Host, how, receiver)
}
