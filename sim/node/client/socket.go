package client

import (
	"cmp"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/wire"
)

// socket makes one connection after another: it resolves the name, connects and authenticates. Its
// timer bounds each of those, and is its owner's to use in between. A slow name look-up holds up
// this socket alone, as it does one thread of a real client.
type socket struct {
	m         *node.Machine
	config    *scenarios.ClientConfig
	owner     socketOwner
	greeting  *wire.Body // nil if none is sent
	greetings int        // how often
	timeout   clock.Time // for a reply
	timer     *clock.Timer
	then      func()
	expire    func() // made once, since it is set for each request

	addr        sentinel.Addr
	conn        *network.Conn
	connectBy   clock.Time
	greeted     int
	established bool // the TCP handshake of the latest attempt came to its end
	usable      bool // the connection is open, and the greeting over
}

// socketOwner hears from a socket later, never during a call to it.
type socketOwner interface {
	opened()
	received(message wire.Message)
	ended(cause string) // the socket has closed itself
}

func (s *socket) initForData(m *node.Machine, owner socketOwner) {
	config := m.Node.Client
	s.init(m, owner, config.User, config.Password, config.Timeout)
}

func (s *socket) initForSentinel(m *node.Machine, owner socketOwner) {
	config := m.Node.Client
	s.init(m, owner, config.SentinelUser, config.SentinelPassword, cmp.Or(config.SentinelTimeout, config.Timeout))
}

func (s *socket) init(m *node.Machine, owner socketOwner, user, password string, timeout time.Duration) {
	s.m, s.config, s.owner = m, m.Node.Client, owner
	if timeout != scenarios.MaxWait {
		s.timeout = clock.Of(timeout)
	}
	s.timer = m.NewTimer(func() { s.then() })
	s.expire = func() { s.end(causeTimeout) }
	s.logInAs(user, password)
}

func (s *socket) logInAs(user, password string) {
	if s.greetings = s.config.Handshake; password != "" && (s.greetings == 0 || s.config.AuthAlone) {
		s.greetings++
	}
	if s.greetings > 0 {
		s.greeting = &wire.Body{Args: &sentinel.Args{Auth: sentinel.Credentials{User: user, Password: password}}}
	}
}

// at replaces whatever the timer was set for.
func (s *socket) at(when clock.Time, then func()) {
	s.then = then
	s.m.Clock.Set(s.timer, when)
}

func (s *socket) after(delay clock.Time, then func()) { s.at(s.m.Now()+delay, then) }

func (s *socket) connectDeadline() clock.Time {
	return within(s.m, clock.Of(cmp.Or(s.config.ConnectTimeout, s.config.Timeout)))
}

func (s *socket) open(addr sentinel.Addr, deadline clock.Time) {
	s.addr, s.established, s.connectBy, s.greeted = addr, false, deadline, 0
	ip, ok, took := s.m.Names.Resolve(addr.Host)
	switch {
	case !ok:
		s.after(max(took, clock.Microsecond), func() { s.end(causeUnresolved) })
	case took > 0:
		s.after(took, func() { s.dial(ip, deadline) })
	default:
		s.dial(ip, deadline)
	}
}

func (s *socket) dial(ip string, deadline clock.Time) {
	keepalive := s.config.Keepalive
	s.conn = s.m.Endpoint.Dial(ip, network.Dialling{Port: s.addr.Port}, s)
	s.conn.SetKeepalive(network.Keepalive{
		Idle: clock.Of(keepalive.Idle), Interval: clock.Of(keepalive.Interval), Count: keepalive.Count,
	})
	s.at(deadline, s.expire)
}

// ask sends a request whose reply must come within the time-out.
func (s *socket) ask(request wire.Message) {
	s.conn.Send(request)
	s.at(within(s.m, s.timeout), s.expire)
}

func (s *socket) greet() {
	s.established = true
	s.greeted++
	s.ask(wire.Message{Kind: wire.Greet, Body: s.greeting})
	if s.config.Dialing.CoversHandshake {
		s.at(max(s.connectBy, s.m.Now()), s.expire)
	}
}

// Receive takes what the network delivers.
func (s *socket) Receive(message wire.Message) {
	if s.timer.Armed() {
		s.m.Clock.Stop(s.timer)
	}
	switch {
	case message.Kind == wire.Closed:
		s.end(wire.Ending(message.N).String())
	case s.usable:
		s.owner.received(message)
	case message.Kind == wire.Reply && wire.Status(message.N) != wire.OK:
		s.end(wire.Status(message.N).String())
	case s.greeted < s.greetings:
		s.greet()
	default:
		s.established, s.usable = true, true
		s.owner.opened()
	}
}

func (s *socket) end(cause string) {
	s.close()
	s.owner.ended(cause)
}

// close also stops the timer.
func (s *socket) close() {
	s.m.Clock.Stop(s.timer)
	switch {
	case s.conn == nil:
	case s.config.ClosesByReset:
		s.conn.Abort()
	default:
		s.conn.Close()
	}
	s.forget()
}

func (s *socket) forget() { s.conn, s.usable = nil, false }
