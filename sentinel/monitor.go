package sentinel

const (
	fastInfoPeriod Millis = 1000
	maxPending     int    = 100 // for each instance that uses the link
)

// The deadlines are the last moments at which a command is not yet due. They run from the last reply,
// not from the last request, so a command that gets no reply is repeated in every tick.

func (inst *instance) infoDeadline() Millis {
	if inst.role == Replica && (inst.linkDownFor != 0 || inst.group.troubled()) {
		return inst.lastInfo + fastInfoPeriod
	}
	return inst.lastInfo + inst.link.sentinel.periods.Info
}

func (inst *instance) pingPeriod() Millis {
	return min(inst.group.DownAfter, inst.link.sentinel.periods.Ping)
}

func (inst *instance) pingDeadline() Millis {
	l, period := inst.link, inst.pingPeriod()
	return max(l.lastReply+period, l.lastPing+period/2)
}

func (inst *instance) helloDeadline() Millis {
	return inst.published + inst.link.sentinel.periods.Hello
}

func (l *link) subscriptionDeadline() Millis {
	periods := &l.sentinel.periods
	return max(l.hellos.dialled+periods.MinLinkAge, l.lastHeard+3*periods.Hello)
}

// silenceDeadline is for the command connection, while a PING is unanswered.
func (inst *instance) silenceDeadline() Millis {
	l := inst.link
	return max(max(l.waitingSince, l.lastReply)+inst.group.DownAfter/2, l.commands.dialled+l.sentinel.periods.MinLinkAge)
}

// full stops INFO, PING and hellos, though not asks or orders.
func (l *link) full() bool { return l.pending >= maxPending*len(l.users) }

func (inst *instance) sendPeriodic() (sent bool) {
	l, now := inst.link, inst.link.sentinel.now
	if l.disconnected || l.full() {
		return false
	}
	before := l.pending
	if inst.role != Peer && now > inst.infoDeadline() {
		l.commands.send(inst, Request{Kind: GetInfo, Args: inst.group.plainArgs()}, 1)
	}
	if now > inst.pingDeadline() {
		inst.ping()
	}
	if now > inst.helloDeadline() && !inst.skipsHellos() {
		l.commands.send(inst, Request{Kind: Publish, Hello: inst.cachedHello(), Args: inst.group.plainArgs()}, 1)
	}
	return l.pending > before
}

// skipsHellos is true of a master that is handing over. A PUBLISH would wait there, and with it
// all that follows on the connection.
func (inst *instance) skipsHellos() bool {
	attempt := &inst.group.failover
	return inst.handingOver || inst.role == Master && attempt.coordinated && attempt.state <= WaitPromotion
}

func (inst *instance) ping() {
	l := inst.link
	l.commands.send(inst, Request{Kind: Ping, Args: inst.group.plainArgs()}, 1)
	l.lastPing = l.sentinel.now
	if l.waitingSince == 0 {
		l.waitingSince = l.lastPing
	}
}

// pingAnswered takes LOADING and MASTERDOWN as signs of life, and no other error.
func (inst *instance) pingAnswered(status Status) {
	l, now := inst.link, inst.link.sentinel.now
	l.lastReply, l.lastStatus = now, status
	switch {
	case status <= MasterDown:
		l.lastValid, l.waitingSince = now, 0
		inst.rebooted = inst.rebooted && status != OK
	case status == Busy && inst.sdown && !inst.scriptKillSent:
		inst.scriptKillSent = true
		inst.command(KillScript, Args{}, 1)
	}
}

// closeSilentConnections gives a new connection the chance to get through where an old one is stuck.
func (inst *instance) closeSilentConnections() {
	l, now := inst.link, inst.link.sentinel.now
	if l.waitingSince != 0 && now > inst.silenceDeadline() {
		l.commands.close()
	}
	if l.hellos.socket != nil && now > l.subscriptionDeadline() {
		l.hellos.close()
	}
}
