package live

import (
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// Loopback gives each address of a cluster a port of 127.0.0.1.
type Loopback struct {
	// Control is the address of a port that belongs to no node, and so answers SENTSIM whatever is down.
	Control string

	cluster  *Cluster
	ports    []*port
	nextPort int // 0: the system chooses
}

type port struct {
	inside   *sentinel.Addr // nil for the control port
	address  *net.TCPAddr
	listener *net.TCPListener // nil while the node refuses connections
}

// Listen serves a cluster, which must not have been used yet, until it stops. The sentinels get the
// ports from firstPort on, and the control port the next. With 0, the system chooses, as it does for data nodes.
func Listen(c *Cluster, firstPort int) (*Loopback, error) {
	l := &Loopback{cluster: c, nextPort: firstPort}
	c.advanced = l.followNodes
	c.assign = func(inside sentinel.Addr) sentinel.Addr {
		address := l.add(&inside)
		return sentinel.Addr{Host: address.IP.String(), Port: address.Port}
	}
	c.Sentinels()
	c.mu.Lock()
	defer c.mu.Unlock()
	l.Control, l.nextPort = l.add(nil).String(), 0
	return l, context.Cause(c.ctx)
}

func (l *Loopback) add(inside *sentinel.Addr) *net.TCPAddr {
	p := &port{inside: inside, address: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: l.nextPort}}
	if l.nextPort != 0 {
		l.nextPort++
	}
	if err := l.listen(p); err != nil {
		l.cluster.end(err)
	} else if inside != nil {
		l.ports = append(l.ports, p)
	}
	return p.address
}

func (l *Loopback) listen(p *port) error {
	listener, err := net.ListenTCP("tcp", p.address)
	if err != nil {
		return err
	}
	forget := l.closeAtEnd(listener)
	if p.listener = listener; p.address.Port == 0 {
		p.address = listener.Addr().(*net.TCPAddr)
		if err := l.reserve(listener); err != nil {
			return err
		}
	}
	go func() {
		defer forget()
		l.accept(listener, p.inside)
	}()
	return nil
}

// reserve keeps one idle connection to a port. While the port's node is down and nothing listens there,
// that stops the system from handing the port to another program.
func (l *Loopback) reserve(listener *net.TCPListener) error {
	near, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return err
	}
	l.closeAtEnd(near)
	far, err := listener.Accept()
	if err == nil {
		l.closeAtEnd(far)
	}
	return err
}

func (l *Loopback) closeAtEnd(socket io.Closer) (forget func() bool) {
	return context.AfterFunc(l.cluster.ctx, func() { _ = socket.Close() })
}

// followNodes closes the ports of nodes that have stopped, and opens them again when they return.
func (l *Loopback) followNodes() {
	g := l.cluster.gateway
	world, client := g.World(), g.Clients()[0]
	for _, p := range l.ports {
		switch refuses := world.Refuses(client, *p.inside); {
		case refuses && p.listener != nil:
			_ = p.listener.Close()
			p.listener = nil
		case !refuses && p.listener == nil:
			if err := l.listen(p); err != nil {
				l.cluster.end(err)
			}
		}
		// The kernel refuses the application's dial and tells us nothing. So that its wait is not
		// missed, it is taken to dial an address when a reply names it, or it writes to a closed connection there.
		if p.listener == nil && l.cluster.wanted[*p.inside] {
			g.Dial(client, *p.inside, (*peer)(&conn{cluster: l.cluster}))
		}
	}
	clear(l.cluster.wanted)
}

func (l *Loopback) accept(listener *net.TCPListener, to *sentinel.Addr) {
	for {
		switch socket, err := listener.AcceptTCP(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of file descriptors, until a connection closes
			time.Sleep(10 * time.Millisecond)
		default:
			go l.carry(socket, to)
		}
	}
}

// carry copies between a socket and a simulated connection, and ends each as the other ended.
func (l *Loopback) carry(socket *net.TCPConn, to *sentinel.Addr) {
	defer l.closeAtEnd(socket)()
	defer func() { _ = socket.Close() }()
	c := l.cluster
	c.mu.Lock()
	conn, err := c.open("", to)
	c.mu.Unlock()
	if err != nil {
		return
	}
	silent := make(chan struct{})
	var hungUp atomic.Bool
	go func() {
		defer close(silent)
		_, _ = io.Copy(conn, socket)
		// One who has only closed the sending half, as nc does, is still owed the replies on their way.
		time.Sleep(2 * c.roundTrip)
		hungUp.Store(true)
		conn.update(conn.hangUp)
	}()
	if _, err := io.Copy(socket, conn); err != nil {
		_ = socket.SetLinger(0) // makes the close a reset
	} else if to != nil && hungUp.Load() {
		l.outlastSilence(*to)
	} else if socket.CloseWrite() == nil {
		<-silent // a pool learns of the end only by its next command, which is when its wait begins
	}
	_ = conn.Close()
}

// outlastSilence holds back the answer to the application's close while the node could give none.
// Some libraries wait for it before they connect again.
func (l *Loopback) outlastSilence(to sentinel.Addr) {
	const longest, pause = 30 * time.Second, 100 * time.Millisecond
	c, silent := l.cluster, true
	for range longest / pause {
		c.mu.Lock()
		err := c.doLocked(func() { silent = c.gateway.World().Silent(c.gateway.Clients()[0], to) })
		c.mu.Unlock()
		if err != nil || !silent {
			return
		}
		time.Sleep(pause)
	}
}
