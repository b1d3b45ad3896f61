package node

import (
	"math"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/wire"
)

// These are the shortcuts for a lull in the network. None changes a run, and tests show that by turning them off.

var shortestTick = clock.Time(sentinel.TickInterval(math.MaxUint64)) * clock.Millisecond

// pingInLull does what it can of a tick that has only PINGs to send, and reports whether that was all of it.
func (s *Sentinel) pingInLull(now sentinel.Millis) (done bool) {
	if s.behind || s.Network.Busy() {
		return false
	}
	pings := s.state.OnlyPings(now)
	if len(pings) == 0 {
		return false
	}
	sent := s.Now()
	for _, ping := range pings {
		if !ping.Socket().(*socket).conn.Claim(sent) {
			return false
		}
	}
	lull, left := min(s.Network.Lull()-sent, shortestTick), len(pings)
	for _, ping := range pings {
		conn := ping.Socket().(*socket).conn
		if !justAnswersPing(conn.Reader(lull)) {
			continue
		}
		if _, answered, ok := conn.Exchange(wire.Ping, wire.Reply); ok {
			ping.Pinged(now, sentinel.Millis(s.Wall.Millis(answered)))
			left--
		}
	}
	if left == 0 {
		s.state.SkippedPings(now)
	}
	return left == 0
}

func justAnswersPing(server network.Receiver) bool {
	if s, ok := server.(*session); ok {
		return s.justRuns(wire.Ping)
	}
	s, ok := server.(*sentinelSession)
	return ok && !s.host.behind && s.host.listener.justPermits(&s.caller, wire.Ping)
}

// WriteInLull does a client's write if the master would just take it, and answer before a deadline. The
// clock then stands at the write's arrival, and the caller is to take the reply early.
func (m *Machine) WriteInLull(conn *network.Conn, id wire.WriteID, deadline clock.Time) (answered clock.Time, ok bool) {
	lull := m.Network.Lull()
	s, ok := conn.Reader(min(lull, deadline) - m.Now()).(*session)
	if !ok || !s.justRuns(wire.Write) || !s.data.justTakes(id) {
		return 0, false
	}
	arrived, answered, ok := conn.Exchange(wire.Write, wire.Reply)
	if !ok {
		return 0, false
	}
	d, message := s.data, wire.Message{Kind: wire.StreamWrite, N: int64(id)}
	d.Clock.Advance(arrived)
	d.store(id)
	d.logWrite(id)
	s.lastWrite = d.offset
	for _, r := range d.replicas {
		if r.state == streaming && !r.passInLull(id, arrived, lull) {
			r.conn.Send(message)
		}
	}
	return answered, true
}

// justTakes reports whether a write would be stored and enter the stream, and no more.
func (d *Data) justTakes(id wire.WriteID) bool {
	return d.writeRefusal == wire.OK && !d.isReplica() && d.backlog.active && !d.needsSelect && d.justStores(id) &&
		(d.MaxMemory == 0 || d.sizeOf(d.data)+d.writeSize(id) <= d.MaxMemory || d.MaxMemoryEvicts())
}

func (d *Data) justStores(id wire.WriteID) bool {
	return d.changes+d.Pipelines[id.Client()] < d.nextSavePoint
}

// passInLull gives a write to a replica that would just store it.
func (r *replica) passInLull(id wire.WriteID, now, lull clock.Time) bool {
	u, ok := r.conn.Reader(lull - now).(*upstream)
	if !r.conn.Claim(now) || !ok {
		return false
	}
	d := u.data
	if u.state != linked || d.hindered || len(u.unapplied)+len(u.nagle.held)+len(d.replicas) > 0 || !d.justStores(id) {
		return false
	}
	arrived, ok := r.conn.Pass(wire.StreamWrite)
	if ok {
		u.hear(arrived)
		d.store(id)
		d.logWrite(id)
	}
	return ok
}

// justRuns reports whether a command would be admitted, and nothing else come of that.
func (s *session) justRuns(kind wire.Kind) bool {
	d := s.data
	return !d.hindered && len(d.blockedSessions) == 0 && d.listener.justPermits(&s.caller, kind)
}

func (l *listener) justPermits(c *caller, kind wire.Kind) bool {
	return !l.restricted || l.permitsAgain(c, kind)
}

// permitsAgain reports whether permits would say yes, and note nothing.
func (l *listener) permitsAgain(c *caller, kind wire.Kind) bool {
	return c.authenticated && l.access.IdleTimeout == 0 && len(l.refusals) == 0 &&
		(c.account.rules == nil || c.account.denies(kind).reason == "")
}
