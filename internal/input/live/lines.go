package live

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// configText is a config file in the making. A server shows only the hashes of its users' passwords, so
// every password in it is written as its hash: then those that are equal look equal.
type configText struct{ strings.Builder }

// add leaves out a line whose last word is empty.
func (t *configText) add(words ...string) {
	if words[len(words)-1] != "" {
		t.WriteString(redistext.Join(words...) + "\n")
	}
}

func hashed(password string) string {
	if password == "" {
		return ""
	}
	return redistext.HashPassword(password)
}

func (t *configText) addUsers(users []string) {
	for _, line := range users {
		if words := strings.Fields(strings.ReplaceAll(line, " #", " >")); len(words) > 2 && words[0] == "user" {
			t.add(words...)
		}
	}
}

// addTLSFiles names files that a server with TLS has, as it does run.
func (t *configText) addTLSFiles() {
	for _, name := range []string{"tls-cert-file", "tls-key-file", "tls-ca-cert-file"} {
		t.add(name, "unknown")
	}
}

// hashOf gives a user's first password, or "" if it has none.
func (s *server) hashOf(user string) string {
	for _, line := range s.users {
		if _, rest, found := strings.Cut(line, " #"); found && strings.HasPrefix(line, "user "+user+" ") {
			hash, _, _ := strings.Cut(rest, " ")
			return hash
		}
	}
	return ""
}

// ownDirectives are those that dataText writes by rules of their own.
var ownDirectives = strings.Fields("replicaof requirepass masterauth masteruser aclfile protected-mode save port")

// settingsInInfo gives the fields of INFO that show a directive, for a node that refuses CONFIG.
var settingsInInfo = map[string]string{
	"appendonly": "aof_enabled", "replica-priority": "slave_priority", "replica-read-only": "slave_read_only", "hz": "configured_hz",
	"maxmemory": "maxmemory", "maxmemory-policy": "maxmemory_policy", "repl-backlog-size": "repl_backlog_size",
}

func (s *server) settings() fields {
	settings := fields{}
	for name, value := range s.config {
		settings[redistext.Canonical(name)] = value
	}
	if s.config != nil {
		return settings
	}
	for name, field := range settingsInInfo {
		if settings[name] = s.info[field]; name == "appendonly" || name == "replica-read-only" {
			settings[name] = map[string]string{"0": "no", "1": "yes"}[s.info[field]]
		}
	}
	return settings
}

// dataText writes a data node's config, less what is the default of the version.
func (s *server) dataText(version sentinel.Version, withLogins bool) string {
	var t configText
	settings, usual := s.settings(), scenarios.DefaultData(version)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value, changed := settings[name], usual
		switch effect, _ := scenarios.ClassifyRedis(name, value); {
		case value == "" || !redistext.IsDirective(name) || slices.Contains(ownDirectives, name):
		case effect == scenarios.Modelled && changed.Set(name, value) == nil && slices.Equal(changed.Lines(name), usual.Lines(name)):
		case effect == scenarios.Modelled || effect == scenarios.Unmodelled:
			t.add(append([]string{name}, strings.Fields(value)...)...)
		}
	}
	t.add("port", cmp.Or(settings["port"], s.listed["port"]))
	t.addTLSFiles()
	if s.config != nil {
		t.WriteString(redistext.Join("save", settings["save"]) + "\n")
	}
	if s.info["role"] != "master" {
		t.add("replicaof", s.info["master_host"], s.info["master_port"])
	}
	if !withLogins {
		t.add("protected-mode", "no")
		return t.String()
	}
	if s.hashOf(sentinel.DefaultUser) == "" {
		t.add("protected-mode", settings["protected-mode"])
	}
	t.add("requirepass", hashed(settings["requirepass"]))
	t.add("masterauth", hashed(settings["masterauth"]))
	t.add("masteruser", settings["masteruser"])
	t.addUsers(s.users)
	return t.String()
}

// sentinelText writes a sentinel's config, as it would rewrite it.
func (r *reader) sentinelText(s *server, withLogins bool) string {
	var t configText
	t.add("sentinel", "current-epoch", "0")
	t.add("sentinel", "myid", s.listed["runid"])
	for _, name := range []string{"resolve-hostnames", "announce-hostnames", "announce-ip", "sentinel-user"} {
		t.add("sentinel", name, s.config[name])
	}
	if s.config["announce-port"] != "0" {
		t.add("sentinel", "announce-port", s.config["announce-port"])
	}
	if s.config == nil { // it runs, so it takes the names that it has
		t.add("sentinel", "resolve-hostnames", "yes")
	} else if r.addresses(func(peer *server) bool { return peer.isSentinel && peer.answered() && peer.users == nil }) == "" {
		t.add("sentinel", "sentinel-pass", hashed(s.config["sentinel-pass"]))
		t.add("requirepass", s.hashOf(sentinel.DefaultUser))
		t.addUsers(s.users)
	}
	port := cmp.Or(s.info["tcp_port"], s.listed["port"])
	if master := r.masterOf(s.watches[0]); master.config["tls-port"] == master.listed["port"] {
		t.add("tls-replication", "yes")
		t.add("tls-port", s.listed["port"])
		t.addTLSFiles()
		port = "0"
	}
	t.add("port", port)
	for _, w := range s.watches {
		t.addWatch(w)
		if withLogins {
			t.addLogin(w.master["name"], r.masterOf(w), s.listed["runid"])
		}
	}
	return t.String()
}

func (t *configText) addWatch(w *watch) {
	name := w.master["name"]
	t.add("sentinel", "monitor", name, w.master["ip"], w.master["port"], w.master["quorum"])
	for _, option := range []string{"down-after-milliseconds", "failover-timeout", "parallel-syncs", "config-epoch"} {
		t.add("sentinel", option, name, w.master[option])
	}
	for _, replica := range w.replicas {
		if !replica.has("s_down") {
			t.add("sentinel", "known-replica", name, replica["ip"], replica["port"])
		}
	}
	for _, peer := range w.peers {
		t.add("sentinel", "known-sentinel", name, peer["ip"], peer["port"], peer["runid"])
	}
}

// addLogin gives a sentinel the login with which it is seen on the master. It names its connections by its id.
func (t *configText) addLogin(group string, master *server, id string) {
	user := sentinel.DefaultUser
	for _, line := range master.callers {
		if _, rest, found := strings.Cut(line, " user="); found && len(id) >= 8 && strings.Contains(line, " name=sentinel-"+id[:8]) {
			user, _, _ = strings.Cut(rest, " ")
		}
	}
	if user != sentinel.DefaultUser {
		t.add("sentinel", "auth-user", group, user)
	}
	t.add("sentinel", "auth-pass", group, master.hashOf(user))
}

func (r *reader) masterOf(w *watch) *server {
	return r.servers[slices.IndexFunc(r.servers, func(s *server) bool { return s.group != nil && s.group.master["name"] == w.master["name"] })]
}
