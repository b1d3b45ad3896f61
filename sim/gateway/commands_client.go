package gateway

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

func (s *session) setName(name string) resp.Reply {
	if strings.ContainsFunc(name, func(r rune) bool { return r < '!' || r > '~' }) {
		return resp.Error("ERR Client names cannot contain spaces, newlines or special characters.")
	}
	s.name = name
	return resp.OK
}

func (s *session) clientCommand(call command.Call) resp.Reply {
	switch args := call.Words[2:]; call.Name {
	case "client|id":
		return resp.Int(s.id)
	case "client|setname":
		return s.setName(args[0])
	case "client|getname":
		if s.name == "" {
			return s.protocol.Null()
		}
		return resp.Bulk(s.name)
	case "client|setinfo":
		return s.setInfo(args[0], args[1])
	case "client|info":
		return s.protocol.Text(s.describe())
	case "client|list":
		var lines strings.Builder
		for _, other := range s.sessions {
			lines.WriteString(other.describe())
		}
		return s.protocol.Text(lines.String())
	case "client|kill":
		return s.kill(call)
	case "client|tracking":
		return s.track(args)
	case "client|caching":
		if s.tracker == nil {
			return resp.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
		}
		s.tracker.caching = true
	case "client|pause", "client|unpause":
		return s.serverCommand(s.protocol, call)
	}
	return resp.OK // NO-EVICT and NO-TOUCH are about eviction, and nothing is evicted
}

func (s *session) setInfo(name, value string) resp.Reply {
	switch strings.ToLower(name) {
	case "lib-name":
		s.library = value
	case "lib-ver":
		s.release = value
	default:
		return resp.Errorf("ERR Unrecognized option '%.128s'", name)
	}
	return resp.OK
}

func (s *session) address() string {
	const firstPort, ports = 32768, 28232
	return fmt.Sprintf("%s:%d", s.conn.player.Endpoint.IP, firstPort+s.conn.id%ports)
}

func (s *session) describe() string {
	return fmt.Sprintf("id=%d addr=%s name=%s age=%d idle=0 flags=N db=%d sub=%d psub=%d user=%s resp=%d lib-name=%s lib-ver=%s\n",
		s.id, s.address(), s.name, (s.guest.Now()-s.since)/clock.Second, s.db, len(s.channels), len(s.patterns), s.guest.User(), s.protocol, s.library, s.release)
}

func (s *session) kill(call command.Call) resp.Reply {
	filter := strings.ToLower(call.Words[2])
	if len(call.Words) != 4 || !slices.Contains([]string{"type", "id", "addr"}, filter) || s.guest.Data == nil {
		return resp.Unsupported("CLIENT KILL, other than to a data node and with one TYPE, ID or ADDR,")
	}
	s.noteOrder(call)
	if filter == "type" {
		return resp.Int(s.guest.KillOthers(strings.ToLower(call.Words[3])))
	}
	for _, other := range s.sessions {
		if other != s && (call.Words[3] == strconv.FormatInt(other.id, 10) || call.Words[3] == other.address()) {
			other.guest.Close()
			return resp.Int(1)
		}
	}
	return resp.Int(0)
}
