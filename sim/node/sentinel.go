package node

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// Sentinel is the process around a sentinel.Sentinel, and its sentinel.Host.
type Sentinel struct {
	*Machine
	sentinelDisk
	state *sentinel.Sentinel

	listener listener
	sessions []*sentinelSession // only while there is a timeout
	ticker
	terminated bool
	unresolved []string // the names whose last look-up failed, while there is a journal

	// What a call into the sentinel leaves to be done when it returns.
	outbox     []outgoing
	blockedFor clock.Time
	lookedUp   string            // a name whose look-up took time; one that failed, if any did
	lateEvents []*sentinel.Event // logged after such a look-up, and so reported when the stall ends
	exiting    bool

	afterBlocking func()
	subscribers   []*sentinelSession
	bodies        [3]*wire.Body
}

type outgoing struct {
	conn    *network.Conn
	message wire.Message
}

// NewSentinel returns the sentinel process for a machine.
func NewSentinel(m *Machine) *Sentinel {
	s := &Sentinel{Machine: m}
	s.listener.init(m, s.accept, s.closeIdle)
	s.tickTimer, s.afterBlocking = m.NewTimer(s.tick), s.endStall
	// A tick that is skipped and one that is not must take the same place among events of one instant.
	s.tickTimer.Phase, m.beforeFreeze, m.beforeWait = clock.Late, s.Wake, s.flush
	return s
}

// State is the state machine, or nil while there is no process. The caller must not change it.
func (s *Sentinel) State() *sentinel.Sentinel { return s.state }

// Start runs the sentinel from its config file.
func (s *Sentinel) Start() {
	s.outbox, s.subscribers, s.sessions, s.lateEvents, s.unresolved = s.outbox[:0], nil, nil, nil, nil
	s.blockedFor, s.lookedUp, s.exiting, s.terminated = 0, "", false, false
	s.lastTick, s.target.stream = s.WallMillis(), random.Stream(s.Machine.Random.Uint64())
	s.Note(record.Entry{Kind: record.Started, Addr: s.Names.Addr(s.Index)})
	config, lastSaved := s.config, s.lastSaved
	if why := config.Refusal(); why != "" {
		s.Kill(record.BadConfig + why)
		return
	}
	s.state = sentinel.New(config, s, s.lastTick)
	if s.Thorough {
		s.state.VisitEverything()
	}
	s.Checker.Started(s.Index, s.Now().Duration(), config, lastSaved, s.state)
	s.listener.configure(&s.state.Options().Access, config.RequirePass)
	s.startTicking(s.listener.launch() + s.blockedFor + clock.Millisecond)
	s.finishCall()
}

// Stopped drops the state machine.
func (s *Sentinel) Stopped() {
	s.state = nil
	s.Checker.Stopped(s.Index, s.Now().Duration())
}

// Shutdown is SIGTERM, which the next tick acts on.
func (s *Sentinel) Shutdown() {
	s.Wake()
	s.terminated = true
}

// Command runs an operator's command.
func (s *Sentinel) Command(words []string) sentinel.Value {
	defer s.finishCall()
	return s.state.Command(s.WallMillis(), words)
}

// finishCall must follow each call into the sentinel.
func (s *Sentinel) finishCall() {
	if s.hasPendingWork() {
		s.doPendingWork()
	}
}

func (s *Sentinel) hasPendingWork() bool {
	return len(s.outbox) > 0 || s.state.Due() != s.plannedFor || s.blockedFor > 0 || s.exiting
}

func (s *Sentinel) doPendingWork() {
	if s.state.Due() != s.plannedFor {
		s.replan()
	}
	switch blocked := s.blockedFor; {
	case s.exiting:
		s.Kill("exit")
	case blocked > 0:
		s.noteBlocked(blocked, s.lookedUp)
		s.blockedFor, s.lookedUp = 0, ""
		s.Stall(blocked, s.afterBlocking)
	case !s.behind: // or else Redis would write only at the end of the pass
		s.flush()
	}
}

func (s *Sentinel) endStall() {
	for _, event := range s.lateEvents {
		s.Observer.Emitted(s.Machine, event)
	}
	s.lateEvents = nil
}

// flush sends what was queued. A connection that was closed meanwhile takes nothing.
func (s *Sentinel) flush() {
	for i := range s.outbox {
		out := &s.outbox[i]
		out.conn.Send(out.message)
	}
	s.outbox = s.outbox[:0]
}

func (s *Sentinel) queue(conn *network.Conn, message wire.Message) {
	last := len(s.outbox)
	if last == cap(s.outbox) {
		s.outbox = slices.Grow(s.outbox, 1)
	}
	s.outbox = s.outbox[:last+1] // not append, which would first clear what is about to be filled in
	out := &s.outbox[last]
	out.conn, out.message = conn, message
}

// Resolve implements sentinel.Host.
func (s *Sentinel) Resolve(host string, names bool) (string, bool) {
	if !names {
		if s.Names.IsName(host) {
			s.noteLookup(record.Entry{Kind: record.Unresolved, Text: host, Count: 1})
			return "", false
		}
		return host, true
	}
	ip, ok, took := s.Names.Resolve(host)
	if !ok {
		s.noteLookup(record.Entry{Kind: record.Unresolved, Text: host})
	} else if len(s.unresolved) > 0 {
		s.noteLookup(record.Entry{Kind: record.Resolved, Text: host})
	}
	if took == 0 {
		return ip, ok
	}
	if s.blockedFor += took; host != "" && (!ok || s.lookedUp == "") {
		s.lookedUp = host
	}
	if s.state != nil {
		s.state.Blocked(sentinel.Millis(s.Wall.Millis(s.Now() + s.blockedFor)))
	}
	return ip, ok
}

// Emit implements sentinel.Host.
func (s *Sentinel) Emit(event *sentinel.Event) {
	s.Checker.Event(s.Index, s.Now().Duration(), event)
	if s.lookedUp == "" {
		s.Observer.Emitted(s.Machine, event)
	} else {
		s.lateEvents = append(s.lateEvents, event)
	}
	if s.Gateway != nil && event.Kind.Published() {
		s.Gateway.Published(s, event)
	}
	if len(s.subscribers) > 0 && event.Kind.Published() {
		message := wire.Message{Kind: wire.EventHeard, Body: &wire.Body{Event: event}}
		for _, c := range s.subscribers {
			s.queue(c.conn, message)
		}
	}
}

// RunScript implements sentinel.Host. Scripts are recorded and never run.
func (s *Sentinel) RunScript(path string, args []string) {
	s.Observer.CalledScript(s.Machine, path, args)
}

// Exit implements sentinel.Host.
func (s *Sentinel) Exit() { s.exiting = true }

// Random implements sentinel.Host.
func (s *Sentinel) Random() uint64 { return s.Machine.Random.Uint64() }

// Dial implements sentinel.Host.
func (s *Sentinel) Dial(to sentinel.Addr, conn *sentinel.Conn) sentinel.Socket {
	k := &socket{host: s, owner: conn}
	k.conn = s.dial(to, !s.state.Options().CanDial(), k)
	return k
}

// socket is a connection that the sentinel has dialled.
type socket struct {
	host  *Sentinel
	owner *sentinel.Conn
	conn  *network.Conn
}

func (k *socket) LocalIP() string { return k.conn.Local().IP }

func (k *socket) Close() { k.conn.Close() }

func (k *socket) Send(request sentinel.Request) {
	s, message := k.host, wire.Message{Kind: wire.Kind(request.Kind), Hello: request.Hello}
	if request.Args != nil {
		message.Body = s.bodyFor(request.Args)
		if request.Kind == sentinel.ChangeRole || request.Kind == sentinel.HandOver {
			s.Checker.Ordered(s.Index, s.Now().Duration())
		}
	}
	s.queue(k.conn, message)
}

// bodyFor reuses a recent body. Greetings and unanswered asks repeat their arguments.
func (s *Sentinel) bodyFor(args *sentinel.Args) *wire.Body {
	for _, body := range s.bodies {
		if body != nil && body.Args == args {
			return body
		}
	}
	s.bodies = [...]*wire.Body{{Args: args}, s.bodies[0], s.bodies[1]}
	return s.bodies[0]
}

func (k *socket) Receive(m wire.Message) {
	s := k.host
	switch m.Kind {
	case wire.HelloHeard:
		if !k.owner.Hello(s.WallMillis(), m.Hello) {
			return
		}
	case wire.Reply:
		// The first statuses are the same in both packages, and the rest are all one to Sentinel.
		reply := sentinel.Reply{Status: sentinel.Status(min(m.N, int64(sentinel.Failed)))}
		if m.Body != nil {
			reply.Info, reply.Answer = m.Body.Info, m.Body.Answer
		}
		k.owner.Reply(s.WallMillis(), reply)
		if reply.Info != nil {
			s.recycleInfo(m.Body)
		}
	case wire.Closed:
		k.conn.Close()
		k.owner.Broken()
	}
	s.finishCall()
}

// noteLookup notes only a change, since a name that fails is looked up again and again.
func (s *Sentinel) noteLookup(entry record.Entry) {
	i := slices.Index(s.unresolved, entry.Text)
	switch {
	case !s.Journaling || entry.Text == "" || (entry.Kind == record.Unresolved) == (i >= 0):
		return
	case i >= 0:
		s.unresolved = slices.Delete(s.unresolved, i, i+1)
	default:
		s.unresolved = append(s.unresolved, entry.Text)
	}
	s.Note(entry)
}
