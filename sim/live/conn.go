package live

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/gateway"
	"github.com/sentsim/sentsim/sim/wire"
)

// MaxUnread is how many bytes of replies a connection may leave unread. Past that it is reset.
const MaxUnread = 256 << 20

// conn is the application's end of a simulated connection. The cluster's mutex guards it.
type conn struct {
	cluster    *Cluster
	inner      *gateway.Conn
	to         *sentinel.Addr // nil for no node
	remote     net.Addr
	toSentinel bool
	changed    sync.Cond

	connected                   bool
	closed                      bool // by the application
	ended                       error
	unread                      bytes.Buffer
	readDeadline, writeDeadline time.Time
}

// Dial connects one of the application's clients ("" for the first) to an address that the cluster gave out.
func (c *Cluster) Dial(ctx context.Context, client, address string) (net.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	to, known := c.inside[address]
	switch {
	case !known:
		return nil, fmt.Errorf("dial %s: the simulated cluster gave out no such address", address)
	case client != "" && !slices.Contains(c.gateway.Clients(), client):
		return nil, fmt.Errorf("dial %s: the application plays the clients %q, and not %q", address, c.gateway.Clients(), client)
	}
	conn, err := c.open(client, &to)
	if err != nil {
		// The run is over. A library would retry a failed dial, asleep and with its mutex held; it gives up on a failed write.
		conn.connected, conn.ended = true, err
	}
	conn.remote = net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address))
	defer context.AfterFunc(ctx, func() { conn.update(func() {}) })()
	for !conn.connected && conn.ended == nil && ctx.Err() == nil {
		conn.changed.Wait()
	}
	if !conn.connected {
		err := cmp.Or(conn.ended, ctx.Err())
		conn.hangUp()
		return nil, conn.failure("dial", err)
	}
	return conn, nil
}

// open begins a connection to an address inside the simulation or, for nil, to no node.
func (c *Cluster) open(client string, to *sentinel.Addr) (*conn, error) {
	conn := &conn{cluster: c, to: to, changed: sync.Cond{L: &c.mu}}
	return conn, c.doLocked(func() {
		if c.conns[conn] = struct{}{}; to == nil {
			conn.inner = c.gateway.DialControl((*peer)(conn))
			return
		}
		conn.inner, conn.toSentinel = c.gateway.Dial(client, *to, (*peer)(conn)), c.isSentinel(*to)
		c.hurry(func() bool { return conn.connected || conn.ended != nil })
	})
}

// peer is a conn as the gateway sees it.
type peer conn

func (p *peer) Connected() {
	p.connected = true
	p.changed.Broadcast()
}

func (p *peer) Received(data []byte) {
	if p.unread.Len() > MaxUnread {
		p.unread = bytes.Buffer{}
		(*conn)(p).broken(syscall.ECONNRESET)
		go (*conn)(p).update((*conn)(p).hangUp) // the gateway may not be called from here
	} else if p.ended == nil {
		p.unread.Write(data)
		p.changed.Broadcast()
	}
}

func (p *peer) Closed(why wire.Ending) {
	endings := map[wire.Ending]error{wire.Reset: syscall.ECONNRESET, wire.Refused: syscall.ECONNREFUSED, wire.TimedOut: syscall.ETIMEDOUT}
	(*conn)(p).broken(cmp.Or(endings[why], io.EOF))
}

func (c *conn) broken(why error) {
	c.ended = cmp.Or(c.ended, why)
	delete(c.cluster.conns, c)
	c.changed.Broadcast()
}

// hangUp ends the simulated connection. What has arrived can still be read.
func (c *conn) hangUp() {
	_ = c.cluster.doLocked(c.inner.Close) // after the end of the run there is nothing to close
	c.broken(io.EOF)
}

func (c *conn) update(change func()) {
	c.cluster.mu.Lock()
	defer c.cluster.mu.Unlock()
	change()
	c.changed.Broadcast()
}

// await waits until the connection is ready, closed or past a deadline, which may change meanwhile.
func (c *conn) await(deadline *time.Time, ready func() bool) error {
	for {
		switch left := time.Until(*deadline); {
		case c.closed:
			return net.ErrClosed
		case !deadline.IsZero() && left <= 0:
			return os.ErrDeadlineExceeded
		case ready():
			return nil
		case deadline.IsZero():
			c.changed.Wait()
		default:
			alarm := time.AfterFunc(left, func() { c.update(func() {}) })
			c.changed.Wait()
			alarm.Stop()
		}
	}
}

func (c *conn) Read(buffer []byte) (int, error) {
	c.cluster.mu.Lock()
	defer c.cluster.mu.Unlock()
	if err := c.await(&c.readDeadline, func() bool { return c.unread.Len() > 0 || c.ended != nil }); err != nil {
		return 0, c.failure("read", err)
	}
	if c.unread.Len() == 0 {
		return 0, c.failure("read", c.ended)
	}
	return c.unread.Read(buffer)
}

func (c *conn) Write(data []byte) (int, error) {
	c.cluster.mu.Lock()
	defer c.cluster.mu.Unlock()
	err := c.await(&c.writeDeadline, func() bool { return c.ended != nil || c.inner.Backlog() <= gateway.MaxBacklog })
	switch {
	case err != nil:
	case errors.Is(c.ended, io.EOF): // as in TCP, the first write after the other end has closed succeeds
		if c.ended = syscall.EPIPE; c.to != nil {
			err = c.cluster.doLocked(func() { c.cluster.want(*c.to) })
		}
	case c.ended != nil:
		err = c.ended
	default:
		err = c.cluster.doLocked(func() {
			if c.inner.Write(data); c.toSentinel {
				c.cluster.hurry(func() bool { return c.ended != nil || c.inner.Backlog() == 0 })
			}
		})
	}
	if err != nil {
		return 0, c.failure("write", err)
	}
	return len(data), nil
}

// failure is an error as a TCP connection gives it, since libraries decide by its type whether to retry.
func (c *conn) failure(operation string, err error) error {
	if errors.Is(err, io.EOF) || operation == "read" && errors.Is(err, syscall.EPIPE) {
		return io.EOF
	}
	if errors.Is(err, ErrFinished) {
		return err
	}
	return &net.OpError{Op: operation, Net: "tcp", Addr: c.remote, Err: err}
}

func (c *conn) Close() error {
	c.update(func() {
		c.hangUp()
		c.closed = true
	})
	return nil
}

func (c *conn) LocalAddr() net.Addr  { return &net.TCPAddr{IP: net.IPv4zero} }
func (c *conn) RemoteAddr() net.Addr { return c.remote }

func (c *conn) SetDeadline(at time.Time) error {
	c.update(func() { c.readDeadline, c.writeDeadline = at, at })
	return nil
}

func (c *conn) SetReadDeadline(at time.Time) error {
	c.update(func() { c.readDeadline = at })
	return nil
}

func (c *conn) SetWriteDeadline(at time.Time) error {
	c.update(func() { c.writeDeadline = at })
	return nil
}
