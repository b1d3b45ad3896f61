package conf

import (
	"cmp"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// address is a host and a port as the files write them. It is only ever compared.
type address struct {
	host string // empty if no file says
	port int
}

func (a address) String() string { return net.JoinHostPort(a.host, strconv.Itoa(a.port)) }

const loopback = "127.0.0.1"

// canonicalHost gives all ways to write a host the same text.
func canonicalHost(host string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if host == "localhost" || host == "::1" {
		return loopback
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	return host
}

func isName(host string) bool {
	_, err := netip.ParseAddr(host)
	return host != "" && err != nil
}

// config is what one server's file says.
type config struct {
	path       string
	isSentinel bool
	isValkey   bool
	settings   scenarios.Settings // those that the model follows, as the scenario writes them

	lines  map[string]line // the last one of each directive
	known  *Server         // if it is no file
	server *server         // the one that the file belongs to

	port, tlsPort, announcePort int
	bound                       []string // "" for every address
	announceHost                string
	announcesName               bool
	usersUnknown                bool            // its aclfile was not given
	commands                    map[string]bool // those that rename-command has added or taken away
	replicaOf                   address         // of a data node; its host is empty for a master

	id        string // the rest are a sentinel's
	rewritten bool   // it has run, so it lists all that it has met
	epoch     uint64
	monitors  []*monitor
}

// value is the first word after a directive, or "".
func (c *config) value(name string) string {
	if words := c.lines[name].words; len(words) > 1 {
		return words[1]
	}
	return ""
}

func (c *config) is(name, value string) bool { return strings.EqualFold(c.value(name), value) }
func (c *config) dialsTLS() bool             { return c.is("tls-replication", "yes") }
func (c *config) resolves() bool             { return c.settings["resolve-hostnames"] == "yes" }

// hosts lists where the file says that its server is, the likeliest first.
func (c *config) hosts() []string {
	if c.own() != "" {
		return []string{c.own()}
	}
	hosts := slices.DeleteFunc(append([]string{c.announceHost}, c.bound...), func(host string) bool { return host == "" || host == loopback })
	if len(hosts) == 0 && (c.announceHost == loopback || len(c.bound) > 0 && !slices.Contains(c.bound, "")) {
		return []string{loopback}
	}
	return hosts
}

// publicPort is the port by which others know the server.
func (c *config) publicPort() int {
	return cmp.Or(c.announcePort, (&sentinel.Access{Port: c.port, TLSPort: c.tlsPort}).PortFor(c.dialsTLS()))
}

// ports are all by which others may know the server.
func (c *config) ports() []int {
	return slices.DeleteFunc([]int{c.publicPort(), c.port, c.tlsPort}, func(port int) bool { return port == 0 })
}

// parse reads a server's lines as Redis does, and notes what Redis would refuse.
func (r *reader) parse(s *source) *config {
	c := &config{path: s.path, known: s.known, port: sentinel.DefaultDataPort, settings: scenarios.Settings{}, lines: map[string]line{}, commands: map[string]bool{}}
	var sentinelLines []line
	if s.known != nil && s.known.Sentinel {
		c.isSentinel, c.port = true, sentinel.DefaultPort
	}
	hasModule := false
	for _, l := range s.lines {
		switch strings.ToLower(l.words[0]) {
		case "sentinel":
			sentinelLines, c.isSentinel, c.port = append(sentinelLines, l), true, sentinel.DefaultPort
		case "loadmodule":
			hasModule = true
		}
	}
	for i, l := range s.lines {
		name := redistext.Canonical(l.words[0])
		c.isValkey = c.isValkey || redistext.IsValkeyDirective(l.words[0]) || name == "sentinel" && len(l.words) > 1 && redistext.IsValkeyDirective(l.words[1])
		if i > 0 && !redistext.IsDirective(name) && name != "sentinel" && lacksPassword(s.lines[i-1]) {
			continue // it may be that password, so nothing is said of it
		}
		if name != "sentinel" && r.isDirective(l, name, hasModule) {
			r.directive(c, l, name)
		}
	}
	if c.isSentinel || c.port == sentinel.DefaultPort && c.known == nil {
		r.parseSentinel(c, sentinelLines)
	}
	c.announcesName = isName(c.announceHost)
	r.readACLFile(c, s.dir)
	c.dropRepeatedDefaultUser()
	if c.usersUnknown && !c.isSentinel {
		delete(c.settings, "requirepass") // which Redis ignores beside an aclfile
	}
	return c
}

// lacksPassword reports whether a line ends where a password should stand.
func lacksPassword(l line) bool {
	name := strings.ToLower(strings.Join(l.words[:min(2, len(l.words))], " "))
	return len(l.words) == 1 && scenarios.IsSecret(name) || name == "sentinel auth-pass" && len(l.words) < 4 ||
		name == "sentinel sentinel-pass" && len(l.words) < 3
}

// windowsOnly are directives of Microsoft's port of Redis.
var windowsOnly = []string{"maxheap", "heapdir", "persistence-available"}

var looksLikeDirective = regexp.MustCompile(`^[a-z][a-z0-9_-]{1,60}$`)

// isDirective reports whether a line is one of Redis's own, and refuses it if it is nobody's.
func (r *reader) isDirective(l line, name string, hasModule bool) bool {
	switch {
	case !r.filled(l.position, l.words[0]) || slices.Contains(windowsOnly, name):
	case redistext.IsDirective(name):
		return true
	case hasModule && len(l.words) > 1: // a module may define any name
	case sentinelLine(name) != nil:
		r.refuse(l.position, `%s needs the word "sentinel" before it (Redis 8 starts, and ignores the line)`, name)
	case strings.HasSuffix(name, ":"):
		r.giveUp(l.position, "this looks like YAML, not like a Redis config file. A scenario, a compose file or manifests are audited alone")
	case len(l.words) > 1 && looksLikeDirective.MatchString(name):
		r.refuse(l.position, "it has no directive %s", name)
	default: // its text is not repeated, as it may be a password that has slipped onto a line of its own
		r.refuse(l.position, "it is neither a directive nor a comment, which starts with #")
	}
	return false
}

const many = 1 << 20

// argumentCounts are the least and the most words after a directive that takes other than one.
var argumentCounts = map[string][2]int{
	"bind": {1, 16}, "save": {1, many}, "replicaof": {1, 2}, "rename-command": {2, 2}, "user": {1, many},
	"loadmodule": {1, many}, "client-output-buffer-limit": {1, many}, "oom-score-adj-values": {1, 3},
	"latency-tracking-info-percentiles": {1, many}, "shutdown-on-sigint": {1, many}, "shutdown-on-sigterm": {1, many},
	"rdma-bind": {1, 16},
}

// hasArguments checks how many words follow the line's first.
func (r *reader) hasArguments(l line, least, most int) bool {
	name, given := strings.ToLower(l.words[0]), l.words[1:]
	comment := slices.IndexFunc(given, func(word string) bool { return strings.HasPrefix(word, "#") })
	takesHash := name == "user" || name == "loadmodule" || len(given) == most && least == most
	switch {
	case comment >= 0 && !takesHash:
		r.refuse(l.position, "a comment cannot follow a directive; put it on a line of its own")
	case len(given) < least || len(given) > most:
		r.refuse(l.position, "wrong number of arguments: %s takes %d, not %d", name, min(max(len(given), least), most), len(given))
	default:
		return true
	}
	return false
}

func (r *reader) directive(c *config, l line, name string) {
	counts, takesSeveral := argumentCounts[name]
	if !takesSeveral {
		counts = [2]int{1, 1}
	}
	if !r.hasArguments(l, counts[0], counts[1]) {
		return
	}
	args := l.words[1:]
	if takesSeveral && name != "user" && len(args) == 1 && strings.TrimSpace(args[0]) != "" { // Redis splits such a value again
		args = strings.Fields(args[0])
	}
	c.lines[name] = line{l.position, append([]string{name}, args...)}
	switch name {
	case "port":
		c.port = r.port(l.position, args[0])
	case "tls-port":
		c.tlsPort = r.port(l.position, args[0])
	case "replica-announce-port":
		c.announcePort = r.port(l.position, args[0])
	case "replica-announce-ip":
		c.announceHost = r.ownHost(l.position, args[0])
	case "bind":
		c.bound = nil
		for _, host := range args {
			c.bound = append(c.bound, r.ownHost(l.position, strings.TrimPrefix(host, "-")))
		}
		if args[0] == "" { // it then has no TCP socket
			c.bound = []string{loopback}
		}
	case "replicaof":
		r.replicaOf(c, l.position, args)
	case "pidfile", "logfile", "dir":
		c.isValkey = c.isValkey || strings.Contains(args[0], "valkey")
	case "user":
		r.user(c, l.position, args)
	case "aclfile":
	case "rename-command":
		r.renameOwn(c, l.position, args)
	case "requirepass", "masterauth", "masteruser":
		if c.isSentinel && name != "requirepass" {
			break
		}
		if name == "masteruser" {
			setOrDelete(c.settings, name, r.literal(args[0]))
		} else {
			setOrDelete(c.settings, name, r.password(args[0]))
		}
	case "bind-source-addr":
		if canonicalHost(args[0]) == loopback {
			r.unknown("remove the line", "%v makes connections start from a loopback address, which reaches no other host; that is not modelled", l.position)
		}
	default:
		r.setting(c, l.position, name, args)
	}
}

func (r *reader) port(at position, word string) int {
	port, err := strconv.ParseUint(word, 10, 16)
	if r.given(at, word) && err != nil {
		r.refuse(at, "a port is a number from 0 to 65535")
	}
	return int(port)
}

// given is filled for a word that should be a number, where a word in capitals is a placeholder too.
func (r *reader) given(at position, word string) bool {
	if bareName.MatchString(word) {
		r.missing(at, placeholder{word, word})
		return false
	}
	return r.filled(at, word)
}

// host reads another server's host. Names have no underscores, so MASTER_IP is a placeholder.
func (r *reader) host(at position, word string) string {
	if strings.Contains(word, "_") {
		r.given(at, word)
	} else if r.filled(at, word) && word == "" {
		r.refuse(at, "the host is empty")
	}
	return canonicalHost(word)
}

// ownHost reads where a server says that it is. It gives "" for anywhere, or if that is left open:
// one template often serves several hosts, and other files may tell.
func (r *reader) ownHost(at position, word string) string {
	if hole.MatchString(word) {
		r.assume("%s at %v is the server's own address", r.literal(word), at)
		return ""
	}
	if slices.Contains([]string{"*", "::*", "0.0.0.0", "::"}, word) {
		return ""
	}
	return canonicalHost(word)
}

func (r *reader) replicaOf(c *config, at position, args []string) {
	c.replicaOf = address{}
	if len(args) != 2 {
		if r.filled(at, args...) {
			r.refuse(at, "replicaof takes a host and a port, with a space between them")
		}
	} else if !strings.EqualFold(args[0]+" "+args[1], scenarios.NoOne) {
		c.replicaOf = address{r.host(at, args[0]), r.port(at, args[1])}
	}
}

// decisive are the directives outside the model that can stop a failover or lose writes.
var decisive = strings.Fields("cluster-enabled shutdown-on-sigterm key-load-delay rdb-key-save-delay")

// setting takes a directive that says how the server behaves.
func (r *reader) setting(c *config, at position, name string, args []string) {
	value := strings.ToLower(strings.Join(args, " "))
	effect, why := scenarios.ClassifyRedis(name, value)
	if c.isSentinel {
		effect, why = scenarios.ClassifySentinel(name, value)
	}
	if effect == scenarios.Modelled && !r.filled(at, args...) {
		return
	}
	switch err := checkValue(name, args, effect); {
	case err != nil && (hole.MatchString(value) || !r.given(at, args[0])):
	case err != nil:
		r.refuse(at, "%v", err)
	case effect == scenarios.Unmodelled:
		why, _, _ = strings.Cut(why, ";") // what follows tells how to fix a scenario
		if slices.Contains(decisive, name) {
			r.unknown("remove the line", "%s is left out: %s", name, why)
		} else {
			r.warn(at, "%s is left out: %s", name, why)
		}
	case effect != scenarios.Modelled:
	case name == "save" && value != "":
		c.settings[name] = strings.TrimSpace(c.settings[name] + " " + value)
	case name == "client-output-buffer-limit":
		for class := range slices.Chunk(strings.Fields(value), 4) {
			if redistext.Canonical(class[0]) == "replica" {
				c.settings[name] = "replica " + strings.Join(class[1:], " ")
			}
		}
	case name == "maxmemory" || name == "repl-backlog-size":
		bytes, _ := redistext.Size(value)
		c.settings[name] = redistext.FormatSize(bytes)
	default:
		c.settings[name] = value
	}
}

// checkValue checks a value as Redis does, which is stricter than a scenario.
func checkValue(name string, args []string, effect scenarios.Effect) error {
	for _, word := range args {
		if err := redistext.CheckValue(name, word); err != nil {
			return &scenarios.Error{Path: name, Cause: err.Error()}
		}
	}
	if effect != scenarios.Modelled {
		return nil
	}
	return new(scenarios.DataConfig).Set(name, strings.Join(args, " "))
}
