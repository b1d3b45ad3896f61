package keyspace

import (
	"regexp"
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
	case name == "xgroup|create" && !groupStart.MatchString(call.Words[4]):
		return resp.Error("ERR Invalid stream ID specified as stream command argument")
	}
	return nil
}

var groupStart = regexp.MustCompile(`^(\$|\d+(-\d+)?)$`)

// readsOtherType finds a key of the wrong type where miniredis does not, or only after it has deleted the destination.
func (k *Keyspace) readsOtherType(db int, call command.Call) bool {
	var sources, kinds []string
	switch call.Name {
	case "xread":
		sources, kinds = call.Keys(), []string{"", "stream"}
	case "zunionstore", "zinterstore":
		sources, kinds = call.Keys()[1:], []string{"", "zset", "set"}
	}
	return slices.ContainsFunc(sources, func(name string) bool { return !slices.Contains(kinds, k.redis.DB(db).Type(name)) })
}
