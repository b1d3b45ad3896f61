package sentinel

// changed notes that the group's part of the config file is out of date. Only those parts are built
// again at the next save, so that a save costs the same with 500 groups as with one.
func (g *group) changed() {
	g.hello = nil
	if !g.unsaved {
		g.unsaved = true
		g.sentinel.unsaved = append(g.sentinel.unsaved, g)
	}
}

func (g *group) save() bool {
	g.changed()
	return g.sentinel.save()
}

// save rewrites the config file. The sentinel carries on whether or not that works.
func (s *Sentinel) save() bool {
	if s.exited {
		return false
	}
	saved := &s.saved
	saved.ID, saved.CurrentEpoch, saved.Port, saved.Options = s.id, s.epoch, s.port, s.options
	if s.regrouped {
		s.regrouped, saved.Groups = false, make([]GroupConfig, len(s.groups))
		s.unsaved = append(s.unsaved[:0], s.groups...)
		for i, g := range s.groups {
			g.savedAt = i
		}
	}
	for _, g := range s.unsaved {
		g.writeConfig(&saved.Groups[g.savedAt])
		g.unsaved = false
	}
	s.unsaved = s.unsaved[:0]
	return s.host.Save(saved)
}

func (g *group) writeConfig(c *GroupConfig) {
	announced := g.announced()
	c.Name, c.Master, c.GroupOptions = g.name, announced.addr, g.GroupOptions
	c.ConfigEpoch, c.VoteEpoch = g.configEpoch, g.voteEpoch
	c.Replicas, c.Peers = c.Replicas[:0], c.Peers[:0]
	for _, inst := range g.replicas {
		if inst == announced {
			inst = g.master
		}
		c.Replicas = append(c.Replicas, inst.addr)
	}
	for _, inst := range g.peers {
		c.Peers = append(c.Peers, inst.identity())
	}
}
