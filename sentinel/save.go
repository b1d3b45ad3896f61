package sentinel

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
	saved.ID, saved.CurrentEpoch, saved.Options = s.id, s.epoch, s.options
	s.writeChangedGroups()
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
