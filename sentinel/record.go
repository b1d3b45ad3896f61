package sentinel

// record is what a sentinel keeps about one master, replica or peer in one group.
type record struct {
	due       Millis // no visit before this would do anything
	group     *group
	link      *link
	role      Role // what it is listed as
	sdown     bool
	seat      int32 // its index in link.users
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

func (g *group) newRecord(role Role, at location, id ID) *record {
	s := g.sentinel
	r := &record{
		group: g, role: role, id: id, location: at, key: at.addr,
		published: s.now, lastHello: s.now, lastAnswer: s.now, reportedRole: role, roleSince: s.now,
		replicaFacts: replicaFacts{followsSince: s.now, priority: 100, announces: true},
	}
	// All groups reach one peer over one link.
	if role == Peer {
		r.link = s.peerLinks[id]
	}
	if r.link == nil {
		r.link = newLink(s)
	}
	if role == Peer {
		s.peerLinks[id] = r.link
	}
	r.seat, r.link.users = int32(len(r.link.users)), append(r.link.users, r)
	r.wake()
	return r
}

func (r *record) drop() {
	if r.role == Peer {
		r.group.heard = nil
	}
	if r.link.release(r) && r.role == Peer {
		delete(r.group.sentinel.peerLinks, r.id)
	}
}

func (r *record) instance() Instance {
	if r.role == Peer {
		return Instance{Role: Peer, Addr: r.addr, ID: r.id}
	}
	return Instance{Role: r.role, Addr: r.addr}
}

// visit is one record's part of a tick.
func (r *record) visit() {
	g := r.group
	if r.link.disconnected {
		r.reconnect()
	}
	r.sendPeriodic()
	if !g.sentinel.stillTilted() {
		r.closeSilentConnections()
		r.judgeSDown()
		if r.role == Master && (r.sdown || g.troubled() || g.heardAnswer) {
			g.judgeODown()
			g.considerStanding()
			g.advanceFailover()
			g.expireAnswers()
			g.askPeers(false)
		}
	}
	r.due = r.nextVisit()
}

// nextVisit is the earliest time at which a visit could do anything. Too early is harmless. Whatever
// can bring it forward outside a visit must call reschedule or wake.
func (r *record) nextVisit() Millis {
	g, l := r.group, r.link
	if r.sdown || l.disconnected {
		return 0
	}
	waitingSince := l.waitingSince
	if waitingSince == 0 {
		waitingSince = g.sentinel.now // another user of the link may send a PING at any moment
	}
	last := min(r.pingDeadline(), r.helloDeadline(), waitingSince+g.DownAfter/2)
	if r.role == Peer {
		return last + 1
	}
	if r.role == Master && (g.troubled() || g.heardAnswer || r.rebooted || r.reportedRole != Master) {
		return 0
	}
	return min(last, r.infoDeadline(), l.subscriptionDeadline()) + 1
}

func (r *record) reschedule() { r.setDue(r.nextVisit()) }

// wake has the next tick visit the record.
func (r *record) wake() { r.setDue(0) }

func (r *record) setDue(due Millis) {
	g := r.group
	r.due, g.due, g.sentinel.due = due, min(g.due, due), min(g.sentinel.due, due)
}
