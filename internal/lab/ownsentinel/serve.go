package ownsentinel

import (
	"strings"

	"github.com/tidwall/redcon"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// serve answers a command from a client or a peer.
func (h *host) serve(conn redcon.Conn, command redcon.Command) {
	words := make([]string, len(command.Args))
	for i, arg := range command.Args {
		words[i] = string(arg)
	}
	name := strings.ToUpper(words[0])
	h.call(func(now sentinel.Millis) {
		password := h.sentinel.Options().RequirePass
		if password == "" {
			conn.SetContext(admitted{})
		}
		switch {
		case name == "HELLO":
			conn.WriteError("NOPROTO unsupported protocol version")
		case name == "AUTH" && password != "" && words[len(words)-1] == password:
			conn.SetContext(admitted{})
			conn.WriteString("OK")
		case name == "AUTH":
			conn.WriteError("WRONGPASS invalid username-password pair or user is disabled.")
		case conn.Context() == nil:
			conn.WriteError("NOAUTH Authentication required.")
		default:
			h.dispatch(conn, now, name, words)
		}
	})
}

// admitted is the context of a connection that needs no AUTH, or has passed it.
type admitted struct{}

func (h *host) dispatch(conn redcon.Conn, now sentinel.Millis, name string, words []string) {
	switch args := words[1:]; {
	case name == "CLIENT": // names and library versions, which nothing here reads
		conn.WriteString("OK")
	case name == "SUBSCRIBE" && len(args) > 0:
		for _, channel := range args {
			h.subscribers.Subscribe(conn, channel)
		}
	case name == "PSUBSCRIBE" && len(args) > 0:
		for _, pattern := range args {
			h.subscribers.Psubscribe(conn, pattern)
		}
	default:
		conn.WriteRaw(resp.Version(2).Value(h.sentinel.Command(now, words)))
	}
}
