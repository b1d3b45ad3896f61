package gateway

import (
	"strings"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/wire"
)

// MaxClients is how many connections of the application a server takes, as in Redis.
const MaxClients = 10_000

// session is a server's side of a Conn.
type session struct {
	*process
	guest *node.Guest
	conn  *Conn
	id    int64
	since clock.Time
	settings

	awaited []keyspace.Key // while it is blocked
	closing bool           // after this reply
}

// settings is what RESET resets.
type settings struct {
	protocol               resp.Version
	db                     int
	name, library, release string

	transaction        *transaction
	watched            map[keyspace.Key]bool // whether each was there
	watchFailed        bool
	channels, patterns []string
	tracker            *tracker
}

// pass is what one request has done.
type pass struct {
	keyspace.Pass
	command *command.Spec
	calls   []command.Call // of a transaction
	refusal string         // that a script or a transaction has met
}

func (s *session) serve(message wire.Message) {
	r := *s.conn.unread.At(0)
	r.byMaster = s.isMaster()
	switch {
	case r.malformed != nil:
		s.hangUp(r, protocolError(r.malformed))
	case s.conn.overflowed, r.Spec == nil && isHTTP(r.Words[0]):
		s.guest.Close()
	case !s.conn.accepted && len(s.sessions) > MaxClients:
		s.hangUp(r, resp.Error("ERR max number of clients reached"))
	case r.blocked != nil:
		s.retry(r, message)
	default:
		s.conn.accepted = true
		s.start(r, message)
	}
}

func (s *session) start(r *request, message wire.Message) {
	call, refusal := s.find(r.Words)
	if refusal == nil {
		refusal = s.admit(call, r)
	}
	switch {
	case refusal != nil:
		s.answer(r, s.reject(call, r, refusal))
	case s.guest.Paused(s.pausedLike(call)):
		s.guest.HoldBack(message)
	case s.transaction != nil && !runsInTransaction[call.Name]:
		s.answer(r, s.queue(call, r.size))
	case call.Name == "wait":
		s.wait(r)
	default:
		s.execute(r, call, message)
	}
}

func (s *session) execute(r *request, call command.Call, message wire.Message) {
	pass := &pass{Pass: keyspace.Pass{Now: s.now(), Deletes: s.isMaster() && !s.guest.Paused(wire.Write)}, command: call.Spec}
	reply := s.run(pass, s.db, s.protocol, call)
	if !call.Blocking || !s.block(r, call, reply, message) {
		r.refusal, r.stale = pass.refusal, s.gateway.findStale(s, r, call, pass)
		if r.isWrite && r.byMaster && !pass.Wrote && !reply.IsError() {
			s.noteNoChange(r, pass)
		}
		s.answer(r, reply)
	}
	if call.Name != "client|caching" && s.transaction == nil && s.tracker != nil {
		s.tracker.remember(pass.Reads)
	}
	if s.held != nil && s.keys.Broken() {
		s.held = nil
	}
	if s.commit(r, pass); s.closing {
		s.guest.Close()
	}
}

// run runs a command that was let in, be it the application's own, or one of a transaction or a script.
func (s *session) run(pass *pass, db int, protocol resp.Version, call command.Call) resp.Reply {
	switch {
	case call.Script:
		return s.eval(pass, call)
	case call.Write || call.ReadOnly:
		return s.keyspace(s.guest.Data.Held()).Run(&pass.Pass, db, protocol, call)
	}
	family, _, _ := strings.Cut(call.Name, "|")
	switch args := call.Words[1:]; family {
	case "multi", "exec", "discard", "watch", "unwatch":
		return s.transact(pass, call)
	case "subscribe", "psubscribe", "unsubscribe", "punsubscribe":
		return s.subscribe(family, args)
	case "publish", "pubsub":
		return s.pubSub(pass, protocol, call)
	case "script":
		return s.scriptCommand(call)
	case "client":
		return s.clientCommand(call)
	case "command":
		return s.describeCommands(call)
	case "hello", "auth", "acl", "select", "reset", "quit", "ping", "echo", "time", "wait":
		return s.connectionCommand(call)
	}
	return s.serverCommand(protocol, call)
}

func (s *session) isMaster() bool {
	return s.guest.Data != nil && s.guest.Data.Role() == sentinel.Master
}

func (s *session) now() int64 { return s.gateway.timeAt(s.machine).UnixMilli() }

func (s *session) answer(r *request, reply resp.Reply) {
	s.conn.unread.Pop()
	r.protocol = s.protocol
	s.send(output{reply, true})
}

func (s *session) hangUp(r *request, reply resp.Reply) {
	s.answer(r, reply)
	s.guest.Close()
}

func (s *session) push(items ...resp.Reply) {
	if !s.conn.overflowed {
		s.send(output{bytes: s.protocol.Push(items...)})
	}
}

func (s *session) send(out output) {
	if c := s.conn; c.outputBytes > resp.MaxReply {
		c.overflowed = true
		c.end(wire.Reset)
	} else if !c.ended {
		c.outputs.Push(out)
		c.outputBytes += len(out.bytes)
	}
	s.guest.Send(wire.Message{Kind: wire.Output})
}

func (s *session) reset() {
	s.subscribers, s.watching, s.tracking = without(s.subscribers, s), without(s.watching, s), without(s.tracking, s)
	s.settings = settings{protocol: 2}
	s.guest.SetSubscribed(false)
}

func (s *session) leave() {
	s.reset()
	s.sessions, s.blocked, s.awaited = without(s.sessions, s), without(s.blocked, s), nil
}
