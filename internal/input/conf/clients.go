package conf

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// guessClientLogins is for servers whose users differ. No file says how clients log in, so it takes the
// login that works on most servers, where a scenario would take the first one's.
func (d *deployment) guessClientLogins(s *scenarios.Scenario, plan *scenarios.Plan) {
	for i, g := range d.groups {
		settings := &s.Client
		if len(s.Groups) > 0 {
			settings = &s.Groups[i].Client
		}
		guess := func(servers []*server, kind, prefix string, call redistext.Call) {
			var nodes []*scenarios.Node
			for _, server := range servers {
				nodes = append(nodes, &plan.Nodes[slices.IndexFunc(plan.Nodes, func(n scenarios.Node) bool { return n.Name == server.name })])
			}
			if login, better := commonLogin(plan, nodes, call); better {
				user := cmp.Or(login.User, defaultUser)
				put(settings, prefix+"username", redistext.Quote(user))
				put(settings, prefix+"password", login.Password)
				d.unknown("give every "+kind+" the same users and passwords",
					"the %ss have different users or passwords, and clients are taken to log in as the user %s, in the way that most take", kind, user)
			}
		}
		guess(g.servers, "data node", "", scenarios.ClientWrite)
		guess(d.watchers(g), "sentinel", "sentinel-", scenarios.ClientLookup)
	}
}

// commonLogin finds a login that more servers take than the first one's usual login.
func commonLogin(plan *scenarios.Plan, servers []*scenarios.Node, call redistext.Call) (best sentinel.Credentials, better bool) {
	takers := func(login sentinel.Credentials) (count int) {
		for _, server := range servers {
			if plan.Admits(server, login, call) {
				count++
			}
		}
		return count
	}
	first := servers[0]
	best.User, best.Password = scenarios.FirstLogin(first.Access().Users, first.RequirePass(), &call)
	most := takers(best)
	for i := 0; i < len(servers) && most < len(servers); i++ {
		for _, login := range servers[i].Logins() {
			// Clients do write to the master now, but need not use any one sentinel.
			if count := takers(login); count > most && login.Password != "" && (first.Data == nil || plan.Admits(first, login, call)) {
				best, most, better = login, count, true
			}
		}
	}
	return best, better
}
