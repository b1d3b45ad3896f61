package conf

import (
	"fmt"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// monitor is what a sentinel's file says of one group.
type monitor struct {
	at       position
	name     string
	master   address
	epoch    uint64 // config-epoch
	voted    uint64 // leader-epoch
	named    bool   // the master's host is a name, if only localhost
	settings scenarios.Settings
	replicas []address
	peers    []peer
}

// hosts lists all that its lines name.
func (m *monitor) hosts() []string {
	hosts := []string{m.master.host}
	for _, replica := range m.replicas {
		hosts = append(hosts, replica.host)
	}
	for _, p := range m.peers {
		hosts = append(hosts, p.host)
	}
	return hosts
}

// idLabel is the word that stands for a sentinel's id in the scenario.
func idLabel(id string) string { return fmt.Sprintf("id-%08x", crc32.ChecksumIEEE([]byte(id))) }

// peer is a known-sentinel line.
type peer struct {
	address
	id string
	at position
}

// sentinelLine finds a directive whose line starts with "sentinel", or returns nil.
func sentinelLine(name string) *sentinel.Directive {
	if d := sentinel.FindDirective(redistext.Canonical(name)); d != nil && !d.Is(sentinel.OfRedis|sentinel.NoLine) {
		return d
	}
	return nil
}

// parseSentinel reads the lines that begin with "sentinel". As in Redis, a group's monitor line
// may stand anywhere among them.
func (r *reader) parseSentinel(c *config, lines []line) {
	before := len(r.problems)
	monitors := map[string]*monitor{}
	var ofGroups []line
	for _, l := range lines {
		l.words = l.words[1:]
		if len(l.words) == 0 || !r.isSentinelDirective(l) {
			continue
		}
		switch d := sentinelLine(l.words[0]); {
		case d.Name == "monitor":
			r.monitor(c, l, monitors)
		case d.Is(sentinel.OfGroup):
			ofGroups = append(ofGroups, l)
		default:
			r.processDirective(c, l.position, d, l.words[1])
		}
	}
	for _, l := range ofGroups {
		d, group := sentinelLine(l.words[0]), r.literal(l.words[1])
		if m, known := monitors[group]; m != nil {
			r.groupDirective(m, l.position, d, l.words[2:])
		} else if !known && !r.badMonitor[c.path] {
			monitors[group] = nil
			if d.Is(sentinel.Secret) { // the password may stand where the group should
				group = "this line's group"
			}
			r.refuse(l.position, `no such master: %s has no "sentinel monitor" line`, group)
		}
	}
	if len(c.monitors) == 0 && len(r.problems) == before {
		r.fail(position{file: c.path}, `is a sentinel's file, but has no "sentinel monitor" line`)
	}
	r.checkHostnames(c)
}

func (r *reader) isSentinelDirective(l line) bool {
	name := redistext.Canonical(l.words[0])
	d := sentinelLine(name)
	if !r.filled(l.position, l.words[0]) {
		return false
	}
	if d == nil {
		var known []string
		for _, other := range sentinel.Directives {
			if sentinelLine(other.Name) != nil {
				known = append(known, other.Name)
			}
		}
		if guess := scenarios.Closest(name, known); guess != "" {
			r.refuse(l.position, "it has no such sentinel directive; did you mean %s?", guess)
		} else {
			r.refuse(l.position, "it has no such sentinel directive")
		}
		return false
	}
	usage := d.Usage
	if d.Is(sentinel.OfGroup) {
		usage = "NAME " + usage
	}
	count := len(strings.Fields(usage))
	if name == "known-sentinel" && len(l.words) == count { // an old form without the id, which Redis passes over
		return false
	}
	hasComment := len(l.words) > count+1 && strings.HasPrefix(l.words[count+1], "#")
	if len(l.words) != count+1 && !hasComment {
		r.refuse(l.position, "wrong number of arguments: the form is sentinel %s %s", name, usage)
	} else if r.hasArguments(l, count, count) {
		return true
	}
	if name == "monitor" {
		r.badMonitor[l.file] = true
	}
	return false
}

func (r *reader) monitor(c *config, l line, monitors map[string]*monitor) {
	r.filled(l.position, l.words[1])
	m := &monitor{at: l.position, name: r.literal(l.words[1]), master: r.address(l.position, l.words[2:])}
	m.named = isName(l.words[2])
	m.settings = scenarios.Settings{"quorum": r.number(l.position, "quorum", l.words[4], 1)}
	if first := monitors[m.name]; first != nil {
		r.refuse(l.position, "duplicate master name: %s is already monitored at line %d. Name only the master; replicas are found", m.name, first.at.line)
		return
	}
	monitors[m.name], c.monitors = m, append(c.monitors, m)
}

func (r *reader) address(at position, words []string) address {
	return address{r.host(at, words[0]), r.port(at, words[1])}
}

var leadingNumber = regexp.MustCompile(`^\s*[+-]?[0-9]+`)

// number reads a word as Sentinel does: up to the first character that is no digit.
func (r *reader) number(at position, name, word string, least int64) string {
	digits := leadingNumber.FindString(word)
	n, _ := strconv.ParseInt(strings.TrimSpace(digits), 10, 64) // 0 if there are none, the largest if too many
	switch {
	case !r.given(at, word):
	case n < least:
		r.refuse(at, "%s must be a number, %d or more", name, least)
	case n > math.MaxInt32:
		r.fail(at, "%s is over %d, and Redis would read it as another number", name, math.MaxInt32)
	case digits != word:
		r.warn(at, "Redis reads %s %s as %d, and so does this import", name, word, n)
	}
	return strconv.FormatInt(n, 10)
}

// sentinelSetting takes a directive that a scenario has under the same name.
func (r *reader) sentinelSetting(settings scenarios.Settings, at position, d *sentinel.Directive, word string) {
	switch {
	case d.Is(sentinel.Secret):
		setOrDelete(settings, d.Name, r.password(word))
	case d.Usage == "USER":
		setOrDelete(settings, d.Name, r.literal(word))
	case d.Max > 0:
		settings[d.Name] = r.number(at, d.Name, word, d.Min)
	case d.Usage == "yes|no":
		on, err := redistext.Bool(word)
		if err != nil && r.given(at, word) {
			r.refuse(at, "%s %v", d.Name, err)
		}
		if d.Is(sentinel.Live) { // deny-scripts-reconfig only guards the scripts, which are not imported
			settings[d.Name] = redistext.FormatBool(on)
		}
	}
}

func (r *reader) groupDirective(m *monitor, at position, d *sentinel.Directive, args []string) {
	switch d.Name {
	case "config-epoch":
		m.epoch, _ = strconv.ParseUint(args[0], 10, 64) // Redis too reads other text as 0
	case "leader-epoch":
		m.voted, _ = strconv.ParseUint(args[0], 10, 64)
	case "rename-command":
		earlier := strings.Fields(m.settings[d.Name])
		if i := slices.Index(earlier, strings.ToUpper(args[0])); i >= 0 && i%2 == 0 {
			r.refuse(at, "an earlier line has renamed this command")
		} else if r.filled(at, args[0]) {
			r.rename(m.settings, args)
		}
	case "known-replica":
		replica := r.address(at, args)
		if slices.Contains(m.replicas, replica) {
			r.refuse(at, "duplicate replica: %v is listed twice; delete one line", r.literal(replica.String()))
		}
		m.replicas = append(m.replicas, replica)
	case "known-sentinel":
		if slices.ContainsFunc(m.peers, func(p peer) bool { return p.id == args[2] }) {
			r.refuse(at, "duplicate sentinel: this id is listed twice; delete one line")
		}
		m.peers = append(m.peers, peer{r.address(at, args), args[2], at})
	default:
		r.sentinelSetting(m.settings, at, d, args[0])
	}
	if len(m.replicas) > scenarios.MaxReplicas || len(m.peers) > scenarios.MaxSentinels {
		r.giveUp(at, "a group may have %d replicas and %d sentinels at most", scenarios.MaxReplicas, scenarios.MaxSentinels)
		m.replicas, m.peers = nil, nil
	}
}

func (r *reader) processDirective(c *config, at position, d *sentinel.Directive, word string) {
	const idLength = 40
	switch d.Name {
	case "current-epoch":
		c.epoch, _ = strconv.ParseUint(word, 10, 64)
		c.rewritten = true
	case "myid":
		if r.filled(at, word) && len(word) != idLength {
			r.refuse(at, "myid must have %d characters, and has %d", idLength, len(word))
		}
		c.id = word
	case "announce-ip":
		c.announceHost = r.ownHost(at, word)
	case "announce-port":
		c.announcePort = r.port(at, word)
	default:
		r.sentinelSetting(c.settings, at, d, word)
	}
}

// checkHostnames finds the names that keep a sentinel from starting. The scenario can show that for the master's.
func (r *reader) checkHostnames(c *config) {
	const fix = `without "sentinel resolve-hostnames yes"`
	for _, m := range c.monitors {
		switch i := slices.IndexFunc(m.hosts(), isName); {
		case c.resolves():
		case m.named:
			r.warn(m.at, "this sentinel does not start: Redis 6.2 and later refuse a host name %s", fix)
		case i >= 0:
			r.fail(position{file: c.path}, "Redis would refuse to start: it takes no host name, such as %s, %s", r.literal(m.hosts()[i]), fix)
		}
	}
}
