// Package network connects simulated processes by TCP-like connections, as Linux has them with its
// default settings. Messages arrive once and in order or not at all; loss and cuts show as delay,
// retransmission back-off and time-outs.
//
// On a reliable path a message just waits out the latency. Only a connection that is being set up, or
// that meets loss or a cut, or whose path has just become much slower, pays for a transfer with its
// packets, acknowledgements and time-outs.
package network

import (
	"math/bits"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/wire"
)

// Route is what packets meet on their way from one node to another.
type Route struct {
	Latency clock.Time
	Jitter  clock.Time // a uniform 0..Jitter more for each packet
	Loss    uint64     // in parts of LossScale
	Cut     bool
}

// LossScale is the Loss at which every packet is dropped.
const LossScale = 1 << 32

// Network is all endpoints and the paths between them.
type Network struct {
	// SynLinearTimeouts is Linux's tcp_syn_linear_timeouts.
	SynLinearTimeouts int
	// Thorough turns off the shortcuts for lone packets and lulls. That is slower and must change nothing.
	Thorough bool
	// Tap, if set, sees each message as it reaches a process.
	Tap func(to *Conn, message wire.Message, sent clock.Time)

	clock     *clock.Clock
	route     func(from, to int) Route
	streams   random.Stream
	tickPhase clock.Time // of the kernels' timer interrupt
	byIP      map[string]*Endpoint
	endpoints []*Endpoint
	traffic
	spare     []*transfer
	conns     stock[Conn]
	paths     stock[path]
	hosts     stock[Endpoint]
	anyFrozen bool // at some time in this run
	digest    uint64
	delivered int64
}

// New returns an empty network. route is asked about pairs of Endpoint.Node, once until Reroute.
func New(c *clock.Clock, route func(from, to int) Route) *Network {
	n := &Network{clock: c, route: route, byIP: map[string]*Endpoint{}, SynLinearTimeouts: 4}
	n.dropTraffic()
	c.Traffic = n
	return n
}

// Reset removes all endpoints, after the clock's Reset, and takes the source of all randomness.
func (n *Network) Reset(streams random.Stream) {
	clear(n.byIP)
	n.dropTraffic()
	n.endpoints, n.digest, n.delivered, n.anyFrozen = n.endpoints[:0], 0, 0, false
	n.conns.used, n.paths.used, n.hosts.used = 0, 0, 0
	n.streams = streams
	n.tickPhase = clock.Time(streams.Below(1 << 40))
}

// Reseed takes another source of randomness. Packets already on their way keep their fate.
func (n *Network) Reseed(streams random.Stream) {
	n.streams = streams
	for _, e := range n.endpoints {
		for _, p := range e.outgoing {
			p.random = n.streamOf(e, p.to)
		}
	}
}

func (n *Network) streamOf(from, to *Endpoint) random.Stream {
	return n.streams.Fork(from.IP).Fork(to.IP)
}

// Digest is a hash of when which message reached which connection.
func (n *Network) Digest() uint64 { return n.digest }

// Delivered counts the messages that have reached a process.
func (n *Network) Delivered() int64 { return n.delivered }

// Endpoint returns the endpoint with this address. A new one belongs to nobody and is silent.
func (n *Network) Endpoint(ip string) *Endpoint {
	e := n.byIP[ip]
	if e == nil {
		if e = n.hosts.next(); e.paths == nil {
			e.paths = map[*Endpoint]*path{}
		}
		clear(e.paths)
		*e = Endpoint{IP: ip, Node: Nobody, network: n, conns: e.conns[:0], paths: e.paths, outgoing: e.outgoing[:0]}
		n.byIP[ip] = e
		n.endpoints = append(n.endpoints, e)
	}
	return e
}

// Reroute is to be called when routes have changed. Packets already on their way are not affected.
func (n *Network) Reroute() {
	for _, e := range n.endpoints {
		for _, c := range e.conns {
			c.startEstimating()
		}
	}
	for _, e := range n.endpoints {
		for _, p := range e.outgoing {
			p.wasCut = p.Cut
			p.refresh()
			p.measure()
		}
	}
	for _, e := range n.endpoints {
		for _, c := range e.conns {
			c.unsettle()
			if p := c.path; p.cutEitherWay() && !p.wasCut && !p.back.wasCut {
				c.startProbing()
			}
		}
	}
}

// path is one direction between two endpoints.
type path struct {
	Route
	from, to         *Endpoint
	back             *path
	random           random.Stream
	wasCut           bool
	claimed          clock.Time
	longestRoundTrip clock.Time
}

func (e *Endpoint) pathTo(to *Endpoint) *path {
	p := e.paths[to]
	if p == nil {
		p = e.network.paths.next()
		*p = path{from: e, to: to, claimed: clock.Never, random: e.network.streamOf(e, to)}
		p.refresh()
		e.paths[to] = p
		e.outgoing = append(e.outgoing, p)
		p.back = to.pathTo(e)
		p.measure()
	}
	return p
}

func (p *path) refresh() {
	p.Route = Route{Cut: true}
	if p.from.Node != Nobody && p.to.Node != Nobody {
		p.Route = p.from.network.route(p.from.Node, p.to.Node)
	}
	// Without some delay, two processes could answer each other for ever at one instant.
	p.Latency = max(p.Latency, clock.Microsecond)
}

// measure follows a refresh in either direction.
func (p *path) measure() {
	longest := p.Latency + p.Jitter + p.back.Latency + p.back.Jitter
	p.longestRoundTrip, p.back.longestRoundTrip = longest, longest
}

func (p *path) cutEitherWay() bool { return p.Cut || p.back.Cut }

// carry decides the fate of a packet sent now.
func (p *path) carry(now clock.Time) (arrival clock.Time, ok bool) {
	switch {
	case p.Cut:
		return 0, false
	case p.Loss == 0:
		return now + p.drawDelay(), true
	}
	draw := p.random.Uint64() // half of it for each question
	return now + p.delay(draw<<32), draw>>32 >= p.Loss
}

func (p *path) drawDelay() clock.Time {
	if p.Jitter == 0 {
		return p.Latency
	}
	return p.delay(p.random.Uint64())
}

func (p *path) delay(draw uint64) clock.Time {
	jitter, _ := bits.Mul64(draw, uint64(p.Jitter)+1)
	return p.Latency + clock.Time(jitter)
}
