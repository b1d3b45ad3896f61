package conf

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// Server is a process whose place is known, such as a container's or one that was asked.
type Server struct {
	Name string // what messages call it
	// Hosts are the address and the names by which others reach it. The first is its own IP address.
	Hosts []string
	// Machine is the same for servers that share power. If it is empty, those with one address do.
	Machine  string
	Sentinel bool
	Lines    []Line
	// Open gives the file of an include or aclfile line. Those on this machine are never read.
	Open func(path string) ([]Line, bool)
	// Published gives, for each port that its machine forwards to it, the port that it arrives at. It is
	// nil if that is not known, and then whatever the server announces is taken to lead to it.
	Published map[int]int
}

// unassigned begins the addresses that stand for those which are handed out later. The block is reserved.
const unassigned = "240."

// Unassigned gives the nth stand-in for an address that is not known.
func Unassigned(n int) string {
	return fmt.Sprintf("%s%d.%d.%d", unassigned, n>>16&255, n>>8&255, n&255)
}

// Line is one line of config text, and where it was written.
type Line struct {
	File   string
	Number int // 0 if it has none
	Text   string
}

// Lines cuts a file's text into lines.
func Lines(file, text string) (lines []Line) {
	for line := range strings.Lines(lineEnds.Replace(text)) {
		lines = append(lines, Line{file, len(lines) + 1, line})
	}
	return lines
}

// FromServers imports servers as Read does their files. Unless the options say so, no other sentinel runs.
func FromServers(servers []Server, options Options) (*Import, error) {
	r := newReader(options)
	var configs []*config
	sentinels := 0
	for i := range servers {
		s := &source{path: servers[i].Name, known: &servers[i]}
		r.addLines(s, servers[i].Lines, []string{s.path})
		c := r.parse(s)
		if configs = append(configs, c); c.isSentinel {
			sentinels++
		}
	}
	for i := 0; i < len(configs) && len(r.problems) == 0; i++ {
		r.checkStart(configs[i])
	}
	if len(r.problems) == 0 {
		r.followAddresses(configs)
	}
	if len(r.problems) > 0 {
		return nil, errors.Join(r.problems...)
	}
	r.Sentinels = cmp.Or(r.Sentinels, sentinels)
	imported, err := r.assemble(r.withoutUnrelated(slices.Clone(configs)), nil)
	if err != nil {
		return nil, err
	}
	imported.Files = nil
	for _, c := range configs {
		imported.Names = append(imported.Names, cmp.Or(c.server, &server{}).name)
	}
	return imported, nil
}

// own is the address of a known server, and "" for a file's.
func (c *config) own() string {
	if c.known == nil || len(c.known.Hosts) == 0 {
		return ""
	}
	return canonicalHost(c.known.Hosts[0])
}

func (c *config) answersTo(host string) bool {
	return slices.ContainsFunc(c.known.Hosts, func(own string) bool { return canonicalHost(own) == host })
}

func (c *config) listensOn(port int) bool { return port > 0 && (port == c.port || port == c.tlsPort) }

// knownServers are the configs of servers whose places are known.
type knownServers []*config

// owner finds a server that has a host as its address or as a name, or gives nil.
func (all knownServers) owner(host string) *config {
	if i := slices.IndexFunc(all, func(c *config) bool { return c.answersTo(host) }); i >= 0 {
		return all[i]
	}
	return nil
}

// reach gives the server's own address at which a caller arrives, directly or through a published port.
func (r *reader) reach(all knownServers, caller *config, a address) (arrives address, found bool) {
	if a.host == loopback && caller.known.Published != nil {
		a.host = caller.own()
	}
	for _, c := range all {
		if c.answersTo(a.host) && (c.listensOn(a.port) || c.known.Published == nil && a.port == c.announcePort) {
			return address{c.own(), a.port}, true
		}
	}
	if owner := all.owner(a.host); owner != nil {
		return address{owner.own(), a.port}, false
	}
	for _, c := range all {
		onHost := c.own() == loopback && c.known.Published != nil && c.listensOn(a.port)
		if port := c.known.Published[a.port]; onHost || c.listensOn(port) && (!isDockers(a.host) || r.said[machineKey+a.host] || caller.announceHost == a.host) {
			r.said[machineKey+a.host] = true
			r.assume("%s is the machine that the containers run on", a.host)
			return address{c.own(), cmp.Or(port, a.port)}, true
		}
	}
	return a, false
}

const machineKey = "machine "

// isDockers reports whether an address looks like one that Docker hands to a container.
func isDockers(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && netip.MustParsePrefix("172.16.0.0/12").Contains(ip) && ip.As4()[2] == 0 && ip.As4()[3] > 1
}

// followAddresses writes every address in the configs as that of the server which it leads to.
func (r *reader) followAddresses(all knownServers) {
	for _, c := range all {
		r.followOwn(all, c)
	}
	for _, c := range all {
		if c.replicaOf.host != "" {
			c.replicaOf = r.masterAt(all, c, c.lines["replicaof"].position, c.replicaOf)
		}
		for _, m := range c.monitors {
			m.master = r.masterAt(all, c, m.at, m.master)
			for i := range m.replicas {
				m.replicas[i], _ = r.reach(all, c, m.replicas[i])
			}
			for i := range m.peers {
				m.peers[i].address, _ = r.reach(all, c, m.peers[i].address)
			}
			if c.known.Published != nil {
				r.dropStrangers(all, m)
			}
		}
	}
}

// followOwn does so for the addresses that a server gives for itself.
func (r *reader) followOwn(all knownServers, c *config) {
	for i, host := range c.bound {
		if c.answersTo(host) {
			c.bound[i] = c.own()
		}
	}
	if c.announceHost == "" || c.announceHost == loopback {
		return
	}
	if c.answersTo(c.announceHost) {
		c.announceHost = c.own()
	} else if arrives, found := r.reach(all, c, address{c.announceHost, c.publicPort()}); found {
		if c.announceHost = arrives.host; c.known.Published != nil {
			c.announcePort = arrives.port
		}
	}
}

// masterAt follows the address of a master. One that Docker may have handed out is taken for that of the
// only data node which follows nobody.
func (r *reader) masterAt(all knownServers, caller *config, at position, a address) address {
	arrives, found := r.reach(all, caller, a)
	masters := slices.DeleteFunc(slices.Clone(all), func(c *config) bool { return c.isSentinel || c.replicaOf.host != "" })
	switch owner := all.owner(arrives.host); {
	case found || caller.known.Published == nil:
	case owner != nil && a.host == loopback:
		r.fail(at, "%v is the container itself, where no such server listens; name the master's service", a)
	case owner != nil:
		r.fail(at, "nothing listens at %v. Between containers, use the port inside the container (%d), and not a published one", a, owner.publicPort())
	case len(masters) == 1 && masters[0].listensOn(a.port):
		r.unknown("name the master's service, or give it that address with ipv4_address", "no service has the address %s, which is taken to be that of %s", a.host, masters[0].path)
		return address{masters[0].own(), a.port}
	}
	return arrives
}

// dropStrangers is for a file that an earlier set of containers has rewritten.
func (r *reader) dropStrangers(all knownServers, m *monitor) {
	before := len(m.replicas) + len(m.peers)
	m.replicas = slices.DeleteFunc(m.replicas, func(a address) bool { return all.owner(a.host) == nil || a == m.master })
	m.peers = slices.DeleteFunc(m.peers, func(p peer) bool { return all.owner(p.host) == nil })
	if len(m.replicas)+len(m.peers) < before {
		r.unknown("delete the known-replica and known-sentinel lines", "sentinels' files list servers of an earlier run, whose addresses no service has; they are left out")
	}
}

// withoutUnrelated passes over the data nodes that follow nobody, and that nobody follows or monitors.
func (r *reader) withoutUnrelated(configs []*config) []*config {
	var named []address
	for _, c := range configs {
		if c.replicaOf.host != "" {
			named = append(named, c.replicaOf)
		}
		for _, m := range c.monitors {
			named = append(append(named, m.master), m.replicas...)
		}
	}
	return slices.DeleteFunc(configs, func(c *config) bool {
		isNamed := func(a address) bool { return a.host == c.own() && slices.Contains(c.ports(), a.port) }
		if c.isSentinel || c.replicaOf.host != "" || len(named) == 0 || slices.ContainsFunc(named, isNamed) {
			return false
		}
		r.warn(position{file: c.path}, "passed over: it follows no master, and no sentinel monitors it")
		return true
	})
}

// configureUnforwarded keeps an announced port at which a known server does not listen.
func (d *deployment) configureUnforwarded(s *server) {
	c, setting := s.config, "replica-announce-port"
	if c.isSentinel {
		setting = "announce-port"
	}
	if c.announcePort > 0 && !c.listensOn(c.announcePort) && (c.announceHost == "" || c.announceHost == c.own()) {
		s.settings["port"], s.settings[setting] = strconv.Itoa(c.port), strconv.Itoa(c.announcePort)
		d.warn(position{file: c.path}, "its %s is %d, where it does not listen. A published port is open only at the machine's own address", setting, c.announcePort)
	}
}

// Unknown notes a guess that could turn a pass into a failure, and how to replace it by a fact.
func (i *Import) Unknown(text, fix string) {
	if u := (scenarios.Assumption{Text: text, Fix: fix}); !slices.Contains(i.Unknowns, u) {
		i.Unknowns = append(i.Unknowns, u)
	}
}
