package gateway

import (
	"strings"

	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/lua"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

func (s *session) scriptCommand(call command.Call) resp.Reply {
	switch args := call.Words[2:]; call.Name {
	case "script|load":
		script, failure := s.load(args[0])
		if failure != nil {
			return failure
		}
		return resp.Bulk(script.SHA)
	case "script|exists":
		return resp.Array(resp.Each(args, func(sha string) resp.Reply {
			if s.scripts[strings.ToLower(sha)] == nil {
				return resp.Int(0)
			}
			return resp.Int(1)
		})...)
	case "script|flush":
		clear(s.scripts)
		return resp.OK
	}
	return s.serverCommand(s.protocol, call)
}

// load compiles a script for this process alone. No script reaches a replica, or outlives a restart.
func (s *session) load(source string) (*lua.Script, resp.Reply) {
	if script := s.scripts[lua.SHA(source)]; script != nil {
		return script, nil
	}
	script, failure := lua.Compile(source)
	if failure == nil {
		s.scripts[script.SHA] = script
	}
	return script, failure
}

func (s *session) findScript(call command.Call) (*lua.Script, resp.Reply) {
	switch count, ok := resp.Integer(call.Words[2]); {
	case !ok:
		return nil, resp.NotInteger
	case count < 0:
		return nil, resp.Error("ERR Number of keys can't be negative")
	case count > int64(len(call.Words)-3):
		return nil, resp.Error("ERR Number of keys can't be greater than number of args")
	case !strings.HasPrefix(call.Name, "evalsha"):
		return s.load(call.Words[1])
	}
	if script := s.scripts[strings.ToLower(call.Words[1])]; script != nil {
		return script, nil
	}
	return nil, resp.Error("NOSCRIPT No matching script. Please use EVAL.")
}

func (s *session) eval(pass *pass, call command.Call) resp.Reply {
	script, failure := s.findScript(call)
	if failure == nil && script.Declared && !script.NoWrites {
		failure = s.checkState(command.Of("SET"))
		pass.refusal = errorCode(failure)
	}
	if failure != nil {
		return failure
	}
	g, keys := s.gateway, call.Keys()
	if g.engine == nil {
		g.engine = lua.NewEngine(g.plan.Seed)
	}
	defer func(db int) { s.db = db }(s.db) // a script's SELECT is its own
	return g.engine.Run(script, keys, call.Words[3+len(keys):], s.protocol, func(words []string) resp.Reply {
		return s.runFromScript(pass, words, call.ReadOnly || script.NoWrites)
	})
}

func (s *session) runFromScript(pass *pass, words []string, readOnly bool) resp.Reply {
	call, refusal := s.find(words)
	switch {
	case call.Spec == nil && strings.HasPrefix(refusal.ErrorText(), "ERR unknown command"):
		return resp.Error("ERR Unknown Redis command called from script")
	case call.Spec == nil:
		return refusal
	case refusal != nil:
		return resp.Error("ERR Wrong number of args calling Redis command from script")
	case call.NoScript:
		return resp.Error("ERR This Redis command is not allowed from script")
	case readOnly && mayReplicate(call):
		return resp.Error("ERR Write commands are not allowed from read-only scripts.")
	}
	if refusal = s.checkAccess(call); refusal == nil && call.Write {
		refusal = s.checkState(call)
	}
	if refusal != nil {
		pass.refusal = errorCode(refusal)
		return refusal
	}
	return s.run(pass, s.db, 2, call)
}
