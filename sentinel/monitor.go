package sentinel

const (
	fastInfoPeriod Millis = 1000
	maxPending     int    = 100 // for each record that uses the link
)

// The deadlines are the last moments at which a command is not yet due. They run from the last reply,
// not from the last request, so a command that gets no reply is repeated in every tick.

func (r *record) infoDeadline() Millis {
	if r.role == Replica && (r.linkDownFor != 0 || r.group.troubled()) {
		return r.lastInfo + fastInfoPeriod
	}
	return r.lastInfo + r.link.sentinel.periods.Info
}

func (r *record) pingDeadline() Millis {
	l := r.link
	period := min(r.group.DownAfter, l.sentinel.periods.Ping)
	return max(l.lastReply+period, l.lastPing+period/2)
}

func (r *record) helloDeadline() Millis { return r.published + r.link.sentinel.periods.Hello }

func (l *link) subscriptionDeadline() Millis {
	periods := &l.sentinel.periods
	return max(l.hellos.dialled+periods.MinLinkAge, l.lastHeard+3*periods.Hello)
}

// silenceDeadline is for the command connection, while a PING is unanswered.
func (r *record) silenceDeadline() Millis {
	l := r.link
	return max(max(l.waitingSince, l.lastReply)+r.group.DownAfter/2, l.commands.dialled+l.sentinel.periods.MinLinkAge)
}

// full stops INFO, PING and hellos, though not asks or orders.
func (l *link) full() bool { return l.pending >= maxPending*len(l.users) }

func (r *record) sendPeriodic() (sent bool) {
	l, now := r.link, r.link.sentinel.now
	if l.disconnected || l.full() {
		return false
	}
	before := l.pending
	if r.role != Peer && now > r.infoDeadline() {
		l.commands.send(r, Request{Kind: GetInfo, Args: r.group.plainArgs()}, 1)
	}
	if now > r.pingDeadline() {
		r.ping()
	}
	if now > r.helloDeadline() && !r.holdsHellosBack() {
		l.commands.send(r, Request{Kind: Publish, Hello: r.ownHello(), Args: r.group.plainArgs()}, 1)
	}
	return l.pending > before
}

// holdsHellosBack is true of a master that is handing over. A PUBLISH would wait there, and with it
// all that follows on the connection.
func (r *record) holdsHellosBack() bool {
	attempt := &r.group.failover
	return r.handingOver || r.role == Master && attempt.coordinated && attempt.state <= WaitPromotion
}

func (r *record) ping() {
	l := r.link
	l.commands.send(r, Request{Kind: Ping, Args: r.group.plainArgs()}, 1)
	l.lastPing = l.sentinel.now
	if l.waitingSince == 0 {
		l.waitingSince = l.lastPing
	}
}

// pingAnswered takes LOADING and MASTERDOWN as signs of life, and no other error.
func (r *record) pingAnswered(status Status) {
	l, now := r.link, r.link.sentinel.now
	// Other users of the link may be up again or, if the clock has stepped back, due sooner.
	if l.overdue || now < l.lastReply {
		l.overdue = false
		l.wakeUsers()
	}
	l.lastReply, l.lastStatus = now, status
	switch {
	case status <= MasterDown:
		l.lastValid, l.waitingSince = now, 0
		r.rebooted = r.rebooted && status != OK
	case status == Busy && r.sdown && !r.scriptKillSent:
		r.scriptKillSent = true
		r.command(KillScript, Args{}, 1)
	}
}

// closeSilentConnections gives a new connection the chance to get through where an old one is stuck.
func (r *record) closeSilentConnections() {
	l, now := r.link, r.link.sentinel.now
	if l.waitingSince != 0 && now > r.silenceDeadline() {
		l.commands.close()
	}
	if l.hellos.socket != nil && now > l.subscriptionDeadline() {
		l.hellos.close()
	}
}
