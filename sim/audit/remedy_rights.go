package audit

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

// right is an ACL rule, and a call that it allows.
type right struct {
	rule string
	call redistext.Call
}

func commandRights(commands ...string) (rights []right) {
	for _, command := range commands {
		name, first, _ := strings.Cut(strings.ToUpper(command), "|")
		rights = append(rights, right{"+" + command, redistext.Call{Command: name, First: first}})
	}
	return rights
}

const helloChannel = "__sentinel__:hello"

// What sentinels and replicas ask of a data node, and what clients and peers ask of a sentinel.
var (
	helloRight     = right{"&" + helloChannel, redistext.Call{Command: "PUBLISH", Channel: helloChannel}}
	sentinelRights = append(commandRights("ping", "info", "publish", "subscribe", "multi", "slaveof", "config|rewrite", "client|kill", "exec"), helloRight)
	replicaRights  = commandRights("ping", "psync", "replconf")
	lookupRights   = commandRights("sentinel|get-master-addr-by-name", "sentinel|masters")
	peerRights     = commandRights("ping", "sentinel|is-master-down-by-addr")
)

// grantRights adds to the users that nodes log in as the rules that they lack somewhere. It lets no user write:
// a client's login may be only a guess.
func grantRights(d *deployment, routes []route) (r remedy) {
	var users []string
	needs := map[string][]right{}
	for _, route := range routes {
		for _, caller := range route.callers {
			if isClient(caller) && isData(route.servers[0]) {
				continue
			}
			user := userName(route.loginOf(caller))
			if needs[user] == nil {
				users = append(users, user)
			}
			needs[user] = append(needs[user], route.rights...)
		}
	}
	for _, user := range users {
		r = append(r, grant(d, routes[0].servers, user, needs[user])...)
	}
	return r
}

func grant(d *deployment, servers nodes, user string, rights []right) remedy {
	var c Change
	var rules []string
	lacking := servers.where(func(n *scenarios.Node) bool {
		line := n.UserLine(user)
		if line == nil {
			return false
		}
		missing := missingRules(line[1:], rights, n.Access().Dialect(d.Version, isSentinel(n)))
		if missing != nil {
			rules, c.edits = append(rules, missing...), append(c.edits, setUser(n.Name, slices.Concat(line, missing)))
		}
		return missing != nil
	})
	if len(lacking) == 0 {
		return nil
	}
	slices.Sort(rules)
	rules = slices.Compact(rules)
	added := strings.Join(slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return rule == "on" }), " ")
	switch {
	case added == "":
		c.Text = "enable the user " + user
	case slices.Contains(rules, "on"):
		c.Text = "enable the user " + user + ", and add " + added + " to it,"
	default:
		c.Text = "add " + added + " to user " + user
	}
	save := "CONFIG REWRITE"
	if isSentinel(servers[0]) {
		save = "SENTINEL FLUSHCONFIG"
	}
	c.Text, c.Caveat = c.Text+" on "+d.named(lacking), "With an aclfile, save it by ACL SAVE instead."
	c.Lines = []string{redistext.Join(slices.Concat([]string{"ACL", "SETUSER", user}, rules)...), save}
	return remedy{c}
}

// missingRules lists the rights that a user lacks. It turns on only a user that has a password, so as to open nothing to strangers.
func missingRules(rules []string, rights []right, dialect redistext.Dialect) (missing []string) {
	hasPassword := slices.ContainsFunc(rules, func(rule string) bool { return strings.IndexAny(rule, ">#") == 0 })
	for _, right := range rights {
		user, err := redistext.ParseUser(slices.Concat(rules, missing), dialect)
		if err != nil || !user.On && (user.NoPass || !hasPassword) {
			return nil
		}
		if !user.On {
			missing = append(missing, "on")
		}
		denial := user.Denies(&right.call)
		if denial == redistext.CommandDenied || denial == redistext.ChannelDenied && right.call.Channel != "" {
			missing = append(missing, right.rule)
		}
	}
	return missing
}
