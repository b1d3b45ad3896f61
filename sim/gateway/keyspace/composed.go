package keyspace

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// runComposed makes a command that miniredis lacks out of some that it has. It gives nil for any other.
func (k *Keyspace) runComposed(db int, protocol resp.Version, call command.Call) resp.Reply {
	switch call.Name {
	case "bitfield", "bitfield_ro":
		return k.bitfield(db, protocol, call)
	case "sort", "sort_ro":
		return k.sort(db, call)
	case "zrangestore":
		return k.storeRange(db, call)
	}
	return nil
}

func (k *Keyspace) do(db int, words ...string) resp.Reply { return k.run(db, 2, command.Of(words...)) }

// store replaces a key with what a command such as RPUSH makes of some words.
func (k *Keyspace) store(db int, add, key string, words []string) resp.Reply {
	if k.do(db, "DEL", key); len(words) == 0 {
		return resp.Int(0)
	}
	return k.do(db, append([]string{add, key}, words...)...)
}

func (k *Keyspace) storeRange(db int, call command.Call) resp.Reply {
	if slices.ContainsFunc(call.Words[5:], func(word string) bool { return strings.EqualFold(word, "withscores") }) {
		return resp.SyntaxError
	}
	members := k.do(db, append([]string{"ZRANGE"}, call.Words[2:]...)...)
	if members.IsError() {
		return members
	}
	var pairs []string
	for _, member := range texts(members) {
		pairs = append(pairs, texts(k.do(db, "ZSCORE", call.Words[2], member))[0], member)
	}
	return k.store(db, "ZADD", call.Words[1], pairs)
}

type sortOptions struct {
	alpha, descending, stores bool
	offset, count             int64
	destination               string
}

func readSortOptions(call command.Call) (o sortOptions, refusal resp.Reply) {
	o.count = -1
	for rest := call.Words[2:]; len(rest) > 0; rest = rest[1:] {
		switch option := strings.ToLower(rest[0]); {
		case option == "asc" || option == "desc":
			o.descending = option == "desc"
		case option == "alpha":
			o.alpha = true
		case option == "limit" && len(rest) > 2:
			offset, validOffset := resp.Integer(rest[1])
			count, validCount := resp.Integer(rest[2])
			if !validOffset || !validCount {
				return o, resp.NotInteger
			}
			o.offset, o.count, rest = offset, count, rest[2:]
		case option == "store" && len(rest) > 1 && call.Write:
			o.stores, o.destination, rest = true, rest[1], rest[1:]
		case (option == "by" || option == "get") && len(rest) > 1: // they read keys that the command does not name
			return o, resp.Unsupported("SORT with BY or GET")
		default:
			return o, resp.SyntaxError
		}
	}
	return o, nil
}

func (k *Keyspace) sort(db int, call command.Call) resp.Reply {
	o, refusal := readSortOptions(call)
	if refusal != nil {
		return refusal
	}
	read := []string{"LRANGE", call.Words[1], "0", "-1"}
	switch k.redis.DB(db).Type(call.Words[1]) {
	case "set":
		read = []string{"SMEMBERS", call.Words[1]}
	case "zset":
		read[0] = "ZRANGE"
	}
	reply := k.do(db, read...)
	if reply.IsError() {
		return reply
	}
	items, numbers := texts(reply), map[string]float64{}
	for i := 0; i < len(items) && !o.alpha; i++ {
		number, err := strconv.ParseFloat(items[i], 64)
		if numbers[items[i]] = number; err != nil || math.IsNaN(number) {
			return resp.Error("ERR One or more scores can't be converted into double")
		}
	}
	slices.SortFunc(items, func(a, b string) int { return cmp.Or(cmp.Compare(numbers[a], numbers[b]), cmp.Compare(a, b)) })
	if o.descending {
		slices.Reverse(items)
	}
	if items = items[min(max(o.offset, 0), int64(len(items))):]; o.count >= 0 {
		items = items[:min(o.count, int64(len(items)))]
	}
	if o.stores {
		return k.store(db, "RPUSH", o.destination, items)
	}
	return resp.Array(resp.Each(items, resp.Bulk)...)
}
