package sentinel

import (
	"slices"
	"strconv"
)

// group is one monitored master, with its replicas and the peers that watch it too.
type group struct {
	sentinel *Sentinel
	groupShortcuts

	master   *instance
	replicas []*instance
	peers    []*instance
	odown    bool
	failover failover
	GroupOptions
	name string

	configEpoch int64
	vote        ID
	voteEpoch   int64
	odownSince  Millis
	// delayFrom is when this sentinel last started an election or voted for another, plus up to a second.
	delayFrom, delayLogged Millis
	rareGroupShortcuts
}

// addGroup starts to monitor a group, without event or save. It returns nil if the master's address
// cannot be used.
func (s *Sentinel) addGroup(config *GroupConfig) *group {
	at, ok := s.locateOrKeepName(config.Master)
	if !ok {
		return nil
	}
	g := &group{
		sentinel: s, name: config.Name, GroupOptions: config.GroupOptions,
		configEpoch: config.ConfigEpoch, voteEpoch: config.VoteEpoch,
	}
	g.master = g.newInstance(Master, at, ID{})
	for _, addr := range config.Replicas {
		g.addReplica(addr)
	}
	for _, peer := range config.Peers {
		if at, ok := s.locateOrKeepName(peer.Addr); ok && g.peerWithID(peer.ID) == nil {
			g.addPeer(at, peer.ID)
		}
	}
	s.epoch = max(s.epoch, g.configEpoch)
	s.groups, s.byName[g.name], s.regrouped = insertAnywhere(s, s.groups, g), g, true
	return g
}

// removeGroup forgets a group, without event or save.
func (s *Sentinel) removeGroup(g *group) {
	for inst := range g.instances {
		inst.drop()
	}
	s.groups, s.regrouped = slices.DeleteFunc(s.groups, func(other *group) bool { return other == g }), true
	delete(s.byName, g.name)
}

// instances yields the master, the replicas and the peers.
func (g *group) instances(yield func(*instance) bool) {
	if !yield(g.master) {
		return
	}
	for _, list := range [...][]*instance{g.replicas, g.peers} {
		for _, inst := range list {
			if !yield(inst) {
				return
			}
		}
	}
}

func (g *group) troubled() bool { return g.odown || g.failover.state != NoFailover }

// announced is the master as given to clients and peers: a leader names the promoted replica long
// before its own switch.
func (g *group) announced() *instance {
	if g.failover.state >= ReconfReplicas {
		return g.failover.chosen
	}
	return g.master
}

func (g *group) hasReplica(key Addr) bool {
	return slices.ContainsFunc(g.replicas, func(inst *instance) bool { return inst.key == key })
}

// discoverReplica is addReplica for an address in the master's INFO. Redis resolves that once to look
// for the instance and again to make it, and each time may block.
func (g *group) discoverReplica(addr Addr) *instance {
	if !g.sentinel.options.ResolveHostnames && g.hasReplica(addr) {
		return nil
	}
	if at, resolved := g.sentinel.locate(addr); resolved && g.hasReplica(at.addr) {
		return nil
	}
	return g.addReplica(addr)
}

// addReplica returns nil if the address is known already or cannot be used.
func (g *group) addReplica(addr Addr) *instance {
	at, ok := g.sentinel.locateOrKeepName(addr)
	if !ok || g.hasReplica(at.addr) {
		return nil
	}
	inst := g.newInstance(Replica, at, ID{})
	g.replicas = insertAnywhere(g.sentinel, g.replicas, inst)
	return inst
}

func (g *group) addPeer(at location, id ID) *instance {
	inst := g.newInstance(Peer, at, id)
	g.peers = insertAnywhere(g.sentinel, g.peers, inst)
	return inst
}

func (g *group) peerWithID(id ID) *instance {
	for _, inst := range g.peers {
		if inst.id == id {
			return inst
		}
	}
	return nil
}

func (g *group) dropPeer(id ID) (found bool) {
	inst := g.peerWithID(id)
	if inst != nil {
		inst.drop()
		g.peers = slices.DeleteFunc(g.peers, func(other *instance) bool { return other == inst })
		g.changed()
	}
	return inst != nil
}

// forgetMaster drops the replicas and all that was known of the master but its address. The epochs
// stay, and so do the times of the last INFO, hello and connect attempt.
func (g *group) forgetMaster() {
	for _, inst := range g.replicas {
		inst.drop()
	}
	g.replicas, g.failover = nil, failover{}
	g.odown, g.delayFrom, g.vote = false, 0, ID{}
	m, now := g.master, g.sentinel.now
	m.sdown, m.scriptKillSent, m.rebooted, m.id = false, false, false, ID{}
	m.reportedRole, m.roleSince = Master, now
	m.link.close()
	m.link.startWaiting(now)
	g.changed()
}

// reset is SENTINEL RESET.
func (g *group) reset() {
	g.forgetMaster()
	for _, inst := range g.peers {
		inst.drop()
	}
	g.peers = nil
	g.emit(ResetMaster, g.master, nil)
}

// switchMaster makes another node the master, and the old one a replica. It does nothing but log if
// the new master's name does not resolve.
func (g *group) switchMaster(to, logged Addr) {
	event := g.event(SwitchMaster, g.master, nil)
	event.Subject.Addr, event.Epoch = logged, g.configEpoch
	g.sentinel.publish(g, event)
	at, ok := g.sentinel.locate(to)
	if !ok {
		return
	}
	former := append(slices.Clone(g.replicas), g.master)
	g.forgetMaster()
	var replicas []Addr
	for _, inst := range former {
		if !inst.same(&at) {
			replicas = append(replicas, Addr{inst.name, inst.addr.Port})
		}
	}
	g.master.location, g.master.sdownSince, g.odownSince = at, 0, 0
	for _, addr := range replicas {
		if inst := g.addReplica(addr); inst != nil {
			g.emit(NewReplica, inst, nil)
		}
	}
	g.save()
}

func (g *group) event(kind EventKind, about *instance, why *Reason) *Event {
	return &Event{
		Kind: kind, Group: g.name, Master: g.master.addr, Subject: about.identity(), Epoch: g.failover.epoch, Why: why,
	}
}

func (g *group) emit(kind EventKind, about *instance, why *Reason) {
	g.sentinel.publish(g, g.event(kind, about, why))
}

func (g *group) emitDetail(kind EventKind, about *instance, detail string) {
	event := g.event(kind, about, nil)
	event.Detail = detail
	g.sentinel.publish(g, event)
}

func (g *group) runReconfigScript(part string, from, to Addr) {
	if g.ReconfigScript != "" && !g.sentinel.exited {
		g.sentinel.host.RunScript(g.ReconfigScript,
			[]string{g.name, part, "start", from.Host, strconv.Itoa(from.Port), to.Host, strconv.Itoa(to.Port)})
	}
}
