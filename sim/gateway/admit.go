package gateway

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// MaxHistory is about how much memory the application's writes may take. The gateway keeps them all.
const MaxHistory int64 = 2 << 30

func protocolError(err error) resp.Reply { return resp.Errorf("ERR Protocol error: %s", err) }

// isHTTP finds a web page's request to a port, which Redis ends without running its lines.
func isHTTP(name string) bool {
	return strings.EqualFold(name, "post") || strings.EqualFold(name, "host:")
}

func unknownCommand(words []string) resp.Reply {
	if len(words) == 1 {
		return resp.Errorf("ERR unknown command '%.128s'", words[0])
	}
	var args string
	for _, word := range words[1:] {
		if len(args) < 128 {
			args += fmt.Sprintf("'%.*s' ", 128-len(args), word)
		}
	}
	return resp.Errorf("ERR unknown command '%.128s', with args beginning with: %s", words[0], args)
}

// find gives the command that some words are to this server, or else an error.
func (s *session) find(words []string) (call command.Call, refusal resp.Reply) {
	name, version, onSentinel := s.originalName(words[0]), s.gateway.plan.Version, s.guest.Data == nil
	call = command.Call{Spec: command.Named(name), Words: words}
	known := call.Spec != nil && call.In(version) && !strings.Contains(name, "|")
	switch {
	case (onSentinel || !known || call.Name == "sentinel") && !(redistext.Dialect{Sentinel: onSentinel}).Has(strings.ToLower(name)) && !strings.EqualFold(name, "quit"),
		call.Spec != nil && !known:
		return command.Call{}, unknownCommand(words)
	case !known:
		return command.Call{}, resp.Unsupported("the command '" + strings.ToLower(name) + "'")
	case name != words[0]:
		call.Words = append([]string{name}, words[1:]...)
	}
	if call.Container && len(words) > 1 {
		switch sub := command.Named(call.Name + "|" + words[1]); {
		case sub == nil:
			return command.Call{}, resp.Errorf("ERR unknown subcommand '%.128s', or one that is not supported by sentsim", words[1])
		case !sub.In(version):
			return command.Call{}, resp.Errorf("ERR unknown subcommand '%s'. Try %s HELP.", words[1], strings.ToUpper(call.Name))
		default:
			call.Spec = sub
		}
	}
	if !call.Takes(len(words)) {
		return call, wrongArguments(call.Name)
	}
	return call, nil
}

func wrongArguments(name string) resp.Reply {
	return resp.Errorf("ERR wrong number of arguments for '%s' command", name)
}

// originalName undoes rename-command. It is empty for a name that has been taken away.
func (s *session) originalName(name string) string {
	if s.guest.Data == nil || s.guest.Data.Renames == nil {
		return name
	}
	renames := s.guest.Data.Renames
	for _, line := range renames.Lines() {
		if name != "" && strings.EqualFold(line[1], name) {
			return line[0]
		}
	}
	if _, renamed := renames[strings.ToUpper(name)]; renamed {
		return ""
	}
	return name
}

var runsWhileSubscribed = []string{"subscribe", "psubscribe", "unsubscribe", "punsubscribe", "ping", "quit", "reset"}

// admit gives the error, if any, that a command meets before it runs or is queued, in Redis's order.
func (s *session) admit(call command.Call, r *request) resp.Reply {
	refusal := s.checkAccess(call)
	switch {
	case refusal != nil:
	case s.transaction != nil && call.NoTransaction,
		s.transaction != nil && s.gateway.plan.Version == sentinel.Valkey && (call.Name == "multi" || call.Name == "watch"):
		return resp.Error("ERR Command not allowed inside a transaction")
	case s.protocol == 2 && s.subscriptions() > 0 && !slices.Contains(runsWhileSubscribed, call.Name):
		return resp.Errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context", call.Name)
	case call.Name == "exec" && s.transaction != nil && s.transaction.strictest.Spec != nil:
		refusal = s.checkState(s.transaction.strictest)
	default:
		refusal = s.checkState(call)
	}
	r.refusal = errorCode(refusal)
	return refusal
}

func errorCode(reply resp.Reply) string {
	if reply == nil {
		return ""
	}
	code, _, _ := strings.Cut(reply.ErrorText(), " ")
	return code
}

func (s *session) checkAccess(call command.Call) resp.Reply {
	if call.WithoutLogin {
		return nil
	}
	reason, refusal := record.NoPassword, resp.Reply(nil)
	if s.guest.NeedsLogin() {
		refusal = resp.Error(wire.NoAuth.Text())
	} else if rights := s.guest.Rights(); rights != nil {
		reason, refusal = s.checkRights(rights, call)
	}
	// Libraries expect parts of their handshakes to be refused, so only real work is worth a note.
	if call.Write || call.ReadOnly || call.Script || call.Name == "sentinel" {
		if refusal == nil {
			reason = ""
		}
		s.guest.NoteAccess(reason, call.Name)
	}
	return refusal
}

func (s *session) checkRights(rights *redistext.User, call command.Call) (record.RefusalReason, resp.Reply) {
	family, _, _ := strings.Cut(call.Name, "|")
	plain := redistext.Call{Command: strings.ToUpper(family), Categories: call.Categories}
	if len(call.Words) > 1 {
		plain.First = call.Words[1]
	}
	if rights.Denies(&plain) != redistext.Allowed {
		return record.CommandDenied, resp.Errorf("NOPERM User %s has no permissions to run the '%s' command", s.guest.User(), call.Name)
	}
	for _, key := range call.Keys() {
		withKey := plain
		if call.MayWrite() {
			withKey.Key = key
		} else {
			withKey.ReadKey = key
		}
		if rights.Denies(&withKey) != redistext.Allowed {
			return record.KeyDenied, resp.Error("NOPERM No permissions to access a key")
		}
	}
	for _, plain.Channel = range channelsOf(call) {
		if rights.Denies(&plain) != redistext.Allowed {
			return record.ChannelDenied, resp.Error("NOPERM No permissions to access a channel")
		}
	}
	return "", nil
}

func channelsOf(call command.Call) []string {
	switch call.Name {
	case "publish":
		return call.Words[1:2]
	case "subscribe", "psubscribe":
		return call.Words[1:]
	}
	return nil
}

// checkState asks the model, which knows the requests that it refuses in the same states as this command.
func (s *session) checkState(call command.Call) resp.Reply {
	like := wire.Call
	switch {
	case call.Write && s.gateway.memory > MaxHistory:
		return resp.Error("OOM sentsim keeps every write, and this run's have taken 2 GB")
	case call.Write:
		like = wire.Write
	case call.Name == "ping":
		like = wire.Ping
	case call.WhileBusy:
		like = wire.KillScript
	case call.WhileLoading:
		like = wire.GetInfo
	}
	if status := s.guest.Refusal(like); status != wire.OK && (status != wire.OutOfMemory || call.DeniedWhenFull) {
		return resp.Error(status.Text())
	}
	return nil
}

// pausedLike is wire.Write for what a pause of writes holds back.
func (s *session) pausedLike(call command.Call) wire.Kind {
	if mayReplicate(call) || call.Name == "exec" && s.transaction != nil && slices.ContainsFunc(s.transaction.calls, mayReplicate) {
		return wire.Write
	}
	return wire.Call
}

func mayReplicate(call command.Call) bool {
	return call.MayWrite() || call.Name == "publish" || call.Name == "pfcount"
}
