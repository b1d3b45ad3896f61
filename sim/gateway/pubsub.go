package gateway

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// MaxSubscriptions is how many channels and patterns one connection may have.
const MaxSubscriptions = 10_000

func (s *session) subscriptions() int { return len(s.channels) + len(s.patterns) }

// subscribe is SUBSCRIBE, UNSUBSCRIBE and their forms for patterns. It confirms each name apart.
func (s *session) subscribe(verb string, names []string) (reply resp.Reply) {
	list, adds := &s.channels, !strings.Contains(verb, "un")
	if verb[0] == 'p' {
		list = &s.patterns
	}
	switch {
	case adds && s.subscriptions()+len(names) > MaxSubscriptions:
		return resp.Unsupported("a connection with over 10,000 subscriptions")
	case len(names) == 0 && len(*list) == 0:
		return s.protocol.Push(resp.Bulk(verb), s.protocol.Null(), resp.Int(s.subscriptions()))
	case len(names) == 0:
		names = slices.Clone(*list)
	}
	for _, name := range names {
		if *list = without(*list, name); adds {
			*list = append(*list, name)
		}
		reply = append(reply, s.protocol.Push(resp.Bulk(verb), resp.Bulk(name), resp.Int(s.subscriptions()))...)
	}
	if s.subscribers = without(s.subscribers, s); s.subscriptions() > 0 {
		s.subscribers = append(s.subscribers, s)
	}
	s.guest.SetSubscribed(s.subscriptions() > 0)
	return reply
}

// eachListener calls visit for each subscription that takes a channel, with its pattern if it has one.
func (p *process) eachListener(channel string, visit func(s *session, pattern *string)) {
	for _, s := range p.subscribers {
		if slices.Contains(s.channels, channel) {
			visit(s, nil)
		}
		for i, pattern := range s.patterns {
			if redistext.Match(pattern, channel) {
				visit(s, &s.patterns[i])
			}
		}
	}
}

func (p *process) publish(channel, message string) {
	name, payload := resp.Bulk(channel), resp.Bulk(message)
	p.eachListener(channel, func(s *session, pattern *string) {
		if pattern == nil {
			s.push(resp.Bulk("message"), name, payload)
		} else {
			s.push(resp.Bulk("pmessage"), resp.Bulk(*pattern), name, payload)
		}
	})
}

// pubSub is PUBLISH, whose message leaves after the reply, and PUBSUB.
func (s *session) pubSub(pass *pass, protocol resp.Version, call command.Call) resp.Reply {
	switch {
	case s.guest.Data == nil:
		return protocol.Value(s.guest.Command(call.Words))
	case call.Name == "publish":
		count := 0
		s.eachListener(call.Words[1], func(*session, *string) { count++ })
		pass.Effects = append(pass.Effects, keyspace.Effect{Call: call})
		return resp.Int(count)
	}
	var channels, patterns []string
	for _, other := range s.subscribers {
		channels, patterns = append(channels, other.channels...), append(patterns, other.patterns...)
	}
	slices.Sort(channels)
	slices.Sort(patterns)
	switch args := call.Words[2:]; call.Name {
	case "pubsub|numpat":
		return resp.Int(len(slices.Compact(patterns)))
	case "pubsub|numsub":
		var counts []resp.Reply
		for _, name := range args {
			counts = append(counts, resp.Bulk(name), resp.Int(len(channels)-len(without(slices.Clone(channels), name))))
		}
		return resp.Array(counts...)
	default:
		unwanted := func(name string) bool { return len(args) > 0 && !redistext.Match(args[0], name) }
		return resp.Array(resp.Each(slices.DeleteFunc(slices.Compact(channels), unwanted), resp.Bulk)...)
	}
}
