package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// accessRemedies lists the remedies for a setting that a finding blames for keeping two nodes apart.
func accessRemedies(d *deployment, found diagnosis) []remedy {
	only := func(text string, edits ...edit) []remedy { return []remedy{{{Text: text, edits: edits}}} }
	kind, who := isData, "data node"
	if len(found.blamed) > 0 && d.sentinels.has(found.blamed[0]) {
		kind, who = isSentinel, "sentinel"
	}
	if found.cause == diagnose.Exited && who == "sentinel" && !d.sentinels[0].Sentinel.ResolveHostnames {
		return []remedy{{{
			Text: "set resolve-hostnames yes in every sentinel's file, above its monitor line", Lines: []string{"sentinel resolve-hostnames yes"},
			edits: []edit{set(isSentinel, "resolve-hostnames", "yes")},
		}}}
	}
	switch found.setting {
	case "masterauth", "auth-pass", "password":
		return []remedy{samePassword(d, found.setting), {onePassword}}
	case "sentinel-pass":
		return []remedy{{sentinelPassword}}
	case "protected-mode":
		return []remedy{{map[string]Change{"data node": onePassword, "sentinel": sentinelPassword}[who]}, {{
			Text: "set protected-mode no on every " + who, Caveat: "Anyone who can reach it may then use it.", edits: []edit{set(kind, "protected-mode", "no")},
		}}}
	case "bind":
		text := "put its own address first in the bind line of every "
		return slices.Concat(
			only(text+who, set(kind, "bind", sentinel.OwnAddress+" 127.0.0.1")),
			only(text+"sentinel", set(isSentinel, "bind", sentinel.OwnAddress+" 127.0.0.1")))
	case "tls-replication":
		return []remedy{{sameTransport("yes", "tls-port")}, {sameTransport("no", "port")}}
	case "user":
		return []remedy{grantRights(d)}
	case "known-replica":
		return []remedy{{{
			Text:   "stop each sentinel, delete its known-replica lines, and start it again",
			Caveat: "If the master has become a replica of itself, send it REPLICAOF NO ONE.", edits: []edit{set(isSentinel, "known-replica", unset)},
		}}}
	case "SENTINEL MONITOR":
		return only("give the master's own address in each sentinel's monitor line", set(isSentinel, "monitor", unset))
	case "replicaof":
		return only("have every replica follow the master itself (replicaof)", set(isData, "replicaof", unset))
	case "announce-ip":
		return only("have each sentinel announce its own address (announce-ip)", set(isSentinel, "announce-ip", unset))
	case "replica-announce-ip":
		return only("have each data node announce its own address (replica-announce-ip)", set(isData, "replica-announce-ip", unset))
	case "rename-command":
		return []remedy{{{
			Text:   "rename none of the commands that Sentinel sends, and limit them by ACL",
			Caveat: "A matching `sentinel rename-command` on every sentinel does the same.",
			edits:  []edit{set(isData, "rename-command", unset), set(isSentinel, "rename-command", unset)},
		}}}
	}
	return nil
}

// placeholder stands for a password in lines to paste, since no output holds a real one.
const placeholder = "YOUR-PASSWORD"

// samePassword gives the master's password to those who lack it, or takes one away that it does not ask for.
func samePassword(d *deployment, setting string) remedy {
	password, shown, text := redistext.Quote(d.master.Data.RequirePass), placeholder, "set "+setting+" to the master's requirepass on every "
	if d.master.Data.RequirePass == "" {
		password, shown, text = unset, "", "remove "+setting+" from every "
	}
	switch setting {
	case "masterauth":
		c := onData(setting, shown, "")
		c.Text, c.edits = text+"data node, the master too", []edit{set(isData, setting, password)}
		return remedy{c}
	case "auth-pass":
		return remedy{{Text: text + "sentinel", Lines: d.forEachGroup("SET", setting, shown), sets: setting, edits: []edit{set(isSentinel, setting, password)}}}
	}
	return nil
}

var (
	onePassword = Change{
		Text: "use one password for requirepass and masterauth on every data node, and for auth-pass on every sentinel",
		edits: []edit{
			set(isData, "requirepass", "shared"), set(isData, "masterauth", "shared"), set(isSentinel, "auth-pass", "shared"), set(isClient, "password", unset),
		},
	}
	sentinelPassword = Change{
		Text:  "use one requirepass on every sentinel, and no other sentinel-pass",
		edits: []edit{set(isSentinel, "requirepass", "shared-by-sentinels"), set(isSentinel, "sentinel-pass", unset)},
	}
)

// sameTransport has every server dial with TLS or without, and listen for that.
func sameTransport(tls, port string) Change {
	listen := func(d *deployment, s *scenarios.Scenario) {
		for _, node := range d.servers {
			access := node.Access()
			if access.Port == 0 && tls == "no" || access.TLSPort == 0 && tls == "yes" {
				setOwn(s, node.Name, scenarios.Settings{"port": strconv.Itoa(access.TLSPort), "tls-port": strconv.Itoa(access.Port)})
			}
		}
	}
	return Change{
		Text:  "set tls-replication " + tls + " and a " + port + " on every data node and sentinel, and give that port in the monitor and replicaof lines",
		Lines: []string{"tls-replication " + tls}, sets: "tls-replication",
		edits: []edit{
			listen, set(isData, "tls-replication", tls), set(isSentinel, "tls-replication", tls), set(isSentinel, "monitor", unset), set(isData, "replicaof", unset),
		},
	}
}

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

// What sentinels and replicas ask of a data node.
var (
	sentinelRights = append(commandRights("ping", "info", "publish", "subscribe", "multi", "slaveof", "config|rewrite", "client|kill", "exec"),
		right{"&" + helloChannel, redistext.Call{Command: "PUBLISH", Channel: helloChannel}})
	replicaRights = commandRights("ping", "psync", "replconf")
)

// grantRights adds to the users that sentinels and replicas log in as the rules that they lack on some data node.
func grantRights(d *deployment) remedy {
	var r remedy
	grant := func(name string, rights []right) {
		var edits []edit
		var all []string
		for _, node := range d.all.where(isData) {
			i := slices.IndexFunc(node.Data.Users, func(user []string) bool { return user[0] == name })
			if i < 0 {
				continue
			}
			line := node.Data.Users[i]
			if missing := missingRules(line[1:], rights, node.Data.Dialect(d.Version, false)); missing != nil {
				all, edits = append(all, missing...), append(edits, addRules(node.Name, name, missing))
			}
		}
		if edits != nil {
			slices.Sort(all)
			all = slices.Compact(all)
			r = append(r, Change{
				Text: "add " + strings.Join(all, " ") + " to user " + name + " on every data node", edits: edits,
				Lines:  []string{redistext.Join(slices.Concat([]string{"ACL", "SETUSER", name}, all)...), "CONFIG REWRITE"},
				Caveat: "With an aclfile, save it by ACL SAVE instead.",
			})
		}
	}
	sentinels, replicas := cmp.Or(d.sentinels[0].Sentinel.Watches[0].Auth.User, "default"), cmp.Or(d.all.where(isData)[len(d.replicas)].Data.MasterUser, "default")
	if sentinels == replicas {
		grant(sentinels, slices.Concat(sentinelRights, replicaRights))
	} else {
		grant(sentinels, sentinelRights)
		grant(replicas, replicaRights)
	}
	return r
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

func addRules(node, user string, rules []string) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		var lines []string
		for _, line := range d.all[slices.Index(d.all.names(), node)].Data.Users {
			if line[0] == user {
				line = slices.Concat(line, rules)
			}
			lines = append(lines, redistext.Join(line...))
		}
		setOwn(s, node, scenarios.Settings{"user": strings.Join(lines, "\n")})
	}
}
