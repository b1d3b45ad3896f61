// Package keyspace holds the keys of one server process. miniredis runs the commands. This package
// gives it the simulated time, keeps it from blocking, and tells what each command has changed.
package keyspace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/tidwall/redcon"

	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// Databases is how many there are.
const Databases = 16

// Key is a name in a database.
type Key struct {
	DB   int
	Name string
}

// Effect is a command that makes the same change on a replica, when it is run there with the same time.
type Effect struct {
	DB int
	command.Call
}

// Change says that a key was written, and when it will be gone: 0 if it is already.
type Change struct {
	Key
	Until int64
}

// Pass is one command, transaction or script. The time stands still in it.
type Pass struct {
	Now     int64 // milliseconds since 1970
	Deletes bool  // expired keys. A replica only hides them, until its master deletes them

	Effects []Effect
	Changes []Change // by the commands themselves
	Wrote   bool     // the commands changed something, and not just the time
	Reads   []Key
}

// Keyspace is all databases of a server.
type Keyspace struct {
	redis  *miniredis.Miniredis
	peer   *server.Peer
	db     int // that peer has selected
	output output
	writer *bufio.Writer
	broken bool
}

type output struct{ bytes []byte }

var errTooLong = errors.New("the reply is over 256 MB")

// Write panics past the limit, as nothing else stops a command that is making its reply.
func (o *output) Write(b []byte) (int, error) {
	if len(o.bytes)+len(b) > resp.MaxReply {
		panic(errTooLong)
	}
	o.bytes = append(o.bytes, b...)
	return len(b), nil
}

// New returns an empty keyspace.
func New(seed int) *Keyspace {
	k := &Keyspace{redis: miniredis.NewMiniRedis()}
	// Dial is the one way to have the commands without a socket. Closing the pipe ends its goroutines.
	if pipe, err := k.redis.Dial(); err == nil {
		_ = pipe.Close()
	}
	k.redis.Seed(seed)
	k.writer = bufio.NewWriter(&k.output)
	k.peer = server.NewPeer(k.writer)
	return k
}

// Broken reports whether a command was stopped half way. The keyspace must then be made anew.
func (k *Keyspace) Broken() bool { return k.broken }

// Run runs a command on keys. One that would block gives its reply for a time-out.
func (k *Keyspace) Run(pass *Pass, db int, protocol resp.Version, call command.Call) (reply resp.Reply) {
	if refusal := check(call); refusal != nil {
		return refusal
	}
	if k.broken {
		return resp.Error("ERR sentsim stopped an earlier command of this script or transaction")
	}
	defer func() {
		if why := recover(); why != nil {
			k.broken, reply = true, resp.Errorf("ERR sentsim cannot run this '%s': %v", call.Name, why)
		}
	}()
	keys := Keys(db, call)
	hidden := k.expire(pass, db, call, keys)
	switch {
	case k.readsOtherType(db, call):
		reply = resp.Error("WRONGTYPE Operation against a key holding the wrong kind of value")
	case call.Write:
		reply = k.write(pass, db, protocol, call, keys)
	case call.Name == "zinter" || call.Name == "zunion":
		pass.Reads, reply = append(pass.Reads, keys...), k.runByScore(db, protocol, call)
	default:
		pass.Reads = append(pass.Reads, keys...)
		k.withTimesToLive(pass.Now, keys, func() { reply = k.run(db, protocol, call) })
	}
	if k.reveal(hidden); protocol == 3 {
		return reshape(call, reply)
	}
	return reply
}

func (k *Keyspace) write(pass *Pass, db int, protocol resp.Version, call command.Call, keys []Key) (reply resp.Reply) {
	var changed []Key
	k.withTimesToLive(pass.Now, keys, func() {
		if !changesUnlessRefused[call.Name] || call.Name == "set" && slices.ContainsFunc(call.Words[3:], isGet) {
			changed = k.watch(keys, func() { reply = k.run(db, protocol, call) })
		} else if reply = k.run(db, protocol, call); !reply.IsError() && !reply.IsNull() {
			changed = keys
		}
	})
	if len(changed) == 0 && !changesUnwatched(call, keys, reply) {
		return reply
	}
	for _, key := range changed {
		pass.Changes = append(pass.Changes, Change{key, k.until(key)})
	}
	if call.Name == "spop" {
		call = command.Of(append([]string{"SREM", call.Words[1]}, texts(reply)...)...)
	}
	pass.Wrote, pass.Effects = true, append(pass.Effects, Effect{db, call})
	return reply
}

// changesUnlessRefused are common commands whose reply tells enough, which spares the cost of watching.
var changesUnlessRefused = map[string]bool{
	"set": true, "setex": true, "psetex": true, "mset": true, "incr": true, "incrby": true, "decr": true, "decrby": true,
	"lpush": true, "rpush": true, "hset": true, "hmset": true, "hincrby": true, "xadd": true,
}

func isGet(word string) bool { return strings.EqualFold(word, "get") }

// watch learns from miniredis's WATCH which keys a command changes.
func (k *Keyspace) watch(keys []Key, run func()) (changed []Key) {
	watchers := make([]*server.Peer, len(keys))
	for i, key := range keys {
		watchers[i] = server.NewPeer(k.writer)
		if key.DB != 0 {
			k.send(watchers[i], "SELECT", strconv.Itoa(key.DB))
		}
		k.send(watchers[i], "WATCH", key.Name)
	}
	run()
	for i, watcher := range watchers {
		if k.send(watcher, "MULTI"); k.send(watcher, "EXEC").IsNull() {
			changed = append(changed, keys[i])
		}
	}
	return changed
}

// changesUnwatched reports a change that WATCH does not see: to a whole database, or to a consumer group.
func changesUnwatched(call command.Call, keys []Key, reply resp.Reply) bool {
	return (len(keys) == 0 || slices.Contains(call.Categories, "stream")) && !reply.IsError() && !reply.IsNull() && string(reply) != ":0\r\n"
}

// texts reads a reply that is a string, or a list or set of them.
func texts(reply resp.Reply) (all []string) {
	if reply[0] != '$' {
		_, reply, _ = bytes.Cut(reply, []byte("\r\n"))
	}
	for len(reply) > 0 {
		n, item := redcon.ReadNextRESP(reply)
		all, reply = append(all, item.String()), reply[n:]
	}
	return all
}

// Replay makes a change that another keyspace has made at a time.
func (k *Keyspace) Replay(now int64, effect Effect) {
	k.withTimesToLive(now, Keys(effect.DB, effect.Call), func() { k.run(effect.DB, 2, effect.Call) })
}

// LastEntry is the id of a stream's last entry, which $ stands for in XREAD.
func (k *Keyspace) LastEntry(key Key) string {
	id := "0-0"
	_, entries := redcon.ReadNextRESP(k.run(key.DB, 2, command.Of("XREVRANGE", key.Name, "+", "-", "COUNT", "1")))
	entries.ForEach(func(entry redcon.RESP) bool {
		_, first := redcon.ReadNextRESP(entry.Data)
		id = first.String()
		return false
	})
	return id
}

// run puts a blocking command in a transaction, where it does not block.
func (k *Keyspace) run(db int, protocol resp.Version, call command.Call) resp.Reply {
	if reply := k.runComposed(db, protocol, call); reply != nil {
		return reply
	}
	if db != k.db {
		k.db = db
		k.send(k.peer, "SELECT", strconv.Itoa(db))
	}
	k.peer.Resp3 = protocol == 3
	if call.Name == "copy" {
		return bytes.Clone(k.copy(db, call))
	}
	if !call.Blocking {
		return bytes.Clone(k.send(k.peer, call.Words...))
	}
	k.send(k.peer, "MULTI")
	if reply := k.send(k.peer, call.Words...); reply.IsError() {
		defer k.send(k.peer, "DISCARD")
		return bytes.Clone(reply)
	}
	return bytes.Clone(k.send(k.peer, "EXEC")[len("*1\r\n"):])
}

// copy does COPY's REPLACE itself. miniredis would keep the old time to live, and an old value of another type.
func (k *Keyspace) copy(db int, call command.Call) resp.Reply {
	options := slices.DeleteFunc(slices.Clone(call.Words[3:]), func(word string) bool { return strings.EqualFold(word, "replace") })
	words := slices.Concat(call.Words[:3], options)
	reply := k.send(k.peer, words...)
	if len(words) == len(call.Words) || string(reply) != ":0\r\n" || !k.redis.DB(db).Exists(words[1]) {
		return reply
	}
	if at := otherDatabase(call); at > 0 {
		db, _ = strconv.Atoi(call.Words[at])
	}
	k.redis.DB(db).Del(words[2])
	return k.send(k.peer, words...)
}

// send gives a reply that lasts until the next.
func (k *Keyspace) send(peer *server.Peer, words ...string) resp.Reply {
	if k.output.bytes = k.output.bytes[:0]; cap(k.output.bytes) > 1<<20 {
		k.output.bytes = nil
	}
	k.redis.Server().Dispatch(peer, words)
	peer.Flush()
	return k.output.bytes
}

// Keys lists once each key that a call names, in whatever database.
func Keys(db int, call command.Call) []Key {
	var keys []Key
	for _, name := range call.Keys() {
		keys = append(keys, Key{db, name})
	}
	if at := otherDatabase(call); at > 0 && len(keys) > 0 {
		other, _ := strconv.Atoi(call.Words[at])
		keys = append(keys, Key{other, keys[len(keys)-1].Name})
	}
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Or(a.DB-b.DB, cmp.Compare(a.Name, b.Name)) })
	return slices.Compact(keys)
}

// otherDatabase is the position of the database to which a command writes; 0 if it names none.
func otherDatabase(call command.Call) int {
	switch {
	case call.Name == "move":
		return 2
	case call.Name == "copy" && call.Option("db", 3) > 0:
		return call.Option("db", 3) + 1
	}
	return 0
}
