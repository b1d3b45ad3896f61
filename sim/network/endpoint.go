package network

import (
	"slices"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/wire"
)

// Nobody is the Node of an address that leads nowhere.
const Nobody = -1

// Endpoint is one IP address: a kernel's network stack, and the sockets of the one process behind it.
type Endpoint struct {
	IP   string
	Node int // whose it is, for routing. Reroute after changing it

	network  *Network
	up       bool
	frozen   bool
	listener Listener
	listens  int // counts processes, to tell which one a handshake reached
	conns    []*Conn
	backlog

	paths    map[*Endpoint]*path
	outgoing []*path
}

// Up reports whether the kernel answers.
func (e *Endpoint) Up() bool { return e.up }

// PowerOn starts the kernel, which refuses connections until someone listens.
func (e *Endpoint) PowerOn() {
	if !e.up {
		e.up = true
		e.wakeDiallers()
	}
}

// PowerOff forgets every connection and tells nobody.
func (e *Endpoint) PowerOff() {
	e.up = false
	e.dropProcess()
	for len(e.conns) > 0 {
		e.conns[len(e.conns)-1].discard()
	}
}

// Listener is the process's side of its listening sockets.
type Listener interface {
	// Listens reports whether there is a socket for the connection that another endpoint is dialling.
	Listens(dialled *Conn) bool
	Accept(conn *Conn) Receiver
}

// Listen accepts connections.
func (e *Endpoint) Listen(listener Listener) { e.listener = listener }

// Kill closes the sockets of a process that has died, with a reset where it left input unread.
func (e *Endpoint) Kill() {
	for _, c := range e.ready {
		c.Abort()
	}
	e.dropProcess()
	for _, c := range slices.Clone(e.conns) {
		c.Close()
	}
}

func (e *Endpoint) dropProcess() {
	e.listener, e.frozen = nil, false
	e.listens++
	e.backlog = backlog{}
}

// Freeze has the kernel buffer all input, while it goes on accepting and acknowledging.
func (e *Endpoint) Freeze() {
	if !e.frozen {
		e.frozen, e.newest, e.network.anyFrozen = true, e.network.lastID(), true
	}
}

// Dialling is how a connection is made. Both ends know it, and the network does not read it.
type Dialling struct {
	Port      int
	Transport Transport
	BadSource bool // from an address that leads to no other host
	Trusted   bool // by a probe or a script, which knows the password
}

// Transport is whether the dialler speaks TLS.
type Transport uint8

// The transports. A client speaks whichever the port does.
const (
	AnyTransport Transport = iota
	PlainText
	TLS
)

// Dial starts a connection. The receiver gets wire.Connected or wire.Closed later, never during the
// call. What is sent meanwhile leaves once the connection is established.
func (e *Endpoint) Dial(ip string, how Dialling, receiver Receiver) *Conn {
	c := e.newConn(e.pathTo(e.network.Endpoint(ip)), connecting)
	c.receiver, c.Dialling = receiver, how
	c.startTransfer().connect()
	return c
}

func (e *Endpoint) newConn(p *path, state connState) *Conn {
	n := e.network
	c := n.conns.next()
	*c = Conn{}
	c.network, c.clock, c.home, c.path, c.state = n, n.clock, e, p, state
	c.id, c.index, c.window, c.lastArrival = n.lastID(), len(e.conns), initialWindow, n.clock.Now()
	c.lastSend, c.salt = clock.Never, random.Mix(c.id)|1
	e.conns = append(e.conns, c)
	return c
}

func (n *Network) lastID() uint64 { return uint64(n.conns.used) }

// Receiver is the process's side of one connection.
type Receiver interface {
	Receive(message wire.Message)
}
