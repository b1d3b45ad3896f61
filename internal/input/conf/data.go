package conf

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// groupsFromReplicas makes the groups when no sentinel's file names them: one for each master that is followed.
func (d *deployment) groupsFromReplicas(files []*config) {
	var masters []address
	for _, c := range files {
		followsReplica := slices.ContainsFunc(files, func(other *config) bool {
			return other.replicaOf.host != "" && other.publicPort() == c.replicaOf.port && slices.Contains(other.hosts(), c.replicaOf.host)
		})
		if c.replicaOf.host != "" && !followsReplica && !slices.Contains(masters, c.replicaOf) {
			masters = append(masters, c.replicaOf)
		}
	}
	if len(masters) == 0 {
		masters = append(masters, address{port: files[0].publicPort()})
	}
	for _, master := range masters {
		name := scenarios.DefaultGroup
		if len(masters) > 1 {
			name = d.freeName("group")
		}
		d.addGroup(name, master)
	}
}

// findDataNodes gives each data node's file to the node that it describes: first those that say
// where they are, then the rest by their role and port.
func (d *deployment) findDataNodes(files, bases []*config) {
	byAddress := map[address]*server{}
	groupOf := map[address]*group{}
	for _, g := range d.groups {
		for _, s := range g.servers {
			byAddress[s.address], groupOf[s.address] = s, g
		}
	}
	// Those without a replicaof line go first, as one of them is the master's.
	slices.SortStableFunc(files, func(a, b *config) int {
		return cmp.Compare(min(len(a.replicaOf.host), 1), min(len(b.replicaOf.host), 1))
	})
	var unplaced []*config
	for _, c := range files {
		if s := d.serverAt(c, byAddress); s != nil {
			s.config, c.server = c, s
		} else {
			unplaced = append(unplaced, c)
		}
	}
	for _, c := range unplaced {
		if g := cmp.Or(groupOf[c.replicaOf], d.groupByPort(c)); g != nil {
			d.place(c, g)
		} else if c.replicaOf.host != "" || len(c.hosts()) > 0 {
			d.warn(position{file: c.path}, "passed over: no sentinel's file has its address or its master's")
		} else {
			d.template = cmp.Or(d.template, c)
		}
	}
	for _, g := range d.groups {
		master := g.servers[0]
		if i := slices.IndexFunc(bases, func(c *config) bool { return c.replicaOf.host == "" && c.publicPort() == master.port }); i >= 0 {
			master.config = cmp.Or(master.config, bases[i])
		}
	}
}

// serverAt finds the listed server that is where a file says.
func (d *deployment) serverAt(c *config, byAddress map[address]*server) *server {
	for _, host := range slices.Concat(c.hosts(), d.hintedHosts(c)) {
		for _, port := range c.ports() {
			// A replica that announces its master's address is not that master.
			if at := (address{host, port}); byAddress[at] != nil && byAddress[at].config == nil && (at != c.replicaOf || c.announceHost == "") {
				return byAddress[at]
			}
		}
	}
	return nil
}

// hintedHosts are hosts that a file's path names, and that of a sentinel whose file lies beside it.
func (d *deployment) hintedHosts(c *config) []string {
	if len(c.hosts()) > 0 && c.hosts()[0] != loopback {
		return nil
	}
	hosts := strings.Split(strings.ToLower(filepath.ToSlash(strings.TrimSuffix(c.path, filepath.Ext(c.path)))), "/")
	slices.Reverse(hosts)
	if neighbour := d.neighbours[filepath.Dir(c.path)]; neighbour != nil {
		hosts = append(hosts, neighbour.host)
	}
	return slices.DeleteFunc(hosts, func(host string) bool { return host == "" })
}

// groupByPort finds the only group that a file can belong to.
func (d *deployment) groupByPort(c *config) *group {
	if len(d.groups) == 1 {
		return d.groups[0]
	}
	fitting := slices.DeleteFunc(slices.Clone(d.groups), func(g *group) bool {
		return !slices.ContainsFunc(g.servers, func(s *server) bool { return s.config == nil && s.port == c.publicPort() })
	})
	if len(fitting) != 1 || c.replicaOf.host != "" {
		return nil
	}
	return fitting[0]
}

// place finds a file's node in a group, or adds one.
func (d *deployment) place(c *config, g *group) {
	master, own := g.servers[0], address{port: c.publicPort()}
	if hosts := d.hostsOf(c, master.address); len(hosts) > 0 {
		own.host = hosts[0]
	}
	follows := c.replicaOf.host != ""
	fileless := slices.DeleteFunc(slices.Clone(g.servers), func(s *server) bool { return s.config != nil })
	isThere := func(s *server) bool { return mayBeSame(own.host, s.host) && slices.Contains(c.ports(), s.port) }
	for _, fits := range []func(*server) bool{
		func(s *server) bool { return s == master && !follows && isThere(s) },
		func(s *server) bool { return s != master && isThere(s) && s.address != c.replicaOf },
		func(s *server) bool {
			return s == master && !follows && (mayBeSame(own.host, s.host) || c.announceHost == "")
		},
		func(s *server) bool {
			return s == master && isThere(s) && s.address != c.replicaOf && g.at(c.replicaOf) != nil
		},
	} {
		if i := slices.IndexFunc(fileless, fits); i >= 0 {
			s := fileless[i]
			s.config, s.host, s.guessed, c.server = c, cmp.Or(s.host, own.host), true, s
			return
		}
	}
	if g.reached && own.host == "" && len(fileless) == 0 && (!follows || g.at(c.replicaOf) == master) && slices.Contains(c.ports(), master.port) {
		d.passOver(c, g)
		return
	}
	if own.host == "" && c.replicaOf.host == loopback {
		own.host = loopback
	}
	c.server = &server{address: own, config: c}
	g.servers = append(g.servers, c.server)
}

// addAssumedReplicas fills up a group whose replicas no file lists.
func (d *deployment) addAssumedReplicas(g *group) {
	const usual = 2
	if len(g.servers) > 1 || g.listed || g.servers[0].config != nil && g.servers[0].config.known != nil {
		return
	}
	d.unknown("give the replicas' files, or the file of a sentinel that has run", "the files list no replica, so there are taken to be %d", usual)
	for range usual {
		g.servers = append(g.servers, &server{})
	}
}

// defaultSave is the schedule of a server whose file has no save line.
const defaultSave = "3600 1 300 100 60 10000"

// configureData gives a node its own settings if it has a file, and otherwise those of the most like file.
func (d *deployment) configureData(g *group, s *server) {
	like := s.config
	for _, other := range slices.Backward(g.servers) {
		like = cmp.Or(like, other.config)
	}
	settings := scenarios.Settings{}
	if like = cmp.Or(like, d.template); like != nil {
		maps.Copy(settings, like.settings)
	} else {
		d.unknown("give a redis.conf", "there is no redis.conf, so the data nodes are taken to have Redis's defaults and to let the sentinels in")
		setOrDelete(settings, "rename-command", d.watchers(g)[0].monitors[g].settings["rename-command"])
	}
	if s.config == nil && like != nil {
		d.assume("data nodes without a file are like those with one, but have the default replica-priority")
		delete(settings, "replica-priority")
	}
	if _, stated := settings["save"]; !stated {
		settings["save"] = defaultSave
	}
	s.like, s.settings = like, settings
}
