package sentinel

import "strings"

// location is a server's address in the forms that Sentinel keeps.
type location struct {
	name string // as it was given: a host name or an IP address
	ip   string // empty while the name does not resolve
	addr Addr   // as it is announced
}

// locate resolves an address. With resolve-hostnames, a name that does not resolve still gives a
// location, to be tried again at each reconnect.
func (s *Sentinel) locate(addr Addr) (at location, resolved bool) {
	ip, resolved := s.host.Resolve(addr.Host, s.options.ResolveHostnames)
	at = location{name: addr.Host, ip: ip, addr: addr}
	at.reannounce(&s.options)
	return at, resolved
}

// locateOrKeepName fails only for a name where names are not allowed.
func (s *Sentinel) locateOrKeepName(addr Addr) (location, bool) {
	at, resolved := s.locate(addr)
	return at, resolved || s.options.ResolveHostnames
}

func (l *location) reannounce(options *Options) {
	l.addr.Host = l.ip
	if options.AnnounceHostnames {
		l.addr.Host = l.name
	}
}

func (l *location) same(other *location) bool {
	return l.addr.Port == other.addr.Port && (l.ip == other.ip || l.name != l.ip && strings.EqualFold(l.name, other.name))
}

// isAt compares with an address that someone reported, which takes a look-up if names are in use.
func (s *Sentinel) isAt(l *location, addr Addr) bool {
	if l.addr.Port != addr.Port {
		return false
	}
	if !s.options.ResolveHostnames {
		return l.ip == addr.Host
	}
	if ip, ok := s.host.Resolve(addr.Host, true); ok {
		return l.ip == ip
	}
	return strings.EqualFold(l.name, addr.Host)
}

// reannounceAll is for after a change of announce-hostnames.
func (s *Sentinel) reannounceAll() {
	for _, g := range s.groups {
		for inst := range g.instances {
			inst.reannounce(&s.options)
		}
		g.changed()
	}
}
