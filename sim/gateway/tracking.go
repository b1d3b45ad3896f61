package gateway

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// tracker is CLIENT TRACKING: which keys a connection may have in its own cache.
type tracker struct {
	keys     map[string]bool
	prefixes []string // with BCAST, in place of keys
	optIn    bool
	noLoop   bool
	caching  bool // CLIENT CACHING has just turned optIn round
}

func (s *session) track(args []string) resp.Reply {
	t, broadcast := &tracker{keys: map[string]bool{}}, false
	for i := 1; i < len(args); i++ {
		switch option := strings.ToLower(args[i]); {
		case option == "optin" || option == "optout":
			t.optIn = option == "optin"
		case option == "noloop":
			t.noLoop = true
		case option == "bcast":
			broadcast = true
		case option == "prefix" && i+1 < len(args):
			i++
			t.prefixes = append(t.prefixes, args[i])
		case option == "redirect":
			return resp.Unsupported("CLIENT TRACKING with REDIRECT")
		default:
			return resp.SyntaxError
		}
	}
	if broadcast && t.prefixes == nil {
		t.prefixes = []string{""}
	}
	switch strings.ToLower(args[0]) {
	case "on":
		if s.tracker != nil {
			t.keys = s.tracker.keys
		}
		if s.tracker, s.tracking = t, without(s.tracking, s); s.protocol == 3 { // RESP2 has no place for the messages
			s.tracking = append(s.tracking, s)
		}
	case "off":
		s.tracker, s.tracking = nil, without(s.tracking, s)
	default:
		return resp.SyntaxError
	}
	return resp.OK
}

func (t *tracker) remember(reads []keyspace.Key) {
	if t.prefixes == nil && t.optIn == t.caching {
		for _, key := range reads {
			t.keys[key.Name] = true
		}
	}
	t.caching = false
}

func (s *session) invalidate(key string, writer *session) {
	t := s.tracker
	cached := t.keys[key] || slices.ContainsFunc(t.prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	if delete(t.keys, key); cached && (writer != s || !t.noLoop) {
		s.push(resp.Bulk("invalidate"), resp.Array(resp.Bulk(key)))
	}
}
