package scenarios

// GroupAt gives the name of the group that a sentinel means by a master name. The two names are the
// same unless a group has a master-name.
func (p *Plan) GroupAt(sentinel int, masterName string) string {
	if config := p.Nodes[sentinel].Sentinel; p.hasMasterNames && config != nil {
		for _, watch := range config.Watches {
			if group := &p.Groups[watch.Group]; group.MasterName == masterName {
				return group.Name
			}
		}
	}
	return masterName
}

// MasterNameAt is the reverse of GroupAt. It gives "" if, to that sentinel, the master name is another group's.
func (p *Plan) MasterNameAt(sentinel, group int) string {
	g := &p.Groups[group]
	if p.GroupAt(sentinel, g.MasterName) != g.Name {
		return ""
	}
	return g.MasterName
}

// MasterName gives what sentinels and clients call a group.
func (p *Plan) MasterName(group string) string {
	for i := 0; p.hasMasterNames && i < len(p.Groups); i++ {
		if p.Groups[i].Name == group {
			return p.Groups[i].MasterName
		}
	}
	return group
}

// Namesakes lists the other groups that have a group's master name.
func (p *Plan) Namesakes(group int) (others []int) {
	for i := 0; p.hasMasterNames && i < len(p.Groups); i++ {
		if i != group && p.Groups[i].MasterName == p.Groups[group].MasterName {
			others = append(others, i)
		}
	}
	return others
}

// ownSentinels lists the sentinels that a group's clients ask by default. It gives nil for all, which
// will do unless some know the master name as another cluster's.
func (p *Plan) ownSentinels(group int) (names []string) {
	if p.Namesakes(group) == nil {
		return nil
	}
	for _, node := range p.Nodes {
		if !node.Absent && node.Watch(group) != nil {
			names = append(names, node.Name)
		}
	}
	return names
}

// checkMasterName refuses what a real sentinel does: two monitor lines with one name.
func (r *resolver) checkMasterName(group int, watcher *Node) error {
	for i := 0; r.hasMasterNames && i < len(watcher.Sentinel.Watches); i++ {
		if other := &r.Groups[watcher.Sentinel.Watches[i].Group]; other.MasterName == r.Groups[group].MasterName {
			return faultAt(r.specs[group].path, "%s watches %s too, and a sentinel takes the master name %s only once; give each group its own sentinels with watched-by",
				watcher.Name, other.Name, other.MasterName)
		}
	}
	return nil
}
