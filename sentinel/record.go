package sentinel

// record is what a sentinel keeps about one master, replica or peer in one group.
type record struct {
	due       Millis // no visit before this would do anything
	group     *group
	link      *link
	role      Role // what it is listed as
	sdown     bool
	seat      int16 // its index in link.users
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
		r.link = newLink(g)
	}
	if role == Peer {
		s.peerLinks[id] = r.link
	}
	r.link.wakeUsers() // the cap on pending commands is rising
	r.seat, r.link.users = int16(len(r.link.users)), append(r.link.users, r)
	r.wake()
	return r
}

func (r *record) drop() {
	r.unpark()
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
	r.unpark()
	if r.link.disconnected {
		r.reconnect()
	}
	routine := r.inGoodOrder()
	if r.sendPeriodic() && routine {
		r.due = parked
		g.sentinel.parked++
		return
	}
	if !g.sentinel.stillTilted() {
		r.judgeSDown() // first, so that a connection closed for silence does not count as broken
		r.closeSilentConnections()
		if r.underWatch() {
			g.judgeODown()
			g.considerStanding()
			g.advanceFailover()
			g.expireAnswers()
			g.askPeers(false)
		}
	}
	r.due = r.nextVisit()
}

// parked is the due time of a record in good order that waits for a reply. That reply will set its
// real due time, as a rule before the next tick; if it has not, that tick visits the record.
const parked Millis = -1

func (r *record) unpark() {
	if r.due == parked {
		r.due = 0
		r.group.sentinel.parked--
	}
}

// sooner is min, but passes over parked.
func sooner(a, b Millis) Millis { return Millis(min(uint64(a), uint64(b))) }

// underWatch is true of a master about which any tick may have something to decide.
func (r *record) underWatch() bool {
	g := r.group
	return r.role == Master && (r.sdown || g.troubled() || g.heardAnswer || r.rebooted || r.reportedRole != Master)
}

// inGoodOrder means that there is nothing to close and nothing to judge.
func (r *record) inGoodOrder() bool {
	l, s := r.link, r.link.sentinel
	return l.waitingSince == 0 && !r.sdown && !s.tilt && !s.thorough && !r.underWatch() &&
		(r.role == Peer || s.now <= l.subscriptionDeadline())
}

// nextVisit is the earliest time at which a visit could do anything. Too early is harmless. Whatever
// can bring it forward outside a visit must call reschedule or wake.
func (r *record) nextVisit() Millis {
	g, l := r.group, r.link
	if r.underWatch() || l.disconnected || r.sdown && l.waitingSince == 0 {
		return 0
	}
	// Another user of the link may send a PING at any moment.
	last := g.sentinel.now + g.DownAfter/2
	if l.waitingSince != 0 {
		if last = r.silenceDeadline(); !r.sdown {
			last = min(last, l.waitingSince+g.DownAfter)
		}
	}
	if r.role != Peer {
		last = min(last, l.subscriptionDeadline())
	}
	if l.full() {
		return last + 1
	}
	if last = min(last, r.pingDeadline(), r.helloDeadline()); r.role != Peer {
		last = min(last, r.infoDeadline())
	}
	return last + 1
}

func (r *record) reschedule() { r.setDue(r.nextVisit()) }

// wake has the next tick visit the record.
func (r *record) wake() { r.setDue(0) }

func (r *record) setDue(due Millis) {
	g := r.group
	r.unpark()
	r.due, g.due, g.sentinel.due = due, min(g.due, due), min(g.sentinel.due, due)
}
