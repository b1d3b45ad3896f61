package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

const defaultUser = "default"

// route is how one kind of node logs in to another.
type route struct {
	callers, servers nodes
	user, password   string // the callers' settings
	rights           []right
	loginOf          func(*scenarios.Node) sentinel.Credentials
}

// routesTo lists the ways in to the sentinels, or to the data nodes.
func (d *deployment) routesTo(sentinels bool) []route {
	type login = sentinel.Credentials
	if sentinels {
		return []route{
			{d.sentinels, d.sentinels, "sentinel-user", "sentinel-pass", peerRights, func(n *scenarios.Node) login {
				if n.Sentinel.PeerAuth.Password == "" {
					return login{Password: n.Sentinel.RequirePass}
				}
				return n.Sentinel.PeerAuth
			}},
			{d.clients, d.sentinels, "sentinel-username", "sentinel-password", lookupRights,
				func(n *scenarios.Node) login {
					return login{User: n.Client.SentinelUser, Password: n.Client.SentinelPassword}
				}},
		}
	}
	data := d.all.where(isData)
	return []route{
		{d.sentinels, data, "auth-user", "auth-pass", sentinelRights, func(n *scenarios.Node) login { return n.Sentinel.Watches[0].Auth }},
		{data, data, "masteruser", "masterauth", replicaRights, func(n *scenarios.Node) login { return login{User: n.Data.MasterUser, Password: n.Data.MasterAuth} }},
		{d.clients, data, "username", "password", []right{{"+set", scenarios.ClientWrite}},
			func(n *scenarios.Node) login { return login{User: n.Client.User, Password: n.Client.Password} }},
	}
}

// loginRemedies lists the ways to make a login work, the one that changes least first.
func loginRemedies(d *deployment, setting string, blamesSentinel bool) (all []remedy) {
	toSentinels := strings.HasPrefix(setting, "sentinel-") || setting == "user" && blamesSentinel
	routes := d.routesTo(toSentinels)
	if setting == "user" { // a user that is off or lacks a right, or one of a client's that is not there
		all = append(all, grantRights(d, routes))
	} else {
		routes = slices.DeleteFunc(routes, func(r route) bool { return !strings.HasPrefix(r.user, setting) && r.password != setting })
	}
	for _, fix := range []func(*deployment, route) remedy{copyUser, givePassword, useWorkingLogin} {
		for _, r := range routes {
			all = append(all, fix(d, r))
		}
	}
	return append(all, onePassword(d, toSentinels))
}

// refusers lists the servers that do not take a login on a route, or then deny one of the rights.
func (d *deployment) refusers(r route, login sentinel.Credentials, rights ...right) nodes {
	var calls []redistext.Call
	for _, right := range rights {
		calls = append(calls, right.call)
	}
	return r.servers.where(func(server *scenarios.Node) bool {
		// Only a sentinel ignores the error to a password that was not asked for.
		unasked := !isSentinel(r.callers[0]) && login.User == "" && login.Password != "" && d.Admits(server, sentinel.Credentials{})
		return unasked || !d.Admits(server, login, calls...)
	})
}

func isPasswordRule(rule string) bool {
	return strings.IndexAny(rule, "><#!") == 0 || strings.EqualFold(rule, "nopass") || strings.EqualFold(rule, "resetpass")
}

// withPassword gives a user's line with this password and no other.
func withPassword(line []string, password string) []string {
	rules := slices.DeleteFunc(slices.Clone(line[1:]), isPasswordRule)
	at := 0
	for i, rule := range rules {
		if slices.Contains([]string{"on", "off", "reset"}, strings.ToLower(rule)) {
			at = i + 1
		}
	}
	return slices.Concat(line[:1], slices.Insert(rules, at, ">"+password))
}

func hasUserLine(n *scenarios.Node, user string) bool {
	return slices.ContainsFunc(n.Access().Users, func(line []string) bool { return line[0] == user })
}

// setUser gives a server a user's line, in place of any that it has.
func setUser(server string, line []string) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		lines := []string{}
		for _, other := range d.all[slices.Index(d.all.names(), server)].Access().Users {
			if other[0] != line[0] {
				lines = append(lines, redistext.Join(other...))
			}
		}
		setOwn(s, server, scenarios.Settings{"user": strings.Join(append(lines, redistext.Join(line...)), "\n")})
	}
}

// copyUser gives the servers that refuse a login its user, as a server that asks for that password has it.
func copyUser(d *deployment, r route) remedy {
	for _, caller := range r.callers {
		login := r.loginOf(caller)
		user, wrong := userName(login), d.refusers(r, login)
		if isClient(caller) { // whose rights no other remedy can know
			wrong = d.refusers(r, login, r.rights...)
		}
		right := r.servers.without(wrong...).where(func(n *scenarios.Node) bool { return slices.Contains(n.UserLine(user), ">"+login.Password) })
		if len(wrong) == 0 || len(right) == 0 || len(right) < len(wrong) && right[0] != d.master {
			continue
		}
		model, lines := right[0], map[*scenarios.Node][]string{}
		c := Change{Text: "give " + d.named(wrong) + " the user " + user + " and its password, as " + d.named(right[:1]) + " has them"}
		for _, n := range wrong {
			if hasUserLine(model, user) || hasUserLine(n, user) {
				c.edits = append(c.edits, setUser(n.Name, withPassword(model.UserLine(user), login.Password)))
				lines[n] = []string{"user " + redistext.Join(withPassword(model.UserLine(user), yourPassword)...)}
			} else {
				c.Text = "give " + d.named(wrong) + " the requirepass of " + d.named(right[:1])
				c.edits, lines[n] = append(c.edits, setFor(nodes{n}, "requirepass", redistext.Quote(login.Password))), []string{"requirepass " + yourPassword}
			}
			if n.UserLine(user) != nil {
				c.Caveat = "Any application that logs in there as " + user + " then needs that password."
			}
		}
		return remedy{d.inFiles(c, wrong, func(n *scenarios.Node) []string { return lines[n] })}
	}
	return nil
}

// givePassword is for a user who has no password at all, and so takes none. It gets the one that is sent.
func givePassword(d *deployment, r route) remedy {
	login := r.loginOf(r.callers[0])
	user := userName(login)
	wrong := d.refusers(r, login).where(func(n *scenarios.Node) bool {
		line := n.UserLine(user)
		if line == nil || login.Password == "" {
			return false
		}
		parsed, err := redistext.ParseUser(line[1:], n.Access().Dialect(d.Version, isSentinel(n)))
		return err == nil && parsed.On && parsed.LacksPassword()
	})
	c := Change{Text: "give the user " + user + " the password in " + r.password + " on " + d.named(wrong)}
	for _, n := range wrong {
		c.edits = append(c.edits, setUser(n.Name, withPassword(n.UserLine(user), login.Password)))
	}
	return single(d.inFiles(c, wrong, func(n *scenarios.Node) []string {
		return []string{"user " + redistext.Join(withPassword(n.UserLine(user), yourPassword)...)}
	}))
}

// useWorkingLogin gives the callers that are refused a login that every server takes.
func useWorkingLogin(d *deployment, r route) remedy {
	wrong := r.callers.where(func(n *scenarios.Node) bool { return len(d.refusers(r, r.loginOf(n))) > 0 })
	if len(wrong) == 0 {
		wrong = r.callers.where(func(n *scenarios.Node) bool { return len(d.refusers(r, r.loginOf(n), r.rights...)) > 0 })
	}
	if len(wrong) == 0 {
		return nil
	}
	had := r.loginOf(wrong[0])
	// The user may stay even if it lacks rights, which are then the next thing to fix.
	keeps := func(login sentinel.Credentials) bool { return login.User == had.User && login != had }
	logins := slices.DeleteFunc(r.servers[0].Logins(), func(login sentinel.Credentials) bool {
		return len(d.refusers(r, login)) > 0 || !keeps(login) && len(d.refusers(r, login, r.rights...)) > 0
	})
	if len(logins) == 0 {
		return nil
	}
	rank := func(login sentinel.Credentials) int {
		inUse := slices.ContainsFunc(r.callers, func(n *scenarios.Node) bool { return r.loginOf(n) == login })
		return slices.Index([]bool{inUse, login.Password == had.Password, keeps(login), true}, true)
	}
	return remedy{d.giveLogin(r, wrong, slices.MinFunc(logins, func(a, b sentinel.Credentials) int { return cmp.Compare(rank(a), rank(b)) }))}
}

func (d *deployment) giveLogin(r route, callers nodes, login sentinel.Credentials) Change {
	var c Change
	var parts []string
	change := func(setting, value, shown, text string, differs func(had sentinel.Credentials) bool) {
		if !slices.ContainsFunc(callers, func(n *scenarios.Node) bool { return differs(r.loginOf(n)) }) {
			return
		}
		quoted := redistext.Quote(value)
		if value == "" {
			quoted, shown, text = unset, "", "remove "+setting
		}
		parts, c.edits = append(parts, text), append(c.edits, setFor(callers, setting, quoted))
		switch {
		case isData(callers[0]):
			c.Lines = append(c.Lines, redistext.Join("CONFIG", "SET", setting, shown))
		case isClient(callers[0]):
		case isData(r.servers[0]):
			c.Lines = append(c.Lines, d.forEachGroup("SET", setting, shown)...)
		default:
			c.Lines = append(c.Lines, redistext.Join("SENTINEL", "CONFIG", "SET", setting, shown))
		}
	}
	whose := "the password of user " + userName(login)
	if !hasUserLine(r.servers[0], userName(login)) {
		whose = "the requirepass of " + d.named(r.servers[:1])
	}
	change(r.user, login.User, login.User, "set "+r.user+" "+login.User, func(had sentinel.Credentials) bool { return had.User != login.User })
	change(r.password, login.Password, yourPassword, "set "+r.password+" to "+whose, func(had sentinel.Credentials) bool { return had.Password != login.Password })
	who := "each client"
	if isServer(callers[0]) {
		who = d.named(callers)
	}
	if c.Text = strings.Join(parts, " and ") + " on " + who; isData(callers[0]) {
		c.Lines = append(c.Lines, "CONFIG REWRITE")
	}
	return c
}

// onePassword gives the default user the same password on all sentinels, or on all data nodes, and
// gives that to those who log in as this user.
func onePassword(d *deployment, sentinels bool) remedy {
	routes := d.routesTo(sentinels)
	servers, lines := routes[0].servers, map[*scenarios.Node][]string{}
	login := sentinel.Credentials{Password: cmp.Or(servers[0].RequirePass(), "shared-"+routes[0].password)}
	password := redistext.Quote(login.Password)
	c := Change{Text: "use one password for the default user on " + d.named(servers), Caveat: "Every application that logs in as that user, or with no password, then needs it."}
	if servers[0].RequirePass() != "" {
		c.Text += ": the requirepass of " + d.named(servers[:1])
	}
	for _, n := range servers {
		if hasUserLine(n, defaultUser) { // which counts for more than requirepass
			c.edits = append(c.edits, setUser(n.Name, withPassword(n.UserLine(defaultUser), login.Password)))
			lines[n] = []string{"user " + redistext.Join(withPassword(n.UserLine(defaultUser), yourPassword)...)}
		}
		if n.RequirePass() != login.Password {
			c.edits, lines[n] = append(c.edits, setFor(nodes{n}, "requirepass", password)), append(lines[n], "requirepass "+yourPassword)
		}
	}
	if c.edits == nil {
		return nil
	}
	for _, r := range routes {
		callers := r.callers.where(func(n *scenarios.Node) bool {
			had := r.loginOf(n)
			usesOwn := r.password == "sentinel-pass" && n.Sentinel.PeerAuth.Password == ""
			return userName(had) == defaultUser && had.Password != login.Password && !usesOwn
		})
		if len(callers) == 0 {
			continue
		}
		c.edits = append(c.edits, setFor(callers, r.password, password))
		for _, n := range callers.where(isServer) {
			lines[n] = append(lines[n], d.passwordLines(r)...)
		}
	}
	return remedy{d.inFiles(c, d.servers, func(n *scenarios.Node) []string { return lines[n] })}
}

func (d *deployment) passwordLines(r route) (lines []string) {
	switch r.password {
	case "auth-pass":
		for _, group := range d.masterNames {
			lines = append(lines, redistext.Join("sentinel", r.password, group, yourPassword))
		}
		return lines
	case "sentinel-pass":
		return []string{"sentinel " + r.password + " " + yourPassword}
	}
	return []string{r.password + " " + yourPassword}
}
