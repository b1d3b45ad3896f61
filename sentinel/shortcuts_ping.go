package sentinel

// Most ticks that have anything to do only send PINGs. A host that knows how those will fare may leave
// such a tick out, and report each PING together with its PONG.

// pingsOnly is what a sentinel works out about such a tick.
type pingsOnly struct {
	conns [16]*Conn // more are left to Tick
	count uint
	due   Millis // the earliest of the instances that are not among them
}

// OnlyPings lists the connections on which a Tick at this time would send a PING, if it would do no more.
// The list is empty otherwise.
func (s *Sentinel) OnlyPings(now Millis) []*Conn {
	p := &s.pings
	if s.waiting > 0 || s.visitsEverything() || s.startsTilt(now-s.lastTick) {
		return nil
	}
	p.count, p.due = 0, endOfTime
	for _, g := range s.groups {
		if now < g.due {
			p.due = min(p.due, g.due)
			continue
		}
		if !p.take(g.master, now) {
			return nil
		}
		for _, inst := range g.replicas {
			if !p.take(inst, now) {
				return nil
			}
		}
		for _, inst := range g.peers {
			if !p.take(inst, now) {
				return nil
			}
		}
	}
	return p.conns[:p.count]
}

func (p *pingsOnly) take(inst *instance, now Millis) bool {
	if now < inst.due {
		p.due = min(p.due, inst.due)
		return true
	}
	if now >= inst.choreDue || p.count >= uint(len(p.conns)) {
		return false
	}
	p.conns[p.count] = &inst.link.commands
	p.count++
	return true
}

// Socket is what the host gave for the connection, or nil.
func (c *Conn) Socket() Socket { return c.socket }

// Pinged reports one of the PINGs of OnlyPings, and its PONG. SkippedPings must follow the last; if any
// is left out, Tick does instead.
func (c *Conn) Pinged(sent, answered Millis) {
	l := c.link
	s, inst := l.sentinel, l.users[0]
	s.now, l.lastPing = answered, sent
	inst.pingAnswered(OK)
	inst.due = min(inst.choreDue, inst.pingDeadline()+1)
	s.pings.due = min(s.pings.due, inst.due)
}

// SkippedPings reports the tick whose PINGs have all been reported.
func (s *Sentinel) SkippedPings(tick Millis) { s.lastTick, s.due = tick, s.pings.due }

// rests is true of an instance in good order that waits for nothing, and has its link to itself.
func (inst *instance) rests() bool {
	l := inst.link
	return l.pending == 0 && len(l.users) == 1 && inst.group.Renames == nil && inst.inGoodOrder()
}

// rest sets the due time of such an instance. Until its next chore, a visit could only send a PING.
func (inst *instance) rest() {
	chore := inst.nextChore() + 1
	inst.setDue(min(chore, inst.pingDeadline()+1))
	inst.choreDue = chore
}

// nextChore is the last moment at which neither a hello, INFO nor a new subscription is due.
func (inst *instance) nextChore() Millis {
	if inst.role == Peer {
		return inst.helloDeadline()
	}
	return min(inst.helloDeadline(), inst.infoDeadline(), inst.link.subscriptionDeadline())
}
