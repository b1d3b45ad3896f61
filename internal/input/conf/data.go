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
	var unplaced []*config
	for _, c := range files {
		hosts := slices.Concat(c.hosts(), d.hintedHosts(c))
		if i := slices.IndexFunc(hosts, func(host string) bool {
			s := byAddress[address{host, c.publicPort()}]
			return s != nil && s.config == nil
		}); i >= 0 {
			byAddress[address{hosts[i], c.publicPort()}].config = c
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
		d.checkFollowing(g)
	}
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
	couldBe := func(s *server) bool { // a name and an IP address may be the same host
		return s.config == nil && (own.host == "" || s.host == "" || isName(own.host) != isName(s.host))
	}
	for _, fits := range []func(*server) bool{
		func(s *server) bool { return s == master && !follows && s.port == own.port },
		func(s *server) bool { return s != master && s.port == own.port && s.address != c.replicaOf },
		func(s *server) bool { return s == master && !follows },
		func(s *server) bool {
			return s == master && s.port == own.port && s.address != c.replicaOf && g.at(c.replicaOf) != nil
		},
	} {
		if i := slices.IndexFunc(g.servers, func(s *server) bool { return couldBe(s) && fits(s) }); i >= 0 {
			s := g.servers[i]
			s.config, s.host, s.guessed = c, cmp.Or(s.host, own.host), true
			return
		}
	}
	if own.host == "" && c.replicaOf.host == loopback {
		own.host = loopback
	}
	g.servers = append(g.servers, &server{address: own, config: c})
}

// checkFollowing warns of files whose replicaof line is not what the sentinels have.
func (d *deployment) checkFollowing(g *group) {
	master := g.servers[0]
	for _, s := range g.servers {
		switch c := s.config; {
		case c == nil || s == master && c.replicaOf.host == "" || s != master && c.replicaOf == master.address:
		case c.replicaOf.host == "":
			d.assume("%s is a replica's file, though it has no replicaof line", c.path)
		case isName(c.replicaOf.host) == isName(master.host):
			d.warn(c.replicaOfAt, "follows %v, but the master is %v, which is taken. If Redis cannot rewrite this file, a restart brings the old line back",
				c.replicaOf, master.address)
		}
	}
}

// addAssumedReplicas fills up a group whose replicas no file lists.
func (d *deployment) addAssumedReplicas(g *group) {
	const usual = 2
	if len(g.servers) > 1 || g.listed {
		return
	}
	d.assume("%d replicas, as the files list none (a running sentinel's file does)", usual)
	for range usual {
		g.servers = append(g.servers, &server{})
	}
}

// defaultSave is the schedule of a server whose file has no save line.
const defaultSave = "3600 1 300 100 60 10000"

// dataSettings are a node's own if it has a file, and otherwise those of the most like file.
func (d *deployment) dataSettings(g *group, s *server) scenarios.Settings {
	like := s.config
	for _, other := range slices.Backward(g.servers) {
		like = cmp.Or(like, other.config)
	}
	settings := scenarios.Settings{}
	if like = cmp.Or(like, d.template); like != nil {
		maps.Copy(settings, like.settings)
	} else {
		d.assume("Redis's defaults on the data nodes, as there is no redis.conf")
		setOrDelete(settings, "rename-command", d.watchers(g)[0].monitors[g].settings["rename-command"])
	}
	if s.config == nil && like != nil {
		d.assume("data nodes without a file are like those with one, but have the default replica-priority")
		delete(settings, "replica-priority")
	}
	if _, stated := settings["save"]; !stated {
		settings["save"] = defaultSave
	}
	return settings
}
