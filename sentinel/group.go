package sentinel

import (
	"slices"
	"strconv"
)

// group is one monitored master, with its replicas and the peers that watch it too.
type group struct {
	sentinel *Sentinel
	due      Millis // the earliest of its records'
	heard    heardHellos
	hello    *Hello // the last one sent; nil if the group has changed since
	name     string
	GroupOptions

	master   *record
	replicas []*record
	peers    []*record

	configEpoch int64
	vote        ID
	voteEpoch   int64
	odown       bool
	odownSince  Millis
	heardAnswer bool // some peer's answer is stored, and will have to expire
	// heldSince is when this sentinel last stood or voted for another, plus up to a second.
	heldSince, heldLogged Millis
	failover              failover

	ask     *Args // the last one sent
	unsaved bool
	savedAt int // its index in the saved config
}

// addGroup starts to monitor a group, without event or save. It returns nil if the master's address
// cannot be used.
func (s *Sentinel) addGroup(config *GroupConfig) *group {
	at, ok := s.locateLoosely(config.Master)
	if !ok {
		return nil
	}
	g := &group{
		sentinel: s, name: config.Name, GroupOptions: config.GroupOptions,
		configEpoch: config.ConfigEpoch, voteEpoch: config.VoteEpoch,
	}
	g.master = g.newRecord(Master, at, ID{})
	for _, addr := range config.Replicas {
		g.addReplica(addr)
	}
	for _, peer := range config.Peers {
		if at, ok := s.locateLoosely(peer.Addr); ok && g.peerWithID(peer.ID) == nil {
			g.addPeer(at, peer.ID)
		}
	}
	s.epoch = max(s.epoch, g.configEpoch)
	s.groups, s.byName[g.name], s.regrouped = insertAnywhere(s, s.groups, g), g, true
	return g
}

// removeGroup forgets a group, without event or save.
func (s *Sentinel) removeGroup(g *group) {
	for r := range g.records {
		r.drop()
	}
	s.groups, s.regrouped = slices.DeleteFunc(s.groups, func(other *group) bool { return other == g }), true
	delete(s.byName, g.name)
}

// records yields the master, the replicas and the peers.
func (g *group) records(yield func(*record) bool) {
	if !yield(g.master) {
		return
	}
	for _, list := range [...][]*record{g.replicas, g.peers} {
		for _, r := range list {
			if !yield(r) {
				return
			}
		}
	}
}

func (g *group) tick(everything bool) {
	s, wasTroubled := g.sentinel, g.troubled()
	if everything || s.now >= g.master.due {
		g.master.visit()
	}
	// How often replicas are polled depends on the master's state.
	everything = everything || wasTroubled || g.troubled()
	due := sooner(endOfTime, g.master.due)
	for _, r := range g.replicas {
		if everything || s.now >= r.due {
			r.visit()
		}
		due = sooner(due, r.due)
	}
	for _, r := range g.peers {
		if everything || s.now >= r.due {
			r.visit()
		}
		due = sooner(due, r.due)
	}
	g.due = due
}

func (g *group) troubled() bool { return g.odown || g.failover.state != NoFailover }

func (g *group) wake() {
	for r := range g.records {
		r.wake()
	}
}

// announced is the master as given to clients and peers: a leader names the promoted replica long
// before its own switch.
func (g *group) announced() *record {
	if g.failover.state >= ReconfReplicas {
		return g.failover.chosen
	}
	return g.master
}

func (g *group) hasReplica(key Addr) bool {
	return slices.ContainsFunc(g.replicas, func(r *record) bool { return r.key == key })
}

// discoverReplica is addReplica for an address in the master's INFO. Redis resolves that once to look
// for the record and again to make it, and each time may block.
func (g *group) discoverReplica(addr Addr) *record {
	if !g.sentinel.options.ResolveHostnames && g.hasReplica(addr) {
		return nil
	}
	if at, resolved := g.sentinel.locate(addr); resolved && g.hasReplica(at.addr) {
		return nil
	}
	return g.addReplica(addr)
}

// addReplica returns nil if the address is known already or cannot be used.
func (g *group) addReplica(addr Addr) *record {
	at, ok := g.sentinel.locateLoosely(addr)
	if !ok || g.hasReplica(at.addr) {
		return nil
	}
	r := g.newRecord(Replica, at, ID{})
	g.replicas = insertAnywhere(g.sentinel, g.replicas, r)
	return r
}

func (g *group) addPeer(at location, id ID) *record {
	r := g.newRecord(Peer, at, id)
	g.peers = insertAnywhere(g.sentinel, g.peers, r)
	return r
}

func (g *group) peerWithID(id ID) *record {
	for _, r := range g.peers {
		if r.id == id {
			return r
		}
	}
	return nil
}

func (g *group) dropPeer(id ID) (found bool) {
	r := g.peerWithID(id)
	if r != nil {
		r.drop()
		g.peers = slices.DeleteFunc(g.peers, func(other *record) bool { return other == r })
		g.changed()
	}
	return r != nil
}

// forgetMaster drops the replicas and all that was known of the master but its address. The epochs
// stay, and so do the times of the last INFO, hello and connect attempt.
func (g *group) forgetMaster() {
	for _, r := range g.replicas {
		r.drop()
	}
	g.replicas, g.failover = nil, failover{}
	g.odown, g.heldSince, g.vote = false, 0, ID{}
	m, now := g.master, g.sentinel.now
	m.sdown, m.scriptKillSent, m.rebooted, m.id = false, false, false, ID{}
	m.reportedRole, m.roleSince = Master, now
	m.link.close()
	m.link.startWaiting(now)
	g.changed()
	g.wake()
}

// reset is SENTINEL RESET.
func (g *group) reset() {
	g.forgetMaster()
	for _, r := range g.peers {
		r.drop()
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
	for _, r := range former {
		if !r.same(&at) {
			replicas = append(replicas, Addr{r.name, r.addr.Port})
		}
	}
	g.master.location, g.master.sdownSince, g.odownSince = at, 0, 0
	for _, addr := range replicas {
		if r := g.addReplica(addr); r != nil {
			g.emit(NewReplica, r, nil)
		}
	}
	g.save()
}

func (g *group) event(kind EventKind, about *record, why *Grounds) *Event {
	return &Event{
		Kind: kind, Group: g.name, Master: g.master.addr, Subject: about.instance(), Epoch: g.failover.epoch, Why: why,
	}
}

func (g *group) emit(kind EventKind, about *record, why *Grounds) {
	g.sentinel.publish(g, g.event(kind, about, why))
}

func (g *group) emitDetail(kind EventKind, about *record, detail string) {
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
