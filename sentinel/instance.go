package sentinel

// instance is what a sentinel keeps about one master, replica or peer in one group.
type instance struct {
	instanceShortcuts
	group     *group
	link      *link
	role      Role // what it is listed as
	sdown     bool
	userIndex int16 // its index in link.users
	lastInfo  Millis
	published Millis // when it last accepted a hello
	lastHello Millis

	id ID // a peer's id, or a data node's run id
	location
	key Addr // a replica's address when it was found

	sdownSince     Millis
	scriptKillSent bool
	reportedRole   Role
	roleSince      Millis
	rebooted       bool
	rebootedSince  Millis
	canHandOver    bool
	handingOver    bool

	replicaFacts
	reconf     ReconfMarks
	reconfSent Millis

	answer     Answer // a peer's
	lastAnswer Millis
}

// replicaFacts are as of the last INFO that gave them.
type replicaFacts struct {
	follows      Addr
	followsSince Millis
	linkUp       bool
	linkDownFor  Millis
	priority     int
	offset       int64
	announces    bool
}

func (g *group) newInstance(role Role, at location, id ID) *instance {
	s := g.sentinel
	inst := &instance{
		group: g, role: role, id: id, location: at, key: at.addr,
		published: s.now, lastHello: s.now, lastAnswer: s.now, reportedRole: role, roleSince: s.now,
		replicaFacts: replicaFacts{followsSince: s.now, priority: 100, announces: true},
	}
	// All groups reach one peer over one link.
	if role == Peer {
		inst.link = s.peerLinks[id]
	}
	if inst.link == nil {
		inst.link = newLink(g)
	}
	if role == Peer {
		s.peerLinks[id] = inst.link
	}
	inst.userIndex, inst.link.users = int16(len(inst.link.users)), append(inst.link.users, inst)
	inst.link.changed()
	return inst
}

func (inst *instance) drop() {
	inst.changed()
	if inst.link.release(inst) && inst.role == Peer {
		delete(inst.group.sentinel.peerLinks, inst.id)
	}
}

func (inst *instance) identity() Instance {
	if inst.role == Peer {
		return Instance{Role: Peer, Addr: inst.addr, ID: inst.id}
	}
	return Instance{Role: inst.role, Addr: inst.addr}
}

// contact is the first half of an instance's part of a tick, which goes on in TILT too.
func (inst *instance) contact() (sent bool) {
	if inst.link.disconnected {
		inst.reconnect()
	}
	return inst.sendPeriodic()
}

// judge is the second half: all that is decided by time passing.
func (inst *instance) judge() {
	g := inst.group
	if g.sentinel.stillTilted() {
		return
	}
	inst.judgeSDown() // first, so that a connection closed for silence does not count as broken
	inst.closeSilentConnections()
	if inst.role == Master {
		g.judgeODown()
		g.startElectionIfDue()
		g.advanceFailover()
		g.expireAnswers()
		g.askPeers(false)
	}
}
