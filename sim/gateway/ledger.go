package gateway

import (
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/lua"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/wire"
)

// ledger keeps every write of the application. The model knows each only by its number.
type ledger struct {
	ordinal   int // the client whose writes the model takes them all for
	writes    []*write
	memory    int64
	latest    []latestWrites // by group
	passwords []string       // with which it has logged in
}

// write is what one command, transaction or script has put in a replication stream.
type write struct {
	number  int64
	effects []keyspace.Effect
	wall    int64 // the server's clock, in milliseconds
	size    int64

	// player is nil if there is no data of the application's in it, but only messages or expired keys.
	player      *player
	command     *command.Spec
	server      int
	fingerprint uint64 // equal for a command and its retry
	sentAt      clock.Time
	at          clock.Time // when it ran, and then when the application had its reply
	acked       bool
	doubted     bool
}

// latestWrites has the last two acknowledged writes of each key. The last may be too new for a read to need it.
type latestWrites map[keyspace.Key][2]keyWrite

type keyWrite struct {
	*write
	until int64 // as in keyspace.Change
}

type staleRead struct {
	at     clock.Time
	server int
	call   command.Call
	missed *write
}

func (l *ledger) id(w *write) wire.WriteID { return wire.NewWriteID(l.ordinal, w.number) }

func (l *ledger) log(s *session, r *request, pass *pass) wire.WriteID {
	w := &write{number: int64(len(l.writes)), effects: pass.Effects, wall: pass.Now, size: streamSize(pass.Effects)}
	if pass.Wrote {
		w.player, w.command, w.server, w.sentAt, w.at = s.conn.player, pass.command, s.machine.Index, r.sentAt, s.guest.Now()
		w.fingerprint, r.write, r.changes = s.fingerprint(r, pass), w, pass.Changes
		if s.conn.ended {
			s.conn.noteAbandoned(w)
		}
	}
	const overhead = 250
	l.writes, l.memory = append(l.writes, w), l.memory+w.size+overhead*int64(len(w.effects))
	return l.id(w)
}

// streamSize is the bytes of RESP, in a transaction if there are several commands.
func streamSize(effects []keyspace.Effect) int64 {
	framed := func(count int) int { return len("*\r\n") + len(strconv.Itoa(count)) }
	size := 0
	for _, effect := range effects {
		size += framed(len(effect.Words))
		for _, word := range effect.Words {
			size += framed(len(word)) + len(word) + len("\r\n")
		}
	}
	if len(effects) > 1 {
		size += len("*1\r\n$5\r\nMULTI\r\n*1\r\n$4\r\nEXEC\r\n")
	}
	return int64(size)
}

// fingerprint takes a script for the same whether it is sent whole or by name.
func (s *session) fingerprint(r *request, pass *pass) uint64 {
	hash, calls := uint64(s.db), pass.calls
	if calls == nil {
		calls = []command.Call{{Spec: pass.command, Words: r.Words}}
	}
	for _, call := range calls {
		name, args := call.Name, call.Words[1:]
		if call.Script && strings.HasPrefix(name, "evalsha") {
			name, args = strings.ToLower(args[0]), args[1:]
		} else if call.Script {
			name, args = lua.SHA(args[0]), args[1:]
		}
		hash = random.Hash(hash, name)
		for _, arg := range args {
			hash = random.Hash(random.Fold(hash, uint64(len(arg))), arg)
		}
	}
	return hash
}

func (g *Gateway) acknowledge(r *request, now clock.Time) {
	w := r.write
	w.acked, w.at = true, now
	latest := &g.latest[g.plan.Nodes[w.server].Group]
	for _, effect := range w.effects {
		if *latest == nil || isForAllKeys(effect) {
			*latest = latestWrites{}
		}
	}
	for _, change := range r.changes {
		if last := (*latest)[change.Key]; last[0].write == w {
			(*latest)[change.Key] = [2]keyWrite{{w, change.Until}, last[1]}
		} else {
			(*latest)[change.Key] = [2]keyWrite{{w, change.Until}, last[0]}
		}
	}
}

// findStale finds a key whose last write was acknowledged before the read was sent, and is not on this server.
func (g *Gateway) findStale(s *session, r *request, call command.Call, pass *pass) *staleRead {
	for _, key := range pass.Reads {
		last := g.latest[s.machine.Node.Group][key]
		needed := last[0]
		if needed.write != nil && needed.at > r.sentAt {
			needed = last[1]
		}
		switch {
		case needed.write == nil || needed.at > r.sentAt || needed.doubted || s.held.Has(g.id(needed.write)):
		case pass.Now >= needed.until && !s.keys.Has(key, pass.Now): // it is gone either way
		case last[0].write != needed.write && s.held.Has(g.id(last[0].write)): // it has a newer one
		default:
			if !call.ReadOnly || call.Script {
				call.Words = []string{call.Words[0], key.Name}
			}
			return &staleRead{server: s.machine.Index, call: call, missed: needed.write}
		}
	}
	return nil
}
