package keyspace

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// MaxRandom is the most members that SRANDMEMBER and its like repeat.
const MaxRandom = 1_000_000

// check refuses what miniredis would take and Redis would not, and short commands that ask for much memory.
func check(call command.Call) resp.Reply {
	number := func(at int) int64 {
		n, _ := resp.Integer(call.Words[min(at, len(call.Words)-1)])
		return n
	}
	outside := func(at int) bool { return number(at) < 0 || number(at) >= Databases }
	switch name := call.Name; {
	case name == "swapdb" && (outside(1) || outside(2)), otherDatabase(call) > 0 && outside(otherDatabase(call)):
		return resp.Error("ERR DB index is out of range")
	case name == "setrange" && number(2) > resp.MaxWord, name == "setbit" && number(2) > 8*resp.MaxWord:
		return resp.Unsupported("a string of over 64 MB")
	case (name == "srandmember" || name == "hrandfield" || name == "zrandmember") && len(call.Words) > 2 && number(2) < -MaxRandom:
		return resp.Unsupported("a count below -1000000")
	case name == "xgroup|create" && len(call.Words) == 6 && !strings.EqualFold(call.Words[5], "mkstream"):
		return resp.SyntaxError
	}
	return nil
}

// readsOtherType finds an XREAD of a key that is no stream, which miniredis takes for an empty one.
func (k *Keyspace) readsOtherType(call command.Call, keys []Key) bool {
	return call.Name == "xread" && slices.ContainsFunc(keys, func(key Key) bool {
		kind := k.redis.DB(key.DB).Type(key.Name)
		return kind != "" && kind != "stream"
	})
}
