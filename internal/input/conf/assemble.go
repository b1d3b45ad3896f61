package conf

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// deployment is what the files add up to.
type deployment struct {
	*reader
	groups     []*group
	groupNamed map[string]*group // by the name in the files
	sentinels  []*server
	neighbours map[string]*server // by directory: a sentinel whose file is the only such file there
	template   *config            // for data nodes in groups of which there is no file
	taken      map[string]bool    // names
	oneHost    bool
	unwatched  bool     // no sentinel's file was given
	otherHosts []string // those that the files name, and at which they have no server
	version    string
	dns        *scenarios.DNS
}

type group struct {
	name    string
	servers []*server // the master first
	latest  *monitor  // the one that names the master
	listed  bool      // a sentinel has run, and so lists all replicas
	reached bool      // and it lists some
}

// server is a data node or a sentinel, be it known from its own file, from others', or assumed.
type server struct {
	address
	config  *config // its own file, if that was given
	like    *config // the file that its settings come from, if any
	listed  bool    // in a known-replica line
	guessed bool    // the file fits, but does not say that it is this server's

	name, hostName, zone string // in the scenario
	settings             scenarios.Settings

	id       string // the rest are a sentinel's
	monitors map[*group]*monitor
	watches  map[*group]scenarios.Settings
	knownTo  []*server
	stale    int
}

func (g *group) at(a address) *server {
	if i := slices.IndexFunc(g.servers, func(s *server) bool {
		return s.host == a.host && a.host != "" && (s.port == a.port || s.config != nil && slices.Contains(s.config.ports(), a.port))
	}); i >= 0 {
		return g.servers[i]
	}
	return nil
}

func (d *deployment) addGroup(name string, master address) *group {
	g := &group{name: name, servers: []*server{{address: master}}}
	if scenarios.CheckName(name+"-r200") != nil {
		g.name = d.freeName("group")
		d.warn(position{}, "the group %q is called %s here, as a scenario cannot have that name", name, g.name)
	}
	d.groups, d.groupNamed[name] = append(d.groups, g), g
	return g
}

func (d *deployment) freeName(prefix string) string {
	for n := 1; ; n++ {
		if name := prefix + strconv.Itoa(n); !d.taken[name] && d.groupNamed[name] == nil {
			d.taken[name] = true
			return name
		}
	}
}

func (r *reader) assemble(configs, bases []*config) (*Import, error) {
	d := &deployment{reader: r, groupNamed: map[string]*group{}, taken: map[string]bool{}}
	sentinelFiles := slices.DeleteFunc(slices.Clone(configs), func(c *config) bool { return !c.isSentinel })
	dataFiles := slices.DeleteFunc(slices.Clone(configs), func(c *config) bool { return c.isSentinel })
	if len(sentinelFiles) > scenarios.MaxSentinels {
		return nil, fmt.Errorf("there are files of %d sentinels, and the most is %d", len(sentinelFiles), scenarios.MaxSentinels)
	}
	sentinelFiles = d.withoutTemplates(sentinelFiles)
	d.oneHost = isOneHost(slices.Concat(sentinelFiles, dataFiles))
	if d.findGroups(sentinelFiles); len(sentinelFiles) == 0 {
		d.groupsFromReplicas(dataFiles)
	}
	if len(d.groups) > scenarios.MaxGroups {
		return nil, fmt.Errorf("the files have %d groups, and the most is %d", len(d.groups), scenarios.MaxGroups)
	}
	d.checkGroupNames()
	if err := d.findSentinels(sentinelFiles); err != nil {
		return nil, err
	}
	d.findNeighbours()
	d.findDataNodes(dataFiles, bases)
	for _, s := range d.dataServers() {
		d.template = cmp.Or(d.template, s.config)
	}
	for _, g := range d.groups {
		d.addAssumedReplicas(g)
	}
	d.configure()
	if d.version = d.Version; d.version == "" && slices.ContainsFunc(configs, func(c *config) bool { return c.isValkey }) {
		d.version = "valkey"
	}
	if err := d.placeNodes(); err != nil {
		return nil, err
	}
	return d.describe(configs)
}

// hostsOf is where a file says that its server is. Loopback tells nothing if the master is elsewhere.
func (d *deployment) hostsOf(c *config, master address) []string {
	hosts := c.hosts()
	if d.oneHost && len(hosts) > 0 {
		return []string{loopback}
	}
	if slices.Equal(hosts, []string{loopback}) && master.host != loopback && master.host != "" {
		return nil
	}
	return hosts
}

// findNeighbours notes the layout with a directory for each host.
func (d *deployment) findNeighbours() {
	d.neighbours = map[string]*server{}
	for _, s := range d.sentinels {
		if s.config == nil || s.config.known != nil {
			continue
		}
		dir := filepath.Dir(s.config.path)
		if _, second := d.neighbours[dir]; second {
			d.neighbours[dir] = nil
		} else {
			d.neighbours[dir] = s
		}
	}
	if len(d.neighbours) < 2 {
		d.neighbours = nil
	}
}

// configure names the servers and gives them their settings.
func (d *deployment) configure() {
	for _, g := range d.groups {
		prefix := ""
		if len(d.groups) > 1 {
			prefix = g.name + "-"
		}
		for i, s := range g.servers {
			s.name = prefix + "r" + strconv.Itoa(i)
			d.configureData(g, s)
		}
		g.servers[0].name = prefix + "m1"
	}
	for i, s := range d.sentinels {
		d.configureSentinel(s, "s"+strconv.Itoa(i+1))
	}
	for _, s := range d.servers() {
		d.taken[s.name] = true
	}
	d.fillLogins()
	d.chooseDNS()
	d.configureReach()
	for _, g := range d.groups {
		d.fillRenames(g)
		for _, s := range g.servers {
			d.configureFollowing(g, s)
		}
		for _, s := range d.watchers(g) {
			d.configureSaved(g, s)
		}
	}
}

// fillRenames tells assumed sentinels of the commands that the master has renamed.
func (d *deployment) fillRenames(g *group) {
	var renames []string
	for pair := range slices.Chunk(strings.Fields(g.servers[0].settings["rename-command"]), 2) {
		if len(pair) == 2 && pair[1] != `""` {
			renames = append(renames, pair...)
		}
	}
	for _, s := range d.watchers(g) {
		if s.monitors[g].at.file == "" {
			setOrDelete(s.watches[g], "rename-command", strings.Join(renames, " "))
		}
	}
}

func (d *deployment) servers() []*server { return append(d.dataServers(), d.sentinels...) }

func (d *deployment) dataServers() []*server {
	var all []*server
	for _, g := range d.groups {
		all = append(all, g.servers...)
	}
	return all
}

// placeNodes puts servers that share an address on one host, and hosts in the zones that were given.
func (d *deployment) placeNodes() error {
	hostOf := d.guessHosts()
	all := d.servers()
	sharing, names := map[string]int{}, map[string]string{}
	for _, s := range all {
		sharing[hostOf[s]]++
	}
	var alone []string
	for _, s := range all {
		host := hostOf[s]
		if host == "" {
			alone = append(alone, s.name)
		}
		if s.hostName = s.name; host == "" || sharing[host] == 1 {
			continue
		}
		if names[host] == "" {
			if names[host] = filepath.Base(host); d.taken[names[host]] || scenarios.CheckName(names[host]) != nil {
				names[host] = d.freeName("host")
			}
			d.taken[names[host]] = true
		}
		s.hostName = names[host]
	}
	if len(alone) > 0 {
		d.assume("a separate host for %s, as no file gives the address", text.List(alone, 6))
	}
	return d.placeInZones(all)
}

// guessHosts gives each server's host, or a stand-in for it where only the way the files lie tells.
func (d *deployment) guessHosts() map[*server]string {
	hostOf := map[*server]string{}
	data := d.dataServers()
	for _, s := range d.servers() {
		if s.config != nil && s.config.known != nil {
			hostOf[s] = cmp.Or(s.config.known.Machine, s.config.own())
		} else if hostOf[s] = s.host; s.host == "" && d.oneHost {
			hostOf[s] = loopback
			d.assume("all run on one host, as the master's address is %s", loopback)
		}
	}
	for _, s := range data {
		if s.config == nil {
			continue
		}
		dir := filepath.Dir(s.config.path)
		if neighbour := d.neighbours[dir]; neighbour != nil && (hostOf[s] == "" || hostOf[neighbour] == "") {
			hostOf[s] = cmp.Or(hostOf[s], hostOf[neighbour], dir+string(filepath.Separator))
			hostOf[neighbour] = hostOf[s]
			d.assume("files in one directory are from one host")
		}
	}
	// A sentinel's file lists all addresses but its own. If its peers all run beside data nodes, so does it.
	var lost []*server
	withoutSentinel := map[string]bool{}
	for _, s := range data {
		withoutSentinel[hostOf[s]] = true
	}
	for _, s := range d.sentinels {
		if hostOf[s] == "" || !slices.ContainsFunc(data, func(other *server) bool { return hostOf[other] == hostOf[s] }) {
			lost = append(lost, s)
		}
		delete(withoutSentinel, hostOf[s])
	}
	if len(lost) == 1 && hostOf[lost[0]] == "" && len(withoutSentinel) == 1 && len(d.sentinels) > 1 {
		for host := range withoutSentinel {
			hostOf[lost[0]] = host
			d.assume("%s runs on %s, the only data host without another sentinel", lost[0].name, host)
		}
	}
	return hostOf
}

func (d *deployment) placeInZones(all []*server) error {
	zoneOf := map[string]string{} // by host
	for _, zone := range d.Zones {
		for _, member := range zone.Members {
			i := slices.IndexFunc(all, func(s *server) bool {
				return s.host == canonicalHost(member) || slices.Contains([]string{s.name, s.hostName}, member)
			})
			if i < 0 || member == "" {
				return fmt.Errorf("--zone %s: the files have no host or node %q", zone.Name, member)
			}
			host := all[i].hostName
			if other := zoneOf[host]; other != "" && other != zone.Name {
				return fmt.Errorf("--zone %s: %s is already in zone %s", zone.Name, member, other)
			}
			zoneOf[host] = zone.Name
		}
	}
	for _, s := range all {
		s.zone = zoneOf[s.hostName]
	}
	return nil
}
