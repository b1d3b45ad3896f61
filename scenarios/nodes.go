package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// kind is a set of the kinds of node.
type kind uint8

const (
	dataNode kind = 1 << iota
	sentinelNode
	clientNode

	serverNode = dataNode | sentinelNode
	anyNode    = serverNode | clientNode
)

func (k kind) String() string {
	return map[kind]string{dataNode: "data node", sentinelNode: "sentinel", clientNode: "client", serverNode: "server", anyNode: "node"}[k]
}

func (n *Node) kind() kind {
	switch {
	case n.Data != nil:
		return dataNode
	case n.Sentinel != nil:
		return sentinelNode
	}
	return clientNode
}

// Index gives the place in Nodes of the node with this name.
func (p *Plan) Index(name string) (int, bool) {
	if members := p.Members[name]; len(members) == 1 && p.Nodes[members[0]].Name == name {
		return members[0], true
	}
	return 0, false
}

// node finds a node that must be of some kind.
func (p *Plan) node(name string, want kind) (int, error) {
	i, ok := p.Index(name)
	if ok && p.Nodes[i].kind()&want != 0 {
		return i, nil
	}
	if ok {
		return 0, fmt.Errorf("%s is a %s, not a %s", name, p.Nodes[i].kind(), want)
	}
	if _, ok := p.Members[name]; ok {
		return 0, fmt.Errorf("%s is a host or a zone, not a %s", name, want)
	}
	var known []string
	for i := range p.Nodes {
		if p.Nodes[i].kind()&want != 0 {
			known = append(known, p.Nodes[i].Name)
		}
	}
	return 0, unknown(want.String(), name, known)
}

func (p *Plan) unknownTarget(name string, orRole bool) error {
	known, what := sortedKeys(p.Members), "node"
	if len(known) > len(p.Nodes) {
		what = "node, host or zone"
	}
	if orRole && Closest(name, roles) != "" {
		known = append(known, roles...)
	}
	return unknown(what, name, known)
}

func (p *Plan) group(name string) (*GroupPlan, error) {
	if i := slices.IndexFunc(p.Groups, func(g GroupPlan) bool { return g.Name == name }); i >= 0 {
		return &p.Groups[i], nil
	}
	known := make([]string, len(p.Groups))
	for i, g := range p.Groups {
		known[i] = g.Name
	}
	return nil, unknown("group", name, known)
}

var roles = []string{CurrentMaster, CurrentReplicas, MasterHost, Leader, AllSentinels, AllClients, TakenDown, EventNode, EventSubject, Others}

func isRole(name string) bool { return slices.Contains(roles, name) }

// CheckName says why a node, host or zone cannot have a name, or returns nil.
func CheckName(name string) error {
	if isRole(name) || name == Fresh {
		return fmt.Errorf("%q has a meaning of its own in steps; choose another name", name)
	}
	return checkSpelling(name)
}

func checkSpelling(name string) error {
	odd := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-", r)
	}
	if name == "" || len(name) > MaxNameLength || name[0] == '-' || name[0] == '.' || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%.40q cannot be a name: use up to %d letters, digits, '.', '_' and '-', and start with neither '.' nor '-'", name, MaxNameLength)
	}
	return nil
}

func (n *Nodes) size() int { return cmp.Or(len(n.Names), n.Count) }

// countNodes checks the limits before anything is made, and returns the number of nodes.
func countNodes(cluster Cluster, specs []groupSpec) (int, error) {
	var groups, data, clients int
	for _, spec := range specs {
		alike, replicas, writers := max(spec.Count, 1), cmp.Or(spec.Replicas, cluster.Replicas), cmp.Or(spec.Clients, cluster.Clients)
		if err := cmp.Or(
			checkCount("count", "groups", spec.Count, MaxGroups),
			checkCount("replicas", "replicas", replicas.size(), MaxReplicas),
			checkCount("clients", "clients", writers.size(), MaxClients),
		); err != nil {
			return 0, within(spec.path, err)
		}
		groups, data, clients = groups+alike, data+alike*(1+replicas.size()), clients+alike*writers.size()
		if err := cmp.Or(
			checkCount(spec.path, "groups", groups, MaxGroups),
			checkCount(spec.path, "data nodes", data, MaxDataNodes),
			checkCount(spec.path, "clients", clients, MaxClients),
		); err != nil {
			return 0, err
		}
	}
	return data + clients + cluster.Sentinels.size(), checkCount("cluster.sentinels", "sentinels", cluster.Sentinels.size(), MaxSentinels)
}

func (r *resolver) addNodes() error {
	s := r.Scenario
	cluster := Cluster{s.Cluster.Master, cmp.Or(s.Cluster.Replicas, Count(2)), cmp.Or(s.Cluster.Sentinels, Count(3)), cmp.Or(s.Cluster.Clients, Count(0))}
	specs := []groupSpec{{&Group{Name: DefaultGroup, Master: cluster.Master}, "cluster"}}
	if len(s.Groups) > 0 {
		if cluster.Master != "" {
			return faultAt("cluster.master", "with groups, each group names its own master")
		}
		specs = nil
		for i := range s.Groups {
			specs = append(specs, groupSpec{&s.Groups[i], "groups." + s.Groups[i].Name})
		}
	}
	total, err := countNodes(cluster, specs)
	if err != nil {
		return err
	}
	r.Nodes, r.Members = make([]Node, 0, total), make(map[string][]int, total)
	if err := r.addGroups(specs); err != nil {
		return err
	}
	if err := r.addMembers(cluster); err != nil {
		return err
	}
	for _, name := range sortedKeys(s.Nodes) {
		if _, err := r.node(name, anyNode); err != nil {
			return within("nodes."+name, err)
		}
	}
	return nil
}

func (r *resolver) addGroups(specs []groupSpec) error {
	taken := map[string]bool{}
	for _, spec := range specs {
		if err := checkSpelling(spec.Name); err != nil {
			return within(spec.path, err)
		}
		if spec.MasterName != "" {
			if err := checkSpelling(spec.MasterName); err != nil {
				return within(spec.path+".master-name", err)
			}
			r.hasMasterNames = true
		}
		for n := range max(spec.Count, 1) {
			name := spec.Name
			if spec.Count > 0 {
				name += strconv.Itoa(n + 1)
			}
			if taken[name] {
				return faultAt(spec.path, "there are two groups called %s", name)
			}
			taken[name] = true
			r.Groups, r.specs = append(r.Groups, GroupPlan{Name: name, MasterName: cmp.Or(spec.MasterName, name)}), append(r.specs, spec)
		}
	}
	return nil
}

// addMembers makes the nodes, in the order that Plan.Nodes promises.
func (r *resolver) addMembers(cluster Cluster) (err error) {
	prefix := func(g int) string {
		if len(r.Scenario.Groups) == 0 {
			return ""
		}
		return r.Groups[g].Name + "-"
	}
	for g, spec := range r.specs {
		group := &r.Groups[g]
		group.Master = len(r.Nodes)
		if _, err = r.add(Named(cmp.Or(spec.Master, prefix(g)+"m1")), "", dataNode, g); err != nil {
			return within(spec.path+".master", err)
		}
		if group.Replicas, err = r.add(cmp.Or(spec.Replicas, cluster.Replicas), prefix(g)+"r", dataNode, g); err != nil {
			return within(spec.path+".replicas", err)
		}
	}
	if r.sentinels, err = r.add(cluster.Sentinels, "s", sentinelNode, -1); err != nil {
		return within("cluster.sentinels", err)
	}
	for g, spec := range r.specs {
		if r.Groups[g].Clients, err = r.add(cmp.Or(spec.Clients, cluster.Clients), prefix(g)+"c", clientNode, g); err != nil {
			return within(spec.path+".clients", err)
		}
	}
	return nil
}

func (r *resolver) add(nodes *Nodes, prefix string, of kind, group int) ([]int, error) {
	if nodes.size() == 0 {
		return nil, nil
	}
	indexes := make([]int, nodes.size())
	for n := range indexes {
		node := Node{Group: group}
		if len(nodes.Names) > 0 {
			node.Name = nodes.Names[n]
		} else {
			node.Name = prefix + strconv.Itoa(n+1)
		}
		if err := r.checkNewName(node.Name); err != nil {
			return nil, err
		}
		switch node.Host = node.Name; of {
		case dataNode:
			node.Data = new(DataConfig)
		case sentinelNode:
			node.Sentinel = new(SentinelConfig)
		default:
			node.Client = new(ClientConfig)
		}
		indexes[n] = len(r.Nodes)
		r.Nodes, r.Members[node.Name] = append(r.Nodes, node), indexes[n:n+1:n+1]
	}
	return indexes, nil
}

func (r *resolver) checkNewName(name string) error {
	if _, taken := r.Members[name]; !taken {
		return CheckName(name)
	}
	if i, ok := r.Index(name); ok && r.Nodes[i].Group >= 0 {
		return fmt.Errorf("%s is already a %s of group %s; a node has one name and one group", name, r.Nodes[i].kind(), r.Groups[r.Nodes[i].Group].Name)
	}
	return fmt.Errorf("the name %s is taken; nodes, hosts and zones each need their own", name)
}

func (r *resolver) placeNodes() error {
	for _, host := range r.Scenario.Hosts {
		if err := r.addHost(host); err != nil {
			return within("hosts."+host.Name, err)
		}
	}
	for _, zone := range r.Scenario.Zones {
		if err := r.addZone(zone); err != nil {
			return within("zones."+zone.Name, err)
		}
	}
	return nil
}

func (r *resolver) checkPlace(place Place) error {
	if len(place.Members) == 0 {
		return errors.New("is empty; list what is in it")
	}
	return r.checkNewName(place.Name)
}

func (r *resolver) addHost(host Place) error {
	if err := r.checkPlace(host); err != nil {
		return err
	}
	var members []int
	for _, name := range host.Members {
		nodes, err := r.hostable(name)
		if err != nil {
			return err
		}
		first := &r.Nodes[nodes[0]]
		if first.Host == host.Name && len(nodes) > 1 {
			continue
		} else if first.Host != cmp.Or(first.Pod, name) {
			return fmt.Errorf("%s is already on host %s", name, first.Host)
		}
		for _, i := range nodes {
			r.Nodes[i].Host, members = host.Name, append(members, i)
		}
	}
	r.Members[host.Name] = members
	return nil
}

// addZone puts whole hosts in a zone: a node brings the others on its host along.
func (r *resolver) addZone(zone Place) error {
	if err := r.checkPlace(zone); err != nil {
		return err
	}
	var members []int
	for _, name := range zone.Members {
		named, known := r.Members[name]
		if !known {
			return r.unknownTarget(name, false)
		}
		for _, n := range named {
			node := &r.Nodes[n]
			if node.Zone == zone.Name {
				continue
			} else if node.Zone != "" {
				return fmt.Errorf("%s is already in zone %s; a host, with all its nodes, is in one zone", name, node.Zone)
			}
			for _, i := range r.Members[node.Host] {
				r.Nodes[i].Zone, members = zone.Name, append(members, i)
			}
		}
	}
	r.Members[zone.Name] = members
	return nil
}

// markAbsent finds the nodes whose process is first touched by a join.
func (r *resolver) markAbsent() error {
	steps := r.Scenario.Steps
	if !slices.ContainsFunc(steps, func(s Step) bool { return s.Action == Join }) {
		return nil
	}
	first := make([]*Step, len(r.Nodes))
	var at time.Duration // a step that follows another comes no earlier than that one
	for _, step := range steps {
		if step.After == nil {
			at = step.At
		}
		step.At = at
		if !step.Action.Is(EndsProcess | StartsProcess | Freezes) {
			continue
		}
		for _, name := range step.Targets {
			for _, i := range r.Members[name] {
				if first[i] == nil || step.At < first[i].At {
					first[i] = &step
				}
			}
		}
	}
	for i, step := range first {
		r.Nodes[i].Absent = step != nil && step.Action == Join
	}
	for _, group := range r.Groups {
		if master := &r.Nodes[group.Master]; master.Absent && !r.Scenario.ColdStart {
			return faultAt("steps", "%s would be absent until it joins, but a settled cluster needs its master; use restart, or start: cold", master.Name)
		}
	}
	return nil
}
