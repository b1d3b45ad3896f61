package conf

import (
	"slices"
	"strconv"
	"strings"
)

// configureFollowing gives a data node the replicaof line of its file, unless that names the master.
func (d *deployment) configureFollowing(g *group, s *server) {
	master, c := g.servers[0], s.like
	if c == nil || s.config == nil && (s == master || g.at(c.replicaOf) != master) {
		return
	}
	at, followed := c.lines["replicaof"].position, g.at(c.replicaOf)
	switch {
	case c.replicaOf.host == "" && s == master:
	case c.replicaOf.host == "" && s.listed:
		d.assume("%s is a replica's file, though it has no replicaof line", c.path)
	case c.replicaOf.host == "":
		d.unknown("add the replicaof line, or give the file of a sentinel that has run",
			"%s has no replicaof line and no sentinel lists it, but it is taken to be a replica's file", c.path)
	case followed == master && s != master:
		if endpoint := master.endpoint(c.replicaOf.port, s); endpoint != master.name {
			s.settings["replicaof"] = endpoint
		}
	case followed == nil && s != master && c.replicaOf.host != master.host && mayBeSame(c.replicaOf.host, master.host):
		d.assume("%s and %s are the same host", c.replicaOf.host, master.host)
	case g.latest != nil && g.latest.epoch > 0 && (s == master || s.listed):
		d.unknown("give the files as the servers last rewrote them", "%v follows %v, but after a failover the sentinels have %v as the master, "+
			"which is taken. If Redis cannot rewrite the file, a restart brings the old line back", at, c.replicaOf, master.address)
	case followed != nil:
		s.settings["replicaof"] = followed.endpoint(c.replicaOf.port, s)
		d.warn(at, "%s follows %s, and a sentinel finds only the replicas that follow its master", s.name, followed.name)
	case master.host == loopback && !d.oneHost:
	default:
		s.settings["replicaof"] = d.nowhere(c.replicaOf.host)
		d.warn(at, "follows %v, where the files have no server; the master is %v", c.replicaOf, master.address)
	}
}

// configureSaved gives a sentinel the lines of its file that it would not learn by itself.
func (d *deployment) configureSaved(g *group, s *server) {
	m, master, watch := s.monitors[g], g.servers[0], s.watches[g]
	if m.at.file == "" {
		return
	}
	if m.master.host == loopback && !d.oneHost {
		d.unknown("monitor the master by an address that every host can reach",
			"%v has a loopback address for the master, which means another server on each host; that is not modelled", m.at)
	}
	switch named := g.at(m.master); {
	case named == master:
		if endpoint := master.endpoint(m.master.port, s); endpoint != master.name {
			watch["monitor"] = endpoint
		}
	case m.epoch < g.latest.epoch:
		d.warn(m.at, "names %v as the master of %s, but %v is newer and names %v, which is taken", m.master, m.name, g.latest.at, master.address)
	case named == nil && m.master.host != master.host && mayBeSame(m.master.host, master.host):
		d.assume("%s and %s are the same host", m.master.host, master.host)
	default:
		if watch["monitor"] = d.nowhere(m.master.host); named != nil {
			watch["monitor"] = named.endpoint(m.master.port, s)
		}
		d.warn(m.at, "names %v as the master of %s, but %v names %v, and neither is newer", m.master, m.name, g.latest.at, master.address)
	}
	var replicas []string
	for _, listed := range m.replicas {
		switch replica := g.at(listed); {
		case listed == m.master && replica != nil:
			replicas = append(replicas, replica.name)
			d.warn(m.at, "a known-replica line lists the master itself, %v, so the sentinel makes it a replica of itself; delete the line", listed)
		case replica == nil:
			d.unknown("delete the line, or run SENTINEL RESET "+m.name, "%s lists a replica at %v, which means another server on each host; that is not modelled", m.at.file, listed)
		case replica.settings["replicaof"] != "":
			replicas = append(replicas, replica.name)
		}
	}
	setOrDelete(watch, "known-replica", strings.Join(replicas, "\n"))
	if s.config != nil {
		setOrDelete(watch, "known-sentinel", strings.Join(d.extraVoters(s, m), "\n"))
	}
}

// extraVoters gives the known-sentinel lines by which a sentinel counts one voter twice: its own
// address, or several ids at another's.
func (d *deployment) extraVoters(s *server, m *monitor) (lines []string) {
	for _, other := range d.sentinels {
		there := slices.DeleteFunc(slices.Clone(m.peers), func(p peer) bool { return p.address != other.address })
		if len(there) == 0 || len(there) == 1 && other != s {
			continue
		}
		port := strconv.Itoa(other.access().PortFor(s.access().TLSReplication))
		for _, p := range there {
			if p.id == other.id {
				lines = append(lines, other.name)
			} else {
				lines = append(lines, other.name+" "+port+" "+idLabel(p.id))
			}
		}
		d.warn(there[len(there)-1].at, "a stale known-sentinel line counts the sentinel at %v as one more voter; SENTINEL RESET %s clears it", other.address, m.name)
	}
	return lines
}
