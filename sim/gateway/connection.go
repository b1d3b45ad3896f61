package gateway

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/wire"
)

// connectionCommand runs the commands that concern only the connection.
func (s *session) connectionCommand(call command.Call) resp.Reply {
	switch args := call.Words[1:]; call.Name {
	case "hello":
		return s.hello(args)
	case "auth":
		return s.auth(args)
	case "acl|whoami":
		return resp.Bulk(s.guest.User())
	case "select":
		return s.selectDatabase(args[0])
	case "ping":
		return s.ping(args)
	case "echo":
		return resp.Bulk(args[0])
	case "time":
		now := s.gateway.timeAt(s.machine)
		return resp.Array(resp.Bulk(strconv.FormatInt(now.Unix(), 10)), resp.Bulk(strconv.Itoa(now.Nanosecond()/1000)))
	case "wait": // in a transaction or a script, where it does not wait
		if _, _, refusal := s.readWait(call.Words); refusal != nil {
			return refusal
		}
		return resp.Int(s.guest.Acknowledged())
	case "reset":
		s.reset()
		s.guest.Logout()
		return resp.Simple("RESET")
	}
	s.closing = true
	return resp.OK
}

func (s *session) ping(args []string) resp.Reply {
	switch {
	case len(args) > 1:
		return wrongArguments("ping")
	case s.protocol == 2 && s.subscriptions() > 0:
		return resp.Array(resp.Bulk("pong"), resp.Bulk(strings.Join(args, "")))
	case len(args) == 1:
		return resp.Bulk(args[0])
	}
	return resp.Simple("PONG")
}

func (s *session) selectDatabase(word string) resp.Reply {
	db, ok := resp.Integer(word)
	if !ok {
		return resp.NotInteger
	}
	if db < 0 || db >= keyspace.Databases {
		return resp.Error("ERR DB index is out of range")
	}
	s.db = int(db)
	return resp.OK
}

func (s *session) auth(args []string) resp.Reply {
	if len(args) > 2 {
		return resp.SyntaxError
	}
	credentials := sentinel.Credentials{Password: args[len(args)-1]}
	if len(args) == 2 {
		credentials.User = args[0]
	}
	switch status := s.guest.Login(credentials); status {
	case wire.OK:
		if g := s.gateway; credentials.Password != "" && !slices.Contains(g.passwords, credentials.Password) {
			g.passwords = append(g.passwords, credentials.Password)
		}
		return resp.OK
	case wire.Err:
		return resp.Error("ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	default:
		return resp.Error(status.Text())
	}
}

func (s *session) hello(args []string) resp.Reply {
	protocol := s.protocol
	if len(args) > 0 {
		asked, ok := resp.Integer(args[0])
		if !ok {
			return resp.Error("ERR Protocol version is not an integer or out of range")
		}
		if asked != 2 && asked != 3 {
			return resp.Error("NOPROTO unsupported protocol version")
		}
		protocol, args = resp.Version(asked), args[1:]
	}
	for len(args) > 0 {
		var reply resp.Reply
		switch option := strings.ToLower(args[0]); {
		case option == "auth" && len(args) > 2:
			reply, args = s.auth(args[1:3]), args[3:]
		case option == "setname" && len(args) > 1:
			reply, args = s.setName(args[1]), args[2:]
		default:
			reply = resp.Errorf("ERR Syntax error in HELLO option '%.128s'", args[0])
		}
		if reply.IsError() {
			return reply
		}
	}
	if s.guest.NeedsLogin() {
		return resp.Error("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> " +
			"option can be used to authenticate the client and select the RESP protocol version at the same time")
	}
	s.protocol = protocol
	switch version := s.gateway.plan.Version; {
	case s.guest.Data == nil:
		return helloReply(protocol, version, s.id, "sentinel", "")
	case s.isMaster():
		return helloReply(protocol, version, s.id, "standalone", "master")
	default:
		return helloReply(protocol, version, s.id, "standalone", "replica")
	}
}

func helloReply(protocol resp.Version, version sentinel.Version, id int64, mode, role string) resp.Reply {
	server, number := "redis", versionNumber(version)
	if version == sentinel.Valkey {
		server, number = "valkey", valkeyNumber
	}
	bulk := resp.Bulk
	fields := []resp.Reply{
		bulk("server"), bulk(server), bulk("version"), bulk(number), bulk("proto"), resp.Int(protocol), bulk("id"), resp.Int(id), bulk("mode"), bulk(mode),
	}
	if role != "" {
		fields = append(fields, bulk("role"), bulk(role))
	}
	return protocol.Map(append(fields, bulk("modules"), resp.Array())...)
}

func (s *session) setName(name string) resp.Reply {
	if strings.ContainsFunc(name, func(r rune) bool { return r < '!' || r > '~' }) {
		return resp.Error("ERR Client names cannot contain spaces, newlines or special characters.")
	}
	s.name = name
	return resp.OK
}

func (s *session) clientCommand(call command.Call) resp.Reply {
	switch args := call.Words[2:]; call.Name {
	case "client|id":
		return resp.Int(s.id)
	case "client|setname":
		return s.setName(args[0])
	case "client|getname":
		if s.name == "" {
			return s.protocol.Null()
		}
		return resp.Bulk(s.name)
	case "client|setinfo":
		return s.setInfo(args[0], args[1])
	case "client|info":
		return s.protocol.Text(s.describe())
	case "client|list":
		var lines strings.Builder
		for _, other := range s.sessions {
			lines.WriteString(other.describe())
		}
		return s.protocol.Text(lines.String())
	case "client|kill":
		return s.kill(call)
	case "client|tracking":
		return s.track(args)
	case "client|caching":
		if s.tracker == nil {
			return resp.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
		}
		s.tracker.caching = true
	case "client|pause", "client|unpause":
		return s.serverCommand(s.protocol, call)
	}
	return resp.OK // NO-EVICT and NO-TOUCH are about eviction, and nothing is evicted
}

func (s *session) setInfo(name, value string) resp.Reply {
	switch strings.ToLower(name) {
	case "lib-name":
		s.library = value
	case "lib-ver":
		s.release = value
	default:
		return resp.Errorf("ERR Unrecognized option '%.128s'", name)
	}
	return resp.OK
}

func (s *session) address() string {
	const firstPort, ports = 32768, 28232
	return fmt.Sprintf("%s:%d", s.conn.player.Endpoint.IP, firstPort+s.conn.id%ports)
}

func (s *session) describe() string {
	return fmt.Sprintf("id=%d addr=%s name=%s age=%d idle=0 flags=N db=%d sub=%d psub=%d user=%s resp=%d lib-name=%s lib-ver=%s\n",
		s.id, s.address(), s.name, (s.guest.Now()-s.since)/clock.Second, s.db, len(s.channels), len(s.patterns), s.guest.User(), s.protocol, s.library, s.release)
}

func (s *session) kill(call command.Call) resp.Reply {
	filter := strings.ToLower(call.Words[2])
	if len(call.Words) != 4 || !slices.Contains([]string{"type", "id", "addr"}, filter) || s.guest.Data == nil {
		return resp.Unsupported("CLIENT KILL, other than to a data node and with one TYPE, ID or ADDR,")
	}
	s.noteOrder(call)
	if filter == "type" {
		return resp.Int(s.guest.KillOthers(strings.ToLower(call.Words[3])))
	}
	for _, other := range s.sessions {
		if other != s && (call.Words[3] == strconv.FormatInt(other.id, 10) || call.Words[3] == other.address()) {
			other.guest.Close()
			return resp.Int(1)
		}
	}
	return resp.Int(0)
}

// describeCommands is COMMAND, with no tips, key specifications or documentation.
func (s *session) describeCommands(call command.Call) resp.Reply {
	describe := func(name string) resp.Reply {
		spec := command.Named(name)
		if spec == nil || !spec.In(s.gateway.plan.Version) {
			return s.protocol.Null()
		}
		category := func(name string) resp.Reply { return resp.Simple("@" + name) }
		fields := []resp.Reply{
			resp.Bulk(spec.Name), resp.Int(spec.Arity), s.protocol.Set(resp.Each(spec.Flags, resp.Simple)...),
			resp.Int(spec.First), resp.Int(spec.Last), resp.Int(spec.Step), s.protocol.Set(resp.Each(spec.Categories, category)...),
		}
		if s.gateway.plan.Version != sentinel.Redis62 {
			fields = append(fields, s.protocol.Set(), s.protocol.Set(), s.protocol.Set())
		}
		return resp.Array(fields...)
	}
	var names []string
	for _, spec := range command.All() {
		if spec.In(s.gateway.plan.Version) && !strings.Contains(spec.Name, "|") && spec.Name != "sentinel" {
			names = append(names, spec.Name)
		}
	}
	switch {
	case call.Name == "command|count":
		return resp.Int(len(names))
	case call.Name == "command|docs":
		return resp.Unsupported("COMMAND DOCS") // on which redis-cli turns to its own
	case len(call.Words) > 2:
		names = call.Words[2:]
	}
	return resp.Array(resp.Each(names, describe)...)
}
