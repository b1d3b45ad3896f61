package keyspace

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/redcon"

	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// reshape gives a reply its RESP3 form, where miniredis keeps that of RESP2.
func reshape(call command.Call, reply resp.Reply) resp.Reply {
	if reply[0] != '*' {
		return reply
	}
	switch last := strings.ToLower(call.Words[len(call.Words)-1]); call.Name {
	case "sinter", "sunion", "sdiff", "spop":
		reply[0] = '~'
	case "zpopmin", "zpopmax":
		if len(call.Words) > 2 {
			return inPairs(reply)
		}
	case "zinter", "zunion", "zdiff", "zrandmember", "hrandfield":
		if last == "withscores" || last == "withvalues" {
			return inPairs(reply)
		}
	}
	return reply
}

// runByScore is for ZINTER and ZUNION, whose members miniredis gives in the order of their names.
func (k *Keyspace) runByScore(db int, protocol resp.Version, call command.Call) resp.Reply {
	if reply := k.run(db, 2, call); reply.IsError() {
		return reply
	}
	options := call.Words[2+len(call.Keys()):]
	withScores := slices.ContainsFunc(options, func(word string) bool { return strings.EqualFold(word, "withscores") })
	if !withScores {
		call.Words = append(slices.Clip(call.Words), "WITHSCORES")
	}
	score := func(pair []string) float64 {
		value, _ := strconv.ParseFloat(pair[1], 64)
		return value
	}
	var items []resp.Reply
	for _, pair := range slices.SortedStableFunc(slices.Chunk(texts(k.run(db, 2, call)), 2), func(a, b []string) int { return cmp.Compare(score(a), score(b)) }) {
		if items = append(items, resp.Bulk(pair[0])); withScores {
			items = append(items, protocol.Double(pair[1]))
		}
	}
	return resp.Array(items...)
}

// inPairs nests a list of strings and numbers two by two, unless it is nested already.
func inPairs(reply resp.Reply) resp.Reply {
	var items, pairs []resp.Reply
	for _, rest, _ := bytes.Cut(reply, []byte("\r\n")); len(rest) > 0; {
		length := bytes.IndexByte(rest, '\n') + 1
		switch rest[0] {
		case '*':
			return reply
		case '$':
			length, _ = redcon.ReadNextRESP(rest)
		}
		items, rest = append(items, rest[:length]), rest[length:]
	}
	for pair := range slices.Chunk(items, 2) {
		pairs = append(pairs, resp.Array(pair...))
	}
	return resp.Array(pairs...)
}
