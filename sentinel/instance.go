package sentinel

// instance is what a sentinel keeps about one master, replica or peer in one group.
type instance struct {
	due       Millis // no visit before this would do anything
	group     *group
	link      *link
	role      Role // what it is listed as
	sdown     bool
	userIndex int16 // its index in link.users
	lastInfo  Millis
	published Millis // when it last accepted a hello
	sent      *Hello // the last hello sent over the present connection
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
	inst.link.wakeUsers() // the cap on pending commands is rising
	inst.userIndex, inst.link.users = int16(len(inst.link.users)), append(inst.link.users, inst)
	inst.wake()
	return inst
}

func (inst *instance) drop() {
	inst.unpark()
	if inst.role == Peer {
		inst.group.heard = nil
	}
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

// visit is one instance's part of a tick.
func (inst *instance) visit() {
	g := inst.group
	inst.unpark()
	if inst.link.disconnected {
		inst.reconnect()
	}
	routine := inst.inGoodOrder()
	if inst.sendPeriodic() && routine {
		inst.due = parked
		g.sentinel.parked++
		return
	}
	if !g.sentinel.stillTilted() {
		inst.judgeSDown() // first, so that a connection closed for silence does not count as broken
		inst.closeSilentConnections()
		if inst.underWatch() {
			g.judgeODown()
			g.startElectionIfDue()
			g.advanceFailover()
			g.expireAnswers()
			g.askPeers(false)
		}
	}
	inst.due = inst.nextVisit()
}

// parked is the due time of an instance in good order that waits for a reply. That reply will set its
// real due time, as a rule before the next tick; if it has not, that tick visits the instance.
const parked Millis = -1

func (inst *instance) unpark() {
	if inst.due == parked {
		inst.due = 0
		inst.group.sentinel.parked--
	}
}

// sooner is min, but passes over parked.
func sooner(a, b Millis) Millis { return Millis(min(uint64(a), uint64(b))) }

// underWatch is true of a master about which any tick may have something to decide.
func (inst *instance) underWatch() bool {
	g := inst.group
	return inst.role == Master && (inst.sdown || g.troubled() || g.heardAnswer || inst.rebooted || inst.reportedRole != Master)
}

// inGoodOrder means that there is nothing to close and nothing to judge.
func (inst *instance) inGoodOrder() bool {
	l, s := inst.link, inst.link.sentinel
	return l.waitingSince == 0 && !inst.sdown && !s.tilt && !s.thorough && !inst.underWatch() &&
		(inst.role == Peer || s.now <= l.subscriptionDeadline())
}

// nextVisit is the earliest time at which a visit could do anything. Too early is harmless. Whatever
// can bring it forward outside a visit must call reschedule or wake.
func (inst *instance) nextVisit() Millis {
	g, l := inst.group, inst.link
	if inst.underWatch() || l.disconnected || inst.sdown && l.waitingSince == 0 {
		return 0
	}
	// Another user of the link may send a PING at any moment.
	last := g.sentinel.now + g.DownAfter/2
	if l.waitingSince != 0 {
		if last = inst.silenceDeadline(); !inst.sdown {
			last = min(last, l.waitingSince+g.DownAfter)
		}
	}
	if inst.role != Peer {
		last = min(last, l.subscriptionDeadline())
	}
	if l.full() {
		return last + 1
	}
	if last = min(last, inst.pingDeadline(), inst.helloDeadline()); inst.role != Peer {
		last = min(last, inst.infoDeadline())
	}
	return last + 1
}

func (inst *instance) reschedule() { inst.setDue(inst.nextVisit()) }

// wake has the next tick visit the instance.
func (inst *instance) wake() { inst.setDue(0) }

func (inst *instance) setDue(due Millis) {
	g := inst.group
	inst.unpark()
	inst.due, g.due, g.sentinel.due = due, min(g.due, due), min(g.sentinel.due, due)
}
