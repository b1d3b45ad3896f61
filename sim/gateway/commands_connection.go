package gateway

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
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
