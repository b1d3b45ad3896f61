package conf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// A scenario's nodes each have an address of their own, which files cannot name. So what the files say
// of addresses is put in terms of nodes, and is left out where it only says that all is as it should be.

// isOneHost reports whether the servers know each other only by loopback addresses.
func isOneHost(configs []*config) bool {
	var hosts []string
	for _, c := range configs {
		hosts = append(hosts, c.replicaOf.host, c.announceHost)
		for _, m := range c.monitors {
			hosts = append(hosts, m.hosts()...)
		}
	}
	return slices.Contains(hosts, loopback) && !slices.ContainsFunc(hosts, func(host string) bool { return host != "" && host != loopback })
}

// mayBeSame reports whether two hosts that are written differently could still be one.
func mayBeSame(a, b string) bool { return a == b || a == "" || b == "" || isName(a) != isName(b) }

// nowhere gives a host that leads nowhere in the scenario, for one at which the files have no server.
func (d *deployment) nowhere(host string) string {
	if host == loopback {
		return host
	}
	if !slices.Contains(d.otherHosts, host) {
		d.otherHosts = append(d.otherHosts, host)
	}
	n := slices.Index(d.otherHosts, host)
	if isName(host) {
		return "host-" + strconv.Itoa(n+1) + ".invalid"
	}
	return "198.51.100." + strconv.Itoa(n%250+1) // a block that is reserved for examples
}

func (d *deployment) configureReach() {
	for _, g := range d.groups {
		d.guessTLS(g)
		for _, s := range g.servers {
			d.configureProtection(g, s)
		}
	}
	for _, s := range d.servers() {
		if s.like != nil {
			d.configureBind(s)
			d.configurePorts(s)
			d.checkForwarding(s)
		}
	}
	d.configureAnnounced(d.dataServers(), "replica-announce-ip")
	d.configureAnnounced(d.sentinels, "announce-ip")
}

// guessTLS lets servers of which there is no file speak what the others speak.
func (d *deployment) guessTLS(g *group) {
	all := slices.Concat(g.servers, d.watchers(g))
	if !slices.ContainsFunc(all, func(s *server) bool {
		return s.like != nil && (s.like.dialsTLS() || s.like.port == 0 && s.like.tlsPort > 0)
	}) {
		return
	}
	for _, s := range all {
		if s.like == nil {
			s.settings["port"], s.settings["tls-port"], s.settings["tls-replication"] = "0", strconv.Itoa(s.usualPort()), "yes"
		}
	}
}

func (s *server) usualPort() int {
	if s.monitors != nil {
		return sentinel.DefaultPort
	}
	return sentinel.DefaultDataPort
}

// configureProtection decides on protected mode where a file does not set it. Redis has it on, and
// Docker's official images have it off.
func (d *deployment) configureProtection(g *group, s *server) {
	_, needsNoPassword := s.passwordsOf(defaultUser)
	switch {
	case s.like == nil || s.like.usersUnknown || s.settings["protected-mode"] != "" || !needsNoPassword || d.oneHost:
	case g.reached:
		d.assume("protected mode is off, as in Docker's images: no file sets it or a password, yet a sentinel has found replicas")
	default:
		s.settings["protected-mode"] = "yes"
		d.warn(position{file: s.like.path}, "sets no password and no protected-mode, which is on by default, so other hosts are refused. "+
			"If it runs in Docker's official image, which has it off, add \"protected-mode no\"")
	}
}

func (d *deployment) configureBind(s *server) {
	if d.oneHost { // all connections are local
		delete(s.settings, "protected-mode")
		return
	}
	c, known := s.like, "" // the address by which the others know the file's own server
	if c.server != nil && c.announceHost == "" {
		known = c.server.host
	}
	var words []string
	for i, host := range c.bound {
		word := strings.ToLower(c.lines["bind"].words[i+1])
		switch {
		case host == loopback:
			word = loopback
		case host == "" && !hole.MatchString(word) && !strings.Contains(known, ":"): // the scenario has only IPv4
		case !mayBeSame(host, known) && known != loopback:
			word = sentinel.OtherAddress
		case strings.HasPrefix(word, "-"):
			word = "-" + sentinel.OwnAddress
		default:
			word = sentinel.OwnAddress
		}
		words = append(words, word)
	}
	// The first word is also where a Redis 6.2 sentinel connects from.
	options := sentinel.Options{Access: sentinel.Access{Bind: slices.Compact(words)}, Version: sentinel.Redis62}
	_, needsNoPassword := s.passwordsOf(defaultUser)
	endsProtection := needsNoPassword && s.settings["protected-mode"] == "yes" // in 6.2, any bind line does
	if options.Reachable() && (s.monitors == nil || options.CanDial()) && (!endsProtection || len(words) == 0) {
		return
	}
	s.settings["bind"] = strings.Join(options.Bind, " ")
	switch at := c.lines["bind"].position; {
	case options.Reachable() && (s.monitors == nil || options.CanDial()):
	case options.Reachable():
		d.warn(at, "on Redis 6.2, a sentinel connects from the first address of bind, and with this one reaches no other host. "+
			"If you run 6.2, put the host's own address first")
	case slices.Contains(words, sentinel.OtherAddress):
		d.warn(at, "bind does not have %s, by which the others know this server. If that address is forwarded to it, announce it in this file", known)
	default:
		d.warn(at, "bind has only loopback or IPv6 addresses, where other hosts cannot reach it")
	}
}

// configurePorts keeps a file's port numbers only where they can be wrong.
func (d *deployment) configurePorts(s *server) {
	c := s.like
	wrong := c.server != nil && c.server.port > 0 && !slices.Contains(c.ports(), c.server.port)
	if wrong {
		d.warn(position{file: c.path}, "listens on port %d, but the others connect to port %d. If that port is forwarded to it, announce it in this file",
			c.publicPort(), c.server.port)
	}
	if c.tlsPort > 0 || c.port == 0 || wrong {
		s.settings["port"] = strconv.Itoa(c.port)
	}
	if c.tlsPort > 0 {
		s.settings["tls-port"] = strconv.Itoa(c.tlsPort)
	}
}

// checkForwarding notes a server that announces an address at which it does not listen. That a sentinel
// lists the address proves nothing: it only repeats what was announced.
func (d *deployment) checkForwarding(s *server) {
	var announced string
	c := s.config
	switch {
	case c == nil:
		return
	case c.known != nil && c.known.Published != nil:
		d.configureUnforwarded(s)
		return
	case c.announcePort > 0 && c.announcePort != c.port && c.announcePort != c.tlsPort:
		announced = "port " + strconv.Itoa(c.announcePort)
	case s.settings["bind"] == "" && !d.oneHost && len(c.bound) > 0 && c.announceHost != loopback &&
		!slices.ContainsFunc(c.bound, func(host string) bool { return host != loopback && mayBeSame(host, c.announceHost) }):
		announced = c.announceHost
	default:
		return
	}
	// A sentinel learns of replicas, and of a promotion, only from the master's own replies.
	answered := slices.ContainsFunc(d.groups, func(g *group) bool {
		return g.servers[0] == s && g.latest != nil && (g.reached || g.latest.epoch > 0) && s.port == c.publicPort() && mayBeSame(s.host, c.announceHost)
	})
	if !answered && d.once("forwarded "+announced) {
		d.unknown(`if it is not, remove the line; if it is, audit the scenario that "sentsim import" prints`,
			"%s announces %s, where it does not listen, and that is taken to be forwarded to it", c.path, announced)
	}
}

// access gives the server's ports in the scenario.
func (s *server) access() *sentinel.Access {
	port, _ := strconv.Atoi(cmp.Or(s.settings["port"], strconv.Itoa(s.usualPort())))
	tlsPort, _ := strconv.Atoi(s.settings["tls-port"])
	return &sentinel.Access{Port: port, TLSPort: tlsPort, TLSReplication: s.settings["tls-replication"] == "yes"}
}

// endpoint writes how a caller reaches the server at a port of the files. It leaves the port out if it
// is the one that suits the caller.
func (s *server) endpoint(port int, caller *server) string {
	c := s.like
	if c == nil || s.settings["port"] == "" || port == c.announcePort || port == s.access().PortFor(caller.access().TLSReplication) {
		return s.name
	}
	if s.config == nil && !slices.Contains(c.ports(), port) || port == 0 { // its own file has other numbers
		return s.name
	}
	return s.name + " " + strconv.Itoa(port)
}

// configureAnnounced keeps the announced addresses that do not lead to their own server.
func (d *deployment) configureAnnounced(servers []*server, setting string) {
	resolving := slices.DeleteFunc(slices.Clone(d.sentinels), func(s *server) bool { return s.like != nil && !s.like.resolves() })
	first := map[address]*server{}
	for _, s := range servers {
		if s.host != "" && (s.config == nil || s.config.announceHost == "" && s.config.announcePort == 0) {
			first[s.address] = cmp.Or(first[s.address], s)
		}
	}
	for _, s := range servers {
		c := s.config
		if c == nil && s.like != nil && s.like.announceHost != "" && s.host == "" {
			d.assume("servers without a file announce their own addresses")
		}
		if c == nil || s.host == "" && c.announceHost == "" {
			continue
		}
		at, announced := position{file: c.path}, address{cmp.Or(c.announceHost, s.host), c.publicPort()}
		switch other := first[announced]; {
		case c.announceHost == "" && c.announcePort == 0:
		case c.announceHost == loopback && !d.oneHost:
			s.settings[setting] = loopback
			d.warn(at, "its %s is a loopback address, which leads each server to its own host", setting)
		case c.announcesName && len(resolving) == 0 && d.dns == nil:
			s.settings[setting] = d.nowhere(c.announceHost)
			d.warn(at, `its %s is a host name, which sentinels ignore without "sentinel resolve-hostnames yes"`, setting)
		case other == nil && c.known != nil && c.known.Published != nil && announced.host != c.own():
			s.settings[setting] = d.nowhere(c.announceHost)
			d.warn(at, "its %s and port give %v, which is not its address, and it has no such published port", setting, announced)
		case other != nil && other != s:
			s.settings[setting], s.host = other.name, ""
			d.warn(at, "its %s and port give %v, which is the address of %s", setting, announced, other.name)
		case c.announcesName && len(resolving) < len(d.sentinels) && d.dns == nil:
			d.unknown(`give every sentinel "sentinel resolve-hostnames yes"`, "servers announce host names, which only some sentinels resolve; all are taken to")
		}
		first[announced] = cmp.Or(first[announced], s)
	}
}

// chooseDNS keeps the settings about host names only if a sentinel has a master's name to resolve.
func (d *deployment) chooseDNS() {
	named := func(s *server) bool {
		return s.like != nil && slices.ContainsFunc(s.like.monitors, func(m *monitor) bool { return m.named && (!d.oneHost || !s.like.resolves()) })
	}
	if slices.ContainsFunc(d.sentinels, named) {
		d.dns = &scenarios.DNS{}
		d.assume("host names resolve at once, also those of hosts that are down")
	}
	for _, s := range d.sentinels {
		if d.dns == nil {
			delete(s.settings, "announce-hostnames")
			delete(s.settings, "resolve-hostnames")
			continue
		}
		s.settings["announce-hostnames"] = cmp.Or(s.settings["announce-hostnames"], "no")
		if named(s) {
			s.settings["resolve-hostnames"] = cmp.Or(s.settings["resolve-hostnames"], "no")
		} else {
			s.settings["resolve-hostnames"] = "yes" // its file has IP addresses where the scenario has names
		}
	}
}
