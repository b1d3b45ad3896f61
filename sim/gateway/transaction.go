package gateway

import (
	"cmp"
	"strings"

	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/wire"
)

// MaxTransaction is about how many bytes the commands of a transaction may take.
const MaxTransaction = 256 << 20

// transaction is what has come since MULTI.
type transaction struct {
	calls     []command.Call
	strictest command.Call // the one whose refusal is EXEC's
	size      int
	failed    bool
	refusal   string // that made it fail
}

var runsInTransaction = map[string]bool{"multi": true, "exec": true, "discard": true, "watch": true, "quit": true, "reset": true}

func (s *session) queue(call command.Call, size int) resp.Reply {
	t := s.transaction
	if t.size += size; t.size > MaxTransaction {
		t.failed, t.calls = true, nil
		return resp.Unsupported("a transaction of over 256 MB")
	}
	if t.calls = append(t.calls, call); call.Write && (t.strictest.Spec == nil || !t.strictest.DeniedWhenFull) || t.strictest.Spec == nil && !call.WhileLoading {
		t.strictest = call
	}
	return resp.Simple("QUEUED")
}

// reject is for a command that neither runs nor is queued.
func (s *session) reject(call command.Call, r *request, refusal resp.Reply) resp.Reply {
	if call.Spec != nil && call.Name == "exec" {
		s.endTransaction()
		return resp.Errorf("EXECABORT Transaction discarded because of: %s", strings.TrimPrefix(refusal.ErrorText(), "ERR "))
	}
	if t := s.transaction; t != nil {
		t.failed, t.refusal = true, cmp.Or(t.refusal, r.refusal)
	}
	return refusal
}

func (s *session) transact(pass *pass, call command.Call) resp.Reply {
	switch open := s.transaction != nil; {
	case call.Name == "multi" && open:
		return resp.Error("ERR MULTI calls can not be nested")
	case call.Name == "multi":
		s.transaction = &transaction{}
	case call.Name == "watch" && open:
		return resp.Error("ERR WATCH inside MULTI is not allowed")
	case call.Name == "watch":
		s.watch(pass.Now, call.Words[1:])
	case call.Name != "unwatch" && !open:
		return resp.Errorf("ERR %s without MULTI", strings.ToUpper(call.Name))
	case call.Name == "exec":
		return s.exec(pass)
	default:
		s.endTransaction()
	}
	return resp.OK
}

func (s *session) watch(now int64, names []string) {
	keys := s.keyspace(s.guest.Data.Held())
	if s.watched == nil {
		s.watched, s.watching = map[keyspace.Key]bool{}, append(s.watching, s)
	}
	for _, name := range names {
		key := keyspace.Key{DB: s.db, Name: name}
		s.watched[key] = s.watched[key] || keys.Has(key, now)
	}
}

func (s *session) endTransaction() {
	if s.watched != nil {
		s.watching = without(s.watching, s)
	}
	s.transaction, s.watched, s.watchFailed = nil, nil, false
}

func (s *session) exec(pass *pass) resp.Reply {
	t, keys := s.transaction, s.keyspace(s.guest.Data.Held())
	touched := s.watchFailed
	for key, there := range s.watched { // in any order
		touched = touched || there && !keys.Has(key, pass.Now)
	}
	switch s.endTransaction(); {
	case t.failed:
		pass.refusal = t.refusal
		return resp.Error(wire.ExecAbort.Text())
	case touched:
		return s.protocol.NullArray()
	}
	replies, size := make([]resp.Reply, len(t.calls)), 0
	for i, call := range t.calls {
		replies[i] = s.run(pass, s.db, s.protocol, call)
		if size += len(replies[i]); size > resp.MaxReply {
			replies[i] = resp.Unsupported("a reply of over 256 MB")
		}
	}
	pass.calls = t.calls
	return resp.Array(replies...)
}
