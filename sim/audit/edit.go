package audit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/scenarios"
)

// edit changes a copy of a deployment's scenario.
type edit func(d *deployment, s *scenarios.Scenario)

// with returns the deployment after the edits. Each sees the result of those before it.
func (d *deployment) with(edits ...edit) (changed *deployment, err error) {
	for _, e := range edits {
		s := d.Scenario.Clone()
		e(d, s)
		if d, err = newDeployment(s, d.habits); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// prefix begins the names of a group's new nodes, if it begins its master's.
func prefix(s *scenarios.Scenario, group int) string {
	if len(s.Groups) == 0 || s.Groups[group].Master != "" {
		return ""
	}
	return s.Groups[group].Name + "-"
}

func (ns nodes) freeName(prefix string) string {
	for n := 1; ; n++ {
		if name := prefix + strconv.Itoa(n); !ns.has(name) {
			return name
		}
	}
}

// list gives a count if the nodes have the default names, and otherwise the names.
func (ns nodes) list(prefix string) *scenarios.Nodes {
	for i, n := range ns {
		if n.Name != prefix+strconv.Itoa(i+1) {
			return scenarios.Named(ns.names()...)
		}
	}
	return scenarios.Count(len(ns))
}

// arrange makes the scenario have these nodes, in their places, and drops what concerns only others.
func arrange(s *scenarios.Scenario, all nodes) {
	gone := func(name string) bool { return !all.has(name) }
	s.Cluster.Sentinels = all.where(isSentinel).list("s")
	for g := range max(len(s.Groups), 1) {
		members := all.where(func(n *scenarios.Node) bool { return n.Group == g })
		replicas, clients := members.where(isData)[1:], members.where(isClient)
		if len(s.Groups) == 0 {
			s.Cluster.Replicas, s.Cluster.Clients = replicas.list("r"), clients.list("c")
			break
		}
		group := &s.Groups[g]
		group.Replicas, group.Clients = replicas.list(group.Name+"-r"), clients.list(group.Name+"-c")
		maps.DeleteFunc(group.Overrides, func(name string, _ scenarios.Settings) bool { return gone(name) })
		if group.WatchedBy = slices.DeleteFunc(slices.Clone(group.WatchedBy), gone); len(s.Groups) == 1 {
			group.WatchedBy = nil
		}
	}
	s.Hosts, s.Zones = nil, nil
	for _, host := range all.hosts() {
		if host.name != cmp.Or(host.nodes[0].Pod, host.nodes[0].Name) {
			s.Hosts = append(s.Hosts, scenarios.Place{Name: host.name, Members: host.placeNames()})
		}
	}
	for i, zone := range all.zones() {
		s.Zones = append(s.Zones, scenarios.Place{Name: zone.name})
		for _, host := range zone.hosts() {
			s.Zones[i].Members = append(s.Zones[i].Members, host.name)
		}
	}
	if s.Zones == nil {
		s.Network.CrossZone = scenarios.Quality{}
	}
	s.Network.Links = slices.DeleteFunc(s.Network.Links, func(link scenarios.Link) bool { return slices.ContainsFunc(link.Between[:], gone) })
	if s.DNS != nil && s.DNS.Fail != nil {
		*s.DNS.Fail = slices.DeleteFunc(*s.DNS.Fail, gone)
	}
	if maps.DeleteFunc(s.Nodes, func(_ string, own scenarios.Settings) bool { return len(own) == 0 }); len(s.Nodes) == 0 {
		s.Nodes = nil
	}
}

// setOwn gives one node some settings of its own.
func setOwn(s *scenarios.Scenario, node string, settings scenarios.Settings) {
	if s.Nodes == nil {
		s.Nodes = map[string]scenarios.Settings{}
	}
	for name, value := range settings {
		s.Nodes[node] = withSetting(s.Nodes[node], name, value)
	}
}

// unset is the value that takes a setting away.
const unset = "\x00"

// withSetting replaces a setting, however it was spelled. It gives nil for no settings.
func withSetting(settings scenarios.Settings, name, value string) scenarios.Settings {
	changed := scenarios.Settings{name: value}
	for given, old := range settings {
		if !scenarios.SamePath(given, name) {
			changed[given] = old
		}
	}
	if maps.DeleteFunc(changed, func(_, value string) bool { return value == unset }); len(changed) == 0 {
		return nil
	}
	return changed
}

// set gives every node of a kind one value.
func set(kind func(*scenarios.Node) bool, name, value string) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		members := d.all.where(kind)
		section := func(redis, sentinel, client *scenarios.Settings, value string) {
			of := map[string]*scenarios.Settings{"master": redis, "sentinel": sentinel, "client": client}[d.role(members[0])]
			*of = withSetting(*of, name, value)
		}
		section(&s.Redis, &s.Sentinel, &s.Client, value)
		for i := range s.Groups {
			group := &s.Groups[i]
			section(&group.Redis, &group.Sentinel, &group.Client, unset)
			for sentinel, own := range group.Overrides {
				if isSentinel(members[0]) {
					group.Overrides[sentinel] = withSetting(own, name, unset)
				}
			}
		}
		for _, n := range members {
			setOwn(s, n.Name, scenarios.Settings{name: unset})
		}
		arrange(s, d.all)
	}
}

// setOn gives one client a value.
func setOn(client, name, value string) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		if len(d.clients) == 1 {
			s.Client = withSetting(s.Client, name, value)
		} else {
			setOwn(s, client, scenarios.Settings{name: value})
		}
	}
}

// add puts in a node with the settings of another, less those that belong to that one alone.
func add(node, like *scenarios.Node) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		setOwn(s, node.Name, s.Nodes[like.Name])
		for name, usual := range map[string]string{
			"myid": "", "stale-sentinels": "0", "announce-ip": "", "replica-announce-ip": "", "replica-priority": "100", "replicaof": unset, "bind": unset,
		} {
			if _, given := like.Settings[name]; given {
				setOwn(s, node.Name, scenarios.Settings{name: cmp.Or(usual, `""`)})
			}
		}
		if len(s.Groups) > 0 && s.Groups[0].Overrides[like.Name] != nil {
			s.Groups[0].Overrides[node.Name] = s.Groups[0].Overrides[like.Name]
		}
		arrange(s, append(slices.Clone(d.all), node))
	}
}

// move puts a node on another host.
func move(moved *scenarios.Node) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		all := slices.Clone(d.all)
		all[slices.Index(all.names(), moved.Name)] = moved
		arrange(s, all)
	}
}
