package keyspace

import (
	"bytes"
	"slices"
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
