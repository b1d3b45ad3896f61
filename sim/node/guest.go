package node

import (
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// Gateway runs the commands of a real application inside the servers. It knows the commands and the
// keys. The servers decide when a command may run, and which writes they hold.
type Gateway interface {
	// Serve is given each wire.Call that a server reads. One that is held back is given again later.
	Serve(guest *Guest, call wire.Message)
	// Left tells that the server has closed its end of a connection.
	Left(guest *Guest)
	// Exited tells that a process has ended, with all its connections.
	Exited(m *Machine)
	// Replicated tells that a replica has taken one of the application's writes from its master.
	Replicated(d *Data, id wire.WriteID)
	// Published tells of an event that a sentinel publishes.
	Published(s *Sentinel, event *sentinel.Event)
	// Size is the bytes that one of the application's writes takes in the replication stream.
	Size(id wire.WriteID) int64
}

// Guest is a server's end of a connection from a real application. Data or Sentinel is set.
type Guest struct {
	*Machine
	Data     *Data
	Sentinel *Sentinel

	caller  *caller
	session *session
	port    *sentinelSession
}

// forKeys is the waitsFor of a command such as BLPOP.
const forKeys = -1

func (s *session) serveGuest(m wire.Message) {
	d := s.data
	if s.guest == nil {
		s.guest = &Guest{Machine: d.Machine, Data: d, caller: &s.caller, session: s}
	}
	if s.lastHeard = d.seconds(); d.awaitsSnapshot {
		s.block(&blockedCommands{unread: []wire.Message{m}})
		return
	}
	d.Gateway.Serve(s.guest, m)
}

func (c *sentinelSession) serveGuest(m wire.Message) {
	s := c.host
	if c.guest == nil {
		c.guest = &Guest{Machine: s.Machine, Sentinel: s, caller: &c.caller, port: c}
	}
	c.lastHeard = s.seconds()
	s.Gateway.Serve(c.guest, m)
	s.finishCall()
}

// fromApplication tells a real application's writes, which have a size each, from a modelled client's.
func (e *Env) fromApplication(id wire.WriteID) bool { return e.WriteSizes[id.Client()] == 0 }

func (e *Env) writeSize(id wire.WriteID) int64 {
	if e.fromApplication(id) {
		return e.Gateway.Size(id)
	}
	return e.WriteSizes[id.Client()]
}

// Send leaves when the server's own replies do.
func (g *Guest) Send(m wire.Message) {
	if g.Data != nil {
		g.session.send(m)
	} else {
		g.Sentinel.queue(g.caller.conn, m)
	}
}

// Close ends the connection, after what was sent.
func (g *Guest) Close() {
	if g.Data != nil {
		g.Data.sendUnsent()
		g.session.close("QUIT")
	} else {
		g.Sentinel.flush()
		g.port.close()
	}
}

// SetSubscribed spares the connection the timeout directive, and changes its class for CLIENT KILL.
func (g *Guest) SetSubscribed(subscribed bool) { g.caller.subscribed = subscribed }

// Login is AUTH.
func (g *Guest) Login(auth sentinel.Credentials) wire.Status {
	if auth.Password == "" { // which to login means that there is no AUTH
		auth.Password = "\x00"
	}
	return g.listener.login(g.caller, &sentinel.Args{Auth: auth})
}

// Logout is what RESET does to the login.
func (g *Guest) Logout() {
	g.caller.account, g.caller.authenticated = g.listener.accounts[0], !g.listener.needsLogin()
}

// User is who is logged in.
func (g *Guest) User() string { return g.caller.account.name }

// NeedsLogin reports whether a command meets NOAUTH.
func (g *Guest) NeedsLogin() bool { return !g.caller.authenticated && g.listener.needsLogin() }

// Rights are the user's ACL rules; nil for one who may do anything.
func (g *Guest) Rights() *redistext.User { return g.caller.account.rules }

// NoteAccess tells the journal why a command was turned away or, with no reason, that one was let through.
func (g *Guest) NoteAccess(reason record.RefusalReason, command string) {
	l, c := g.listener, g.caller
	switch peer := c.conn.Remote().Node; {
	case reason == "":
		l.forgive(c.conn, wire.Call)
	case c.failedLogin == nil:
		l.refuse(peer, wire.Call, record.Refusal{Reason: reason, Command: strings.ToUpper(command), User: c.account.name, Port: c.conn.Port})
	}
}

// Refusal is the error that the server's state gives a command that it treats like a kind of request.
func (g *Guest) Refusal(like wire.Kind) wire.Status {
	if g.Data == nil {
		return wire.OK
	}
	return g.Data.refusal(like)
}

// Paused reports whether a pause holds for a kind of request.
func (g *Guest) Paused(like wire.Kind) bool { return g.Data != nil && g.Data.pauses(like) }

// HoldBack keeps a call, and those after it, until the pause may have ended.
func (g *Guest) HoldBack(call wire.Message) {
	g.session.block(&blockedCommands{unread: []wire.Message{call}})
}

// Block keeps a call, and those after it, until Unblock or a time. A demotion ends the connection.
func (g *Guest) Block(call wire.Message, until clock.Time) {
	g.session.block(&blockedCommands{unread: []wire.Message{call}, waitsFor: forKeys, until: until})
	g.Clock.After(g.Data.deadlineTimer, 0)
}

// Unblock serves a blocked call again, now.
func (g *Guest) Unblock() {
	if why := g.session.blocked; why != nil && why.waitsFor == forKeys {
		g.session.unblock()
	}
}

// Write stores a write, and on a master sends it to the replicas.
func (g *Guest) Write(id wire.WriteID) { g.session.apply(id) }

// Wait is WAIT, which the server answers itself with a wire.WaitReply.
func (g *Guest) Wait(replicas int, timeout clock.Time) { g.session.wait(replicas, timeout) }

// Acknowledged counts the replicas that have the connection's last write.
func (g *Guest) Acknowledged() int { return g.Data.replicasAt(g.session.lastWrite) }

// KillOthers is CLIENT KILL TYPE.
func (g *Guest) KillOthers(class string) int { return g.Data.clientKill(class, g.session) }

// Shutdown is SHUTDOWN, which acts as SIGTERM does.
func (g *Guest) Shutdown() {
	if g.Data != nil {
		g.Data.Shutdown()
	} else {
		g.Sentinel.Shutdown()
	}
}

// Command runs a command that the model has, such as INFO, REPLICAOF or SENTINEL.
func (g *Guest) Command(words []string) sentinel.Value {
	g.Checker.Command(g.Index, words)
	if g.Data != nil {
		return g.Data.Command(words)
	}
	return g.Sentinel.state.Command(g.WallMillis(), words)
}
