package keyspace

import (
	"math"
	"strconv"
	"time"

	"github.com/sentsim/sentsim/sim/gateway/command"
)

// miniredis keeps a time to live for each key, and must visit them all to let time pass. So between
// commands that field holds the key's deadline instead, in milliseconds since 1970.

func (k *Keyspace) deadline(key Key) int64 { return int64(k.redis.DB(key.DB).TTL(key.Name)) }

// withTimesToLive turns some keys' deadlines into times to live, for the length of a command.
func (k *Keyspace) withTimesToLive(now int64, keys []Key, run func()) {
	k.redis.SetTime(time.UnixMilli(now))
	for _, key := range keys {
		if deadline := k.deadline(key); deadline != 0 {
			left := time.Duration(min(deadline-now, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
			k.redis.DB(key.DB).SetTTL(key.Name, max(left, 1)) // a key lives through its last millisecond
		}
	}
	run()
	for _, key := range keys {
		db := k.redis.DB(key.DB)
		if left := db.TTL(key.Name); left != 0 {
			db.SetTTL(key.Name, time.Duration(now+left.Milliseconds()))
		}
	}
}

// until is the time from which a key is gone: 0 if it is not there.
func (k *Keyspace) until(key Key) int64 {
	if !k.redis.DB(key.DB).Exists(key.Name) {
		return 0
	}
	if deadline := k.deadline(key); deadline != 0 {
		return deadline + 1
	}
	return math.MaxInt64
}

// Has reports whether a key is there at a time.
func (k *Keyspace) Has(key Key, now int64) bool { return !k.broken && now < k.until(key) }

// Count tells how many keys a database has at a time, and how many of those will expire.
func (k *Keyspace) Count(db int, now int64) (keys, expiring int) {
	if k.broken {
		return 0, 0
	}
	for _, name := range k.redis.DB(db).Keys() {
		if until := k.until(Key{db, name}); now < until {
			if keys++; until != math.MaxInt64 {
				expiring++
			}
		}
	}
	return keys, expiring
}

// expire takes away the expired keys that a command would see. It returns those that it has only hidden.
func (k *Keyspace) expire(pass *Pass, db int, call command.Call, keys []Key) (hidden []Key) {
	if len(keys) == 0 && call.ReadOnly { // such as SCAN
		for _, name := range k.redis.DB(db).Keys() {
			keys = append(keys, Key{db, name})
		}
	}
	for _, key := range keys {
		switch deadline := k.deadline(key); {
		case deadline == 0 || pass.Now <= deadline:
		case pass.Deletes || call.Write:
			k.redis.DB(key.DB).Del(key.Name)
			pass.Effects = append(pass.Effects, Effect{key.DB, command.Of("DEL", key.Name)})
		default:
			k.move(key.Name, key.DB, Databases+key.DB)
			hidden = append(hidden, key)
		}
	}
	return hidden
}

func (k *Keyspace) reveal(hidden []Key) {
	for _, key := range hidden {
		k.move(key.Name, Databases+key.DB, key.DB)
	}
}

func (k *Keyspace) move(name string, from, to int) {
	k.run(from, 2, command.Of("MOVE", name, strconv.Itoa(to)))
}
