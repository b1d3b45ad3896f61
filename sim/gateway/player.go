package gateway

import (
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// player is the process of a client node that the application plays.
type player struct {
	*node.Machine
	conns  []*Conn
	groups []experience
	state  record.ClientState
}

// experience is how a group has treated a player.
type experience struct {
	used bool
	// toWrite runs from a write until one is taken. toReach runs from a try to use the master until a
	// master answers, as a library that cannot connect sends no write at all.
	toWrite, toReach wait
	longest          interval

	failures   []outcome
	abandoned  map[uint64][]abandonedWrite // by fingerprint
	stale      []staleRead                 // the first of them
	staleCount int64
}

type wait struct {
	open  bool
	since clock.Time
}

type interval struct{ from, to clock.Time }

func (i interval) contains(at clock.Time) bool { return i.from <= at && at < i.to }

// abandonedWrite has run, but its connection ended before the reply.
type abandonedWrite struct {
	*write
	retry interval // an equal write that is sent in this time repeats it
}

func (p *player) Reset()                  {}
func (p *player) Start()                  {}
func (p *player) Prepare(*scenarios.Boot) {}

func (p *player) Stopped() {
	for _, c := range slices.Clone(p.conns) {
		c.end(wire.Reset)
	}
	for i := range p.groups {
		e := &p.groups[i]
		e.end(&e.toWrite, p.Now())
		e.end(&e.toReach, p.Now())
	}
}

func (p *player) State() record.ClientState { return p.state }

func (w *wait) begin(at clock.Time) {
	if !w.open {
		w.open, w.since = true, at
	}
}

func (e *experience) end(w *wait, now clock.Time) {
	if w.open {
		w.open = false
		e.waited(w.since, now)
	}
}

func (e *experience) waited(from, to clock.Time) {
	if to-from > e.longest.to-e.longest.from {
		e.longest = interval{from, to}
	}
}

// experience is nil unless the connection leads to a data node.
func (c *Conn) experience() *experience {
	if c.server == network.Nobody || c.gateway.plan.Nodes[c.server].Data == nil {
		return nil
	}
	return &c.player.groups[c.gateway.plan.Nodes[c.server].Group]
}

func (c *Conn) leadsToMaster() bool {
	return c.player.Observer.Master(c.gateway.plan.Nodes[c.server].Group) == c.server
}

func (c *Conn) noteDial() {
	if e := c.experience(); e != nil && c.leadsToMaster() {
		c.beganWait = !e.toReach.open
		e.toReach.begin(c.dialledAt)
	}
}

// noteConnected takes back a wait that was only for this, as a pool may connect long before it has a command.
func (c *Conn) noteConnected() {
	if e := c.experience(); c.beganWait && e.toReach.since == c.dialledAt {
		e.end(&e.toReach, c.player.Now())
	}
}

func (c *Conn) noteSent(r *request) {
	e, t := c.experience(), &c.transaction
	if r.sentAt = c.player.Now(); e == nil || r.Spec == nil {
		return
	}
	switch {
	case r.Name == "multi":
		t.open = true
	case r.Name == "exec" || r.Name == "discard" || r.Name == "reset":
		r.isWrite, t.open, t.writes = t.writes && r.Name == "exec", false, false
	case t.open:
		t.writes = t.writes || r.MayWrite()
	default:
		r.isWrite = r.MayWrite()
	}
	if r.isWrite && c.unanswered.Len() == 0 {
		c.batch = c.batch[:0]
	}
	if e.used = true; r.Blocking {
		return
	}
	if r.isWrite {
		e.toWrite.begin(r.sentAt)
	}
	if !e.toReach.open && (!c.spoke || r.ReadOnly) && c.leadsToMaster() {
		e.toReach.begin(r.sentAt)
	}
}

func (c *Conn) noteAnswered(r *request) {
	e, now := c.experience(), c.player.Now()
	switch {
	case e == nil:
		return
	case r.refusal != "":
		c.noteFailed(r, r.refusal)
		return
	case r.byMaster:
		e.end(&e.toReach, now)
		c.player.state.Master, c.player.state.Connected = c.gateway.nodeName(c.server), true
	}
	if r.isWrite {
		if e.end(&e.toWrite, now); !r.Blocking {
			e.waited(r.sentAt, now)
		}
	}
	if r.write != nil {
		c.gateway.acknowledge(r, now)
		c.player.state.Acked++
		c.batch = append(c.batch, r.write)
	}
	if r.stale != nil {
		if e.staleCount++; len(e.stale) < record.MaxCommands {
			r.stale.at = now
			e.stale = append(e.stale, *r.stale)
		}
	}
}

func (c *Conn) noteFailed(r *request, cause string) {
	if r.Spec != nil && r.Name == "wait" {
		c.doubt()
	}
	if e := c.experience(); r.isWrite && (!r.Blocking || r.write != nil || r.refusal != "") {
		e.failures = append(e.failures, outcome{c.player.Now(), record.Failed, c.server, cause})
		c.player.state.Failed++
	}
}

func (c *Conn) noteWait(r *request, reached int64) {
	if asked, _ := strconv.ParseInt(r.Words[1], 10, 64); reached < asked {
		c.doubt()
	}
	c.batch = c.batch[:0]
}

// doubt takes back the acknowledgement of the writes whose WAIT has failed: the application has been warned.
func (c *Conn) doubt() {
	for _, w := range c.batch {
		w.doubted, c.experience().toWrite.open = true, true
		c.player.state.Acked--
		c.player.state.Failed++
	}
	c.batch = c.batch[:0]
}

func (c *Conn) noteEnded(why wire.Ending) {
	e := c.experience()
	if e == nil {
		return
	}
	cause := why.String()
	if c.peer == nil { // the application has given up
		cause = "timeout"
	} else if c.player.state.Master == c.gateway.nodeName(c.server) {
		c.player.state.Connected = false
	}
	if !c.connected && c.leadsToMaster() {
		e.failures = append(e.failures, outcome{c.player.Now(), record.Failed, c.server, cause})
		c.player.state.Failed++
	}
	for c.unanswered.Len() > 0 {
		r := c.unanswered.Pop()
		if c.noteFailed(r, cause); r.write != nil {
			c.noteAbandoned(r.write)
		}
	}
}

// noteAbandoned is called when a write has run and its connection has ended, whichever comes last.
func (c *Conn) noteAbandoned(w *write) {
	e := c.experience()
	if e.abandoned == nil {
		e.abandoned = map[uint64][]abandonedWrite{}
	}
	e.abandoned[w.fingerprint] = append(e.abandoned[w.fingerprint], abandonedWrite{w, interval{c.endedAt, clock.Never}})
}

// noteNoChange ends the wait for a retry when the retry finds nothing left to do, as a second DEL does.
func (s *session) noteNoChange(r *request, pass *pass) {
	e := s.conn.experience()
	if e == nil || e.abandoned == nil {
		return
	}
	tries := e.abandoned[s.fingerprint(r, pass)]
	for i := range tries {
		if retry := &tries[i].retry; retry.contains(r.sentAt) {
			retry.to = r.sentAt
		}
	}
}
