package node

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// account is one of a server's users.
type account struct {
	name     string
	rules    *redistext.User // nil for a default user with no line, who may do anything
	password string          // of such a user: requirepass
	denials  map[wire.Kind]denial
}

type denial struct {
	reason  record.RefusalReason // empty if the request is allowed
	command string
}

// caller is a connection that a server has accepted.
type caller struct {
	conn          *network.Conn
	account       *account
	authenticated bool
	failedLogin   *record.Refusal
	subscribed    bool
	guest         *Guest // set once a real application has sent a command
	lastHeard     int64  // wall seconds, kept only while there is a timeout
}

// configure takes the settings at a start and after each change. A user line beats requirepass.
func (l *listener) configure(access *sentinel.Access, requirePass string) {
	if l.accounts == nil {
		l.accounts = []*account{{}}
	}
	l.access, l.restricted = access, requirePass != "" || len(access.Users) > 0 || access.IdleTimeout > 0
	before := slices.Clone(l.accounts)
	l.accounts, *l.accounts[0] = l.accounts[:1], account{name: sentinel.DefaultUser, password: requirePass}
	for _, line := range access.Users {
		rules, _ := redistext.ParseUser(line[1:], access.Dialect(l.m.Plan.Version, l.m.Node.Sentinel != nil)) // or it would not have started
		if added := (account{name: line[0], rules: rules, denials: map[wire.Kind]denial{}}); added.name == sentinel.DefaultUser {
			*l.accounts[0] = added
		} else if i := slices.IndexFunc(before, func(a *account) bool { return a.name == added.name }); i >= 0 {
			*before[i], l.accounts = added, append(l.accounts, before[i]) // its callers have the new rights
		} else {
			l.accounts = append(l.accounts, &added)
		}
	}
	l.watchIdle()
}

func (a *account) takesAnyPassword() bool {
	return a.rules == nil && a.password == "" || a.rules != nil && a.rules.NoPass
}

func (a *account) isOff() bool { return a.rules != nil && !a.rules.On }

func (l *listener) needsLogin() bool {
	return l.accounts[0].isOff() || !l.accounts[0].takesAnyPassword()
}

func (l *listener) newCaller(conn *network.Conn) caller {
	return caller{conn: conn, account: l.accounts[0], authenticated: !l.needsLogin()}
}

// login is AUTH, if there is a password to send. A connection whose login fails stays the default user's.
func (l *listener) login(c *caller, args *sentinel.Args) wire.Status {
	if args == nil || args.Auth.Password == "" {
		return wire.OK
	}
	name, password, status := cmp.Or(args.Auth.User, sentinel.DefaultUser), args.Auth.Password, wire.WrongPass
	c.failedLogin = &record.Refusal{Command: "AUTH", User: name, Port: c.conn.Port, Reason: record.WrongPassword}
	i := slices.IndexFunc(l.accounts, func(a *account) bool { return a.name == name })
	switch a := l.accounts[max(i, 0)]; {
	case i < 0:
		c.failedLogin.Reason = record.UnknownUser
	case args.Auth.User == "" && a.takesAnyPassword():
		status, c.failedLogin.Reason = wire.Err, record.UnwantedPassword
	case a.isOff():
		c.failedLogin.Reason = record.UserOff
	case a.takesAnyPassword() || a.rules == nil && a.password == password || a.rules != nil && a.rules.HasPassword(password):
		c.account, c.authenticated, c.failedLogin = a, true, nil
		l.forgive(c.conn, wire.Greet)
		return wire.OK
	}
	// A sentinel, which alone names its connections, carries on as the default user. Others give up.
	if args.Name == "" {
		l.refuse(c.conn.Remote().Node, wire.Greet, *c.failedLogin)
	}
	return status
}

// permits gives the error, if any, with which a request is refused for who sends it or what it is called.
func (l *listener) permits(c *caller, m wire.Message, renames sentinel.Renames) wire.Status {
	if l.access.IdleTimeout > 0 {
		c.lastHeard = l.m.seconds()
	}
	if m.Kind == wire.Greet || m.Kind == wire.ReplConf || c.conn.Trusted {
		return wire.OK
	}
	request, status, why := requestOf(m), wire.NoPerm, denial{}
	switch command := unknownCommand(renames, m); {
	case command != "":
		status, why = wire.Err, denial{record.UnknownCommand, command}
	case !c.authenticated && l.needsLogin():
		status, why = wire.NoAuth, denial{record.NoPassword, "AUTH"}
		if request = wire.Greet; c.account.isOff() {
			why.reason = record.UserOff
		}
	case c.account.rules != nil:
		why = c.account.denies(request)
	}
	peer := c.conn.Remote().Node
	switch {
	case why.reason == "":
		if l.forgive(c.conn, request); c.failedLogin == nil && m.Kind != wire.Ping {
			l.forgive(c.conn, wire.Greet)
		}
		return wire.OK
	case m.Kind == wire.Ping && status != wire.Err && peer != network.Nobody && l.m.Plan.Nodes[peer].Data != nil:
		// A replica sends PING before it logs in, and takes this error for an answer.
	case c.failedLogin != nil && status != wire.Err:
		l.refuse(peer, wire.Greet, *c.failedLogin)
	default:
		l.refuse(peer, request, record.Refusal{Reason: why.reason, Command: why.command, User: c.account.name, Port: c.conn.Port})
	}
	return status
}

// mayReplConf is for a replica's REPLCONF, whose refusal stops nothing else. kind is ReplConf or Ack.
func (l *listener) mayReplConf(c *caller, kind wire.Kind) bool {
	call := announcePort
	if kind == wire.Ack {
		call = acknowledge
	}
	if !c.authenticated || c.account.allows(call) {
		l.forgive(c.conn, kind)
		return true
	}
	l.refuse(c.conn.Remote().Node, kind, record.Refusal{Reason: record.CommandDenied, Command: "REPLCONF " + call.First, User: c.account.name, Port: c.conn.Port})
	return false
}

func (a *account) allows(call *redistext.Call) bool {
	return a.rules == nil || a.rules.Denies(call) == redistext.Allowed
}

// denies finds the command that stops a request. One is enough to discard a transaction. But if MULTI
// itself is refused, each command that follows runs or fails alone.
func (a *account) denies(request wire.Kind) denial {
	why, known := a.denials[request]
	if known {
		return why
	}
	calls := callsIn[request]
	if len(calls) > 0 && calls[0] == multi && !a.allows(multi) {
		calls = calls[1:2]
	}
	if i := slices.IndexFunc(calls, func(call *redistext.Call) bool { return !a.allows(call) }); i >= 0 {
		reasons := [...]record.RefusalReason{
			redistext.CommandDenied: record.CommandDenied, redistext.KeyDenied: record.KeyDenied, redistext.ChannelDenied: record.ChannelDenied,
		}
		why = denial{reasons[a.rules.Denies(calls[i])], calls[i].String()}
	}
	a.denials[request] = why
	return why
}

// listMasters is a request that has no kind of message to itself.
const listMasters = wire.Kinds

func requestOf(m wire.Message) wire.Kind {
	if m.Kind == wire.FindMaster && m.N == wire.ByListing {
		return listMasters
	}
	return m.Kind
}

// writtenKey stands for the clients' keys, which are 12 hex digits.
const writtenKey = "000000000000"

var (
	multi, exec   = &redistext.Call{Command: "MULTI"}, &redistext.Call{Command: "EXEC"}
	configRewrite = &redistext.Call{Command: "CONFIG", First: "REWRITE"}
	clientKill    = &redistext.Call{Command: "CLIENT", First: "KILL"}
	clientPause   = &redistext.Call{Command: "CLIENT", First: "PAUSE"}
	clientUnpause = &redistext.Call{Command: "CLIENT", First: "UNPAUSE"}
	announcePort  = &redistext.Call{Command: "REPLCONF", First: "listening-port"}
	takeDiskless  = &redistext.Call{Command: "REPLCONF", First: "capa"}
	acknowledge   = &redistext.Call{Command: "REPLCONF", First: "ACK"}

	// callsIn lists the commands that each request stands for. A transaction's main one follows MULTI.
	callsIn = [...][]*redistext.Call{
		wire.Ping:            {{Command: "PING"}},
		wire.GetInfo:         {{Command: "INFO"}},
		wire.Publish:         {{Command: "PUBLISH", First: sentinel.HelloChannel, Channel: sentinel.HelloChannel}},
		wire.Subscribe:       {{Command: "SUBSCRIBE", First: sentinel.HelloChannel, Channel: sentinel.HelloChannel}},
		wire.AskPeer:         {{Command: "SENTINEL", First: "IS-MASTER-DOWN-BY-ADDR"}},
		wire.ChangeRole:      {multi, {Command: "SLAVEOF"}, configRewrite, clientKill, exec},
		wire.KillScript:      {{Command: "SCRIPT", First: "KILL"}},
		wire.HandOver:        {multi, {Command: "FAILOVER", First: "TO"}, clientPause, exec},
		wire.DropClients:     {multi, clientUnpause, configRewrite, clientKill, exec},
		wire.Write:           {{Command: "SET", First: writtenKey, Key: writtenKey}},
		wire.Wait:            {{Command: "WAIT"}},
		wire.FindMaster:      {{Command: "SENTINEL", First: "GET-MASTER-ADDR-BY-NAME"}},
		listMasters:          {{Command: "SENTINEL", First: "MASTERS"}},
		wire.SubscribeEvents: {{Command: "SUBSCRIBE", First: string(sentinel.SwitchMaster), Channel: string(sentinel.SwitchMaster)}},
		wire.PSync:           {{Command: "PSYNC"}},
		wire.OldSync:         {{Command: "SYNC"}},
	}
)

// unknownCommand is one that a server with these renames does not know by the name that the sender
// uses, or empty. One unknown command discards a whole transaction.
func unknownCommand(server sentinel.Renames, m wire.Message) string {
	var sender sentinel.Renames
	if args := m.Args(); args != nil {
		sender = args.Renames
	}
	if server == nil && sender == nil {
		return ""
	}
	for _, call := range callsIn[m.Kind] {
		sent := sender.Name(call.Command)
		if !strings.EqualFold(sent, server.Name(call.Command)) && (call.Command != "SLAVEOF" || !strings.EqualFold(sent, server.Name("REPLICAOF"))) {
			return call.Command
		}
	}
	return ""
}
