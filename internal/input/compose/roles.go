package compose

import (
	"slices"
	"strings"
)

// chooseRoles settles the data nodes whose scripts leave their role open: one is master, and the others follow it.
func (p *project) chooseRoles() {
	if !slices.ContainsFunc(p.servers, server.MayFollow) {
		return
	}
	monitored := func(s server) bool {
		return slices.ContainsFunc(p.servers, func(watcher server) bool {
			words := strings.Fields(watcher.Value("sentinel monitor"))
			return len(words) > 2 && (words[1] == s.Address || slices.Contains(s.names, words[1])) && words[2] == s.Port()
		})
	}
	first := -1
	for _, likely := range []func(server) bool{monitored, func(s server) bool { return !s.MayFollow() }, server.MayFollow} {
		if first < 0 {
			first = slices.IndexFunc(p.servers, func(s server) bool { return !s.Sentinel && (s.MayFollow() || !s.Follows()) && likely(s) })
		}
	}
	for i, s := range p.servers {
		if s.MayFollow() && (i == first || monitored(s)) {
			s.Edit("replicaof", func([]string) []string { return nil })
		} else if s.MayFollow() && !s.Follows() {
			s.Add("replicaof " + p.servers[first].Address + " " + p.servers[first].Port())
		}
	}
}
