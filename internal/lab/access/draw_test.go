package access

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

var (
	dataNodes = []string{"m1", "r1", "r2"}
	sentinels = []string{"s1", "s2", "s3"}
)

// draw is one cluster: a sound one first, and then some changes, of which many do harm.
type draw struct {
	*rand.Rand
	nodes  map[string]scenarios.Settings
	users  map[string]map[string]string // by node and name, the rules
	client scenarios.Settings
}

func drawCluster(seed uint64) cluster {
	d := draw{rand.New(rand.NewPCG(seed, 0)), map[string]scenarios.Settings{}, map[string]map[string]string{}, scenarios.Settings{}}
	for _, name := range slices.Concat(dataNodes, sentinels) {
		d.nodes[name], d.users[name] = scenarios.Settings{}, map[string]string{}
	}
	d.transport()
	d.protect(dataNodes, d.dataLogins())
	d.protect(sentinels, d.sentinelLogins())
	for range pick(&d, 0, 1, 1, 1, 2, 2, 2, 3) {
		pick(&d, d.changeListening, d.changeTLS, d.changeLogin, d.changeRights, d.changeRights)()
	}
	return d.cluster()
}

func pick[T any](d *draw, options ...T) T { return options[d.IntN(len(options))] }

// set gives directives and values, in turn, to some nodes. An empty value removes one.
func (d *draw) set(nodes []string, pairs ...string) {
	for _, name := range nodes {
		for pair := range slices.Chunk(pairs, 2) {
			if d.nodes[name][pair[0]] = pair[1]; pair[1] == "" {
				delete(d.nodes[name], pair[0])
			}
		}
	}
}

// user adds rules to a user, who is made if need be.
func (d *draw) user(nodes []string, user, rules string) {
	for _, name := range nodes {
		d.users[name][user] = strings.TrimSpace(d.users[name][user] + " " + rules)
	}
}

func (d *draw) password(password string) string {
	return pick(d, ">"+password, ">"+password, ">old >"+password, fmt.Sprintf("#%x", sha256.Sum256([]byte(password))))
}

func (d *draw) transport() {
	switch d.IntN(6) {
	case 0, 1:
		d.set(dataNodes, "port", "0", "tls-port", "6379", "tls-replication", "yes")
		d.set(sentinels, "port", "0", "tls-port", "26379", "tls-replication", "yes")
	case 2:
		tls := pick(d, "yes", "no")
		d.set(dataNodes, "tls-port", "6380", "tls-replication", tls)
		d.set(sentinels, "tls-port", "26380", "tls-replication", tls)
	}
}

func (d *draw) protect(nodes []string, hasPassword bool) {
	d.set(nodes, "bind", pick(d, "", "", "0.0.0.0", "* -::*", "self", "self 127.0.0.1", "self other"))
	if hasPassword {
		d.set(nodes, "protected-mode", pick(d, "yes", "yes", "no"))
	}
}

// The rights that Redis's manual gives a sentinel and a replica.
const (
	watcherRights = "+multi +slaveof +ping +exec +subscribe +config|rewrite +role +publish +info +client|setname +client|kill +script|kill"
	replicaRights = "+psync +replconf +ping"
)

// dataLogins reports whether the default user has a password.
func (d *draw) dataLogins() bool {
	switch d.IntN(5) {
	case 0:
		return false
	case 1:
		d.set(dataNodes, "requirepass", "data", "masterauth", "data")
		d.set(sentinels, "auth-pass", "data")
		d.client["password"] = "data"
		return true
	}
	d.user(dataNodes, "app", "on >app ~* +@all")
	d.user(dataNodes, "watcher", "on "+d.password("watch")+" "+pick(d, "allchannels", "&*", "resetchannels &__sentinel__:hello")+" "+
		pick(d, watcherRights, watcherRights, "+@all", "+@all -@write", "+@admin +@pubsub +@transaction +@connection +@dangerous +@scripting"))
	d.user(dataNodes, "replica", "on "+d.password("copy")+" "+pick(d, replicaRights, replicaRights, "~* +@all"))
	d.set(dataNodes, "masteruser", "replica", "masterauth", "copy")
	d.set(sentinels, "auth-user", "watcher", "auth-pass", "watch")
	d.client["username"], d.client["password"] = "app", "app"
	switch d.IntN(4) {
	case 0:
		return false
	case 1:
		d.set(dataNodes, "requirepass", "data")
	default:
		d.user(dataNodes, "default", pick(d, "off resetpass", "on >data ~* &* +@all"))
	}
	return true
}

func (d *draw) sentinelLogins() bool {
	switch d.IntN(4) {
	case 0:
		d.set(sentinels, "requirepass", "peer", "sentinel-pass", pick(d, "peer", ""))
		d.client["sentinel-password"] = "peer"
	case 1:
		d.user(sentinels, "default", "off resetpass")
		d.user(sentinels, "app", "on >app +@all")
		d.user(sentinels, "peer", "on "+d.password("peer")+" allchannels "+pick(d, "+@all", "+ping +sentinel +publish +client"))
		d.set(sentinels, "sentinel-user", "peer", "sentinel-pass", "peer")
		d.client["sentinel-username"], d.client["sentinel-password"] = "app", "app"
	default:
		return false
	}
	return true
}

// some is all of three nodes, the first, the other two, or one of those.
func (d *draw) some(nodes []string) []string {
	return pick(d, nodes, nodes, nodes[:1], nodes[1:], nodes[1:2], nodes[2:])
}

func (d *draw) someServers() []string { return d.some(pick(d, dataNodes, dataNodes, sentinels)) }

func (d *draw) changeListening() {
	if d.IntN(2) == 0 {
		d.set(d.someServers(), "protected-mode", "yes")
	} else {
		d.set(d.someServers(), "bind", pick(d, "127.0.0.1", "127.0.0.1 -::1", "127.0.0.1 self", "127.0.0.1 self", "other", "other self"))
	}
}

func (d *draw) changeTLS() {
	nodes, port := d.someServers(), 6379
	if slices.Contains(sentinels, nodes[0]) {
		port = 26379
	}
	switch d.IntN(5) {
	case 0:
		d.set(nodes, "port", "0", "tls-port", fmt.Sprint(port))
	case 1:
		d.set(nodes, "port", "", "tls-port", pick(d, "", fmt.Sprint(port+1)))
	default:
		d.set(nodes, "tls-replication", map[string]string{"": "yes", "no": "yes", "yes": "no"}[d.nodes[nodes[0]]["tls-replication"]])
	}
}

func (d *draw) changeLogin() {
	data, watchers := d.some(dataNodes), d.some(sentinels)
	switch d.IntN(10) {
	case 0:
		d.set(data, pick(d, "masterauth", "masteruser"), "")
	case 1:
		d.set(data, "masterauth", "wrong")
	case 2:
		d.set(watchers, pick(d, "auth-pass", "auth-user"), "")
	case 3:
		d.set(watchers, pick(d, "auth-pass", "sentinel-pass"), "wrong")
	case 4:
		d.set(watchers, pick(d, "sentinel-pass", "sentinel-user"), "")
	case 5:
		d.set(data, "requirepass", pick(d, "", "another"))
	case 6:
		d.set(watchers, "requirepass", pick(d, "", "another"))
	default:
		nodes := d.someServers()
		for _, name := range nodes {
			delete(d.users[name], "default")
		}
		d.user(nodes, "default", pick(d, "off", "on nopass ~* &* +@all", "on nopass ~* +@all", "on >another ~* &* +@all", "on >data ~* &* +@all -@dangerous"))
	}
}

// changeRights changes the user that sentinels or replicas log in as, which may be the default one.
func (d *draw) changeRights() {
	nodes, user, rule := d.some(dataNodes), "watcher", pick(d,
		"off", "resetpass", "nopass", "resetchannels", "resetchannels &__sentinel__:*", "resetchannels &news", "-ping", "-info", "-publish", "-subscribe",
		"-multi", "-exec", "-slaveof", "-replicaof", "-config", "-client", "-script", "-role", "-client +client|kill", "-config +config|get",
		"-@admin", "-@dangerous", "-@pubsub", "-@transaction", "-@connection", "-@slow", "-@fast", "-@keyspace")
	switch d.IntN(5) {
	case 0:
		user, rule = "replica", pick(d, "off", "-psync", "-psync +sync", "-replconf", "-ping", "-@admin", "-@dangerous")
	case 1:
		nodes, user, rule = d.some(sentinels), "peer", pick(d, "off", "-ping", "-sentinel", "-publish", "resetchannels", "-client", "-@admin")
	}
	for _, name := range nodes {
		switch users := d.users[name]; {
		case users[user] != "":
			users[user] += " " + rule
		case d.nodes[name]["requirepass"] != "":
			users["default"] = "on >" + d.nodes[name]["requirepass"] + " ~* &* +@all " + rule
		default:
			users["default"] = "on nopass ~* &* +@all " + rule
		}
	}
}

// cluster moves what all nodes of a kind share to that kind's section.
func (d *draw) cluster() cluster {
	for name, users := range d.users {
		var lines []string
		for _, user := range slices.Sorted(maps.Keys(users)) {
			lines = append(lines, user+" "+users[user])
		}
		d.set([]string{name}, "user", strings.Join(lines, "\n"))
	}
	shared := func(nodes []string) scenarios.Settings {
		common := maps.Clone(d.nodes[nodes[0]])
		maps.DeleteFunc(common, func(key, value string) bool {
			return slices.ContainsFunc(nodes, func(name string) bool { return d.nodes[name][key] != value })
		})
		for key := range common {
			d.set(nodes, key, "")
		}
		return common
	}
	s := cluster{Redis: shared(dataNodes), Sentinel: shared(sentinels), Client: d.client, Nodes: d.nodes}
	maps.DeleteFunc(s.Nodes, func(_ string, settings scenarios.Settings) bool { return len(settings) == 0 })
	return s
}
