package sentinel

import (
	"cmp"
	"math"
	"slices"
)

// The shortcuts files hold all that is done only for speed. None of it changes what a sentinel does, and
// tests show that by turning it off. The protocol's part is to call changed, on a group or a link, when it
// changes one outside the instance's own visit.

type sentinelShortcuts struct {
	due       Millis // no tick before this has anything to do
	waiting   int    // instances that are due onReply
	thorough  bool
	pings     pingsOnly
	greetings [3]*Args
	saved     Config
	unsaved   []*group // changed since the last save
	regrouped bool     // a group came or went since the last save
}

type groupShortcuts struct {
	due        Millis // the earliest of its instances'
	peersDue   Millis // and of its peers'
	hello      *Hello // the last one sent
	heard      heardHellos
	unsaved    bool
	hasAnswers bool  // some peer's answer is stored, and will have to expire
	savedAt    int32 // its index in the saved config
}

// rareGroupShortcuts stand apart, since with many groups the time goes to waiting for memory. For that reason
// too, a group and a link begin with the fields that each PING and hello needs.
type rareGroupShortcuts struct {
	heardByName heardHellos
	ask         *Args // the last one sent
}

type linkShortcuts struct {
	anyDown bool      // some user may be SDOWN
	pinger  *instance // of several users, the one that was first to send a PING when that was due
}

type instanceShortcuts struct {
	due  Millis // no visit before this would do anything
	sent *Hello // the last hello sent over the present connection
	// downUntil is how long an instance that is down has nothing to be judged or closed, unless it is woken.
	downUntil Millis
	choreDue  Millis // of one that rests; else 0
}

// VisitEverything turns the shortcuts off. That is slower and must change nothing.
func (s *Sentinel) VisitEverything() { s.thorough = true }

// Changes.

// changed follows a change of settings.
func (s *Sentinel) changed() {
	for _, g := range s.groups {
		g.changed()
	}
}

func (g *group) changed() {
	g.hello = nil
	clear(g.heard)
	clear(g.heardByName)
	for inst := range g.instances {
		inst.changed()
	}
	if !g.unsaved {
		g.unsaved, g.sentinel.unsaved = true, append(g.sentinel.unsaved, g)
	}
}

// changed also hands a pinger's work back to the link's other users.
func (inst *instance) changed() {
	if inst.wake(); inst.link.pinger == inst {
		inst.link.changed()
	}
}

func (l *link) changed() {
	l.anyDown, l.pinger = false, nil
	for _, inst := range l.users {
		inst.sent = nil // the local address may be another now
		inst.wake()
	}
}

// beforeReply looks for what a reply can change for the link's other users: they may send again, or be
// up again, or be due sooner because the clock has stepped back.
func (l *link) beforeReply() {
	if l.full() || l.anyDown || l.sentinel.now < l.lastReply {
		l.changed()
	}
}

func (inst *instance) afterReply(kind RequestKind) {
	if kind == AskPeer {
		inst.group.hasAnswers = true
		inst.group.master.wake()
	}
	if inst.rests() {
		inst.rest()
	} else {
		inst.setDue(inst.nextVisit())
	}
}

// Sleeping through idle ticks.

const (
	endOfTime Millis = math.MaxInt64
	// onReply is the due time of an instance in good order that waits for a reply. That reply will set
	// its real due time, as a rule before the next tick; if it has not, that tick visits the instance.
	onReply Millis = -1
)

// sooner is min, but passes over onReply.
func sooner(a, b Millis) Millis { return Millis(min(uint64(a), uint64(b))) }

// Due is a time before which no tick has anything to do. It may change in any call. A host may leave
// such ticks out, provided that it reports the last of them to SkippedTicks.
func (s *Sentinel) Due() Millis {
	if s.waiting > 0 {
		return 0
	}
	return s.due
}

// SkippedTicks reports ticks that were left out, by the time of the last.
func (s *Sentinel) SkippedTicks(lastTick Millis) { s.lastTick = lastTick }

func (s *Sentinel) visitsEverything() bool {
	// With so short a trigger, any tick could be the one that starts TILT.
	return s.tilt || s.thorough || s.periods.TiltTrigger <= 2*tickIntervals[0]
}

// visitGroups is visitAll without the visits that would do nothing.
func (s *Sentinel) visitGroups() (ended *group) {
	if s.visitsEverything() {
		s.changed()
		s.due = 0
		return s.visitAll()
	}
	if s.now < s.Due() {
		return nil
	}
	s.due = endOfTime
	anyWaiting := s.waiting > 0
	for _, g := range s.groups {
		if s.now >= g.due || anyWaiting || s.blockedInTick() {
			if g.visitDue(anyWaiting); g.failover.state == UpdateConfig {
				ended = g
			}
		}
		s.due = min(s.due, g.due)
	}
	return ended
}

// blockedInTick is true once a look-up has moved the time on. A PING may then fall due at any user of its link.
func (s *Sentinel) blockedInTick() bool { return s.now != s.lastTick }

func (g *group) visitDue(anyWaiting bool) {
	s, wasTroubled := g.sentinel, g.troubled()
	if s.now >= g.master.due {
		g.master.visit()
	}
	// How often replicas are polled depends on the master's state.
	everything := wasTroubled || g.troubled()
	g.due = sooner(endOfTime, g.master.due)
	for _, inst := range g.replicas {
		if everything || s.now >= inst.due {
			inst.visit()
		}
		g.due = sooner(g.due, inst.due)
	}
	if everything || anyWaiting || s.now >= g.peersDue || s.blockedInTick() {
		g.peersDue = endOfTime
		for _, inst := range g.peers {
			if everything || s.now >= inst.due || s.blockedInTick() {
				inst.visit()
			}
			g.peersDue = sooner(g.peersDue, inst.due)
		}
	}
	g.due = min(g.due, g.peersDue)
}

func (inst *instance) visit() {
	g := inst.group
	inst.stopWaiting()
	inst.choreDue = 0
	if g.sentinel.now < inst.downUntil {
		if inst.due = 0; !inst.sendPeriodic() {
			inst.due = inst.nextVisit()
		}
		return
	}
	l, routine, lastPing := inst.link, inst.inGoodOrder(), inst.link.lastPing
	sent := inst.contact()
	if routine && l.lastPing != lastPing && l.pinger == nil && len(l.users) > 1 && !g.sentinel.blockedInTick() {
		l.pinger = inst
	}
	if sent && routine {
		inst.due = onReply
		g.sentinel.waiting++
		return
	}
	if inst.judge(); inst.role == Master && g.hasAnswers {
		g.hasAnswers = slices.ContainsFunc(g.peers, func(peer *instance) bool { return peer.answer.Down || !peer.answer.Vote.IsZero() })
	}
	if inst.due = inst.nextVisit(); inst.sdown && inst.role != Master && l.waitingSince != 0 && !l.disconnected {
		if inst.downUntil = inst.silenceDeadline(); inst.role != Peer {
			inst.downUntil = min(inst.downUntil, l.subscriptionDeadline())
		}
	}
}

// inGoodOrder means that there is nothing to close and nothing to judge.
func (inst *instance) inGoodOrder() bool {
	l := inst.link
	return !l.disconnected && l.waitingSince == 0 && !inst.sdown && !inst.needsEveryTick() &&
		(inst.role == Peer || l.sentinel.now <= l.subscriptionDeadline())
}

// needsEveryTick is true of a master about which any tick may have something to decide.
func (inst *instance) needsEveryTick() bool {
	g := inst.group
	return inst.role == Master && (inst.sdown || g.troubled() || g.hasAnswers || inst.rebooted || inst.reportedRole != Master)
}

// nextVisit is the earliest time at which a visit could do anything. Too early is harmless.
func (inst *instance) nextVisit() Millis {
	g, l := inst.group, inst.link
	if inst.sdown {
		l.anyDown = true
	}
	switch {
	case inst.needsEveryTick():
		return 0
	case l.disconnected:
		return inst.nextVisitUnconnected()
	case inst.sdown && l.waitingSince == 0:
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
	if !inst.leavesPings() {
		last = min(last, inst.pingDeadline())
	}
	return min(last, inst.nextChore()) + 1
}

// nextVisitUnconnected: a link with no socket at all has only to be dialled again, and to go down.
func (inst *instance) nextVisitUnconnected() Millis {
	l := inst.link
	if l.commands.socket != nil || l.hellos.socket != nil {
		return 0
	}
	dial := l.lastDial + l.sentinel.periods.Ping
	if inst.sdown {
		return dial
	}
	return min(dial, cmp.Or(l.waitingSince, l.lastValid)+inst.group.DownAfter+1)
}

// leavesPings is true if another user of the link has the same PING period and is visited first.
func (inst *instance) leavesPings() bool {
	pinger := inst.link.pinger
	return pinger != nil && pinger != inst && pinger.pingPeriod() == inst.pingPeriod()
}

// wake has the next tick visit the instance.
func (inst *instance) wake() { inst.setDue(0) }

func (inst *instance) setDue(due Millis) {
	g := inst.group
	inst.stopWaiting()
	inst.downUntil, inst.choreDue = 0, 0
	inst.due, g.due, g.sentinel.due = due, min(g.due, due), min(g.sentinel.due, due)
	if inst.role == Peer {
		g.peersDue = min(g.peersDue, due)
	}
}

func (inst *instance) stopWaiting() {
	if inst.due == onReply {
		inst.due = 0
		inst.group.sentinel.waiting--
	}
}
