package gateway

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/resp"
	"github.com/sentsim/sentsim/sim/wire"
)

// blockedCall is a command such as BLPOP that has found nothing. It runs again after each write to its keys.
type blockedCall struct {
	command.Call
	until clock.Time
}

// block reports whether a command waits, in place of giving its reply.
func (s *session) block(r *request, call command.Call, reply resp.Reply, message wire.Message) bool {
	switch timeout, waits := timeoutOf(call); {
	case r.blocked != nil && !reply.IsNull() && !isOtherType(call, reply):
		s.stopWaiting()
		return false
	case r.blocked != nil:
	case !waits || !reply.IsNull():
		return false
	default:
		r.blocked = &blockedCall{s.withLastEntries(call), clock.Never}
		if timeout > 0 {
			r.blocked.until = s.guest.Now() + timeout
		}
		s.blocked, s.awaited = append(s.blocked, s), keyspace.Keys(s.db, call)
	}
	s.guest.Block(message, r.blocked.until)
	return true
}

// isOtherType: a pop goes on waiting when its key is made as something else.
func isOtherType(call command.Call, reply resp.Reply) bool {
	return call.Name != "xreadgroup" && call.Last != 2 && bytes.HasPrefix(reply, []byte("-WRONGTYPE"))
}

func (s *session) retry(r *request, message wire.Message) {
	if s.guest.Now() < r.blocked.until {
		s.execute(r, r.blocked.Call, message)
		return
	}
	s.stopWaiting()
	s.answer(r, s.protocol.NullArray())
}

func (s *session) stopWaiting() { s.blocked, s.awaited = without(s.blocked, s), nil }

func (s *session) waitsFor(effect keyspace.Effect) bool {
	if !effect.Write || s.awaited == nil {
		return false
	}
	keys := keyspace.Keys(effect.DB, effect.Call)
	return len(keys) == 0 || slices.ContainsFunc(keys, func(key keyspace.Key) bool { return slices.Contains(s.awaited, key) })
}

// timeoutOf reads a time-out that miniredis has found valid. 0 is for ever.
func timeoutOf(call command.Call) (timeout clock.Time, waits bool) {
	at, unit := len(call.Words)-1, clock.Second
	switch call.Name {
	case "blmpop", "bzmpop":
		at = 1
	case "xread", "xreadgroup":
		if at, unit = call.StreamOption("block")+1, clock.Millisecond; at == len(call.Words) {
			return 0, false
		}
	}
	count, _ := strconv.ParseFloat(call.Words[at], 64)
	return lengthOf(count, unit), true
}

func lengthOf(count float64, unit clock.Time) clock.Time {
	if count > 0 {
		return max(clock.Time(min(count*float64(unit), float64(clock.Of(scenarios.MaxWait)))), clock.Millisecond)
	}
	return 0
}

// withLastEntries fixes what $ means in XREAD, for the times that it runs again.
func (s *session) withLastEntries(call command.Call) command.Call {
	if call.Name == "xread" {
		streams := call.Keys()
		call.Words = slices.Clone(call.Words)
		for i, name := range streams {
			if id := &call.Words[len(call.Words)-len(streams)+i]; *id == "$" {
				*id = s.keys.LastEntry(keyspace.Key{DB: s.db, Name: name})
			}
		}
	}
	return call
}

// wait leaves WAIT to the model, which answers it.
func (s *session) wait(r *request) {
	replicas, timeout, refusal := s.readWait(r.Words)
	if refusal != nil {
		s.answer(r, refusal)
		return
	}
	s.conn.unread.Pop()
	s.guest.Wait(replicas, timeout)
}

func (s *session) readWait(words []string) (replicas int, timeout clock.Time, refusal resp.Reply) {
	count, countOK := resp.Integer(words[1])
	millis, millisOK := resp.Integer(words[2])
	switch {
	case !s.isMaster():
		refusal = resp.Error("ERR WAIT cannot be used with replica instances.")
	case !countOK:
		refusal = resp.NotInteger
	case !millisOK:
		refusal = resp.Error("ERR timeout is not an integer or out of range")
	case millis < 0:
		refusal = resp.Error("ERR timeout is negative")
	}
	return int(min(max(count, 0), scenarios.MaxDataNodes)), lengthOf(float64(millis), clock.Millisecond), refusal
}
