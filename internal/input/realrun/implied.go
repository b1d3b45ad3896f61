package realrun

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// implier adds to a journal the events that must have happened, and that no given log holds.
type implier struct {
	*run
	logged, journal []record.Entry
	master          string
	masters         map[string]bool  // so far
	epochs          map[string]int64 // by sentinel, as are the rest
	attempts        map[string]*attemptSoFar
	votes, news     map[string]*record.Entry // its last vote, and +config-update-from
	odown           map[string]bool
	voted           map[ballot]bool
}

type ballot struct {
	voter string
	epoch int64
}

type attemptSoFar struct {
	try               *sentinel.Event
	agreed            bool // it began in ODOWN
	answered, elected bool
}

// leadersEvents are those that only an elected leader logs.
var leadersEvents = []sentinel.EventKind{
	sentinel.ElectedLeader, sentinel.StateSelect, sentinel.SelectedReplica, sentinel.StateSendPromotion, sentinel.StateWaitPromotion,
	sentinel.PromotedReplica, sentinel.AbortNoGoodReplica, sentinel.AbortReplicaTimeout, sentinel.AbortMasterTimeout,
}

func (r *run) withImplied(logged []record.Entry) []record.Entry {
	m := implier{
		run: r, logged: logged, master: r.nodes[0].Name, masters: map[string]bool{r.nodes[0].Name: true}, epochs: map[string]int64{},
		attempts: map[string]*attemptSoFar{}, votes: map[string]*record.Entry{}, news: map[string]*record.Entry{}, odown: map[string]bool{}, voted: map[ballot]bool{},
	}
	for _, entry := range logged {
		if e := entry.Event; e != nil && e.Kind == sentinel.VoteForLeader {
			m.voted[ballot{entry.Node, e.Epoch}] = true
		}
	}
	for i := range logged {
		if logged[i].Event != nil {
			m.read(&logged[i], logged[i+1:])
		}
		m.journal = append(m.journal, logged[i])
	}
	return m.journal
}

// imply adds an event that follows from an entry.
func (m *implier) imply(from *record.Entry, node string, kind sentinel.EventKind, subject sentinel.Instance, epoch int64) *sentinel.Event {
	e := &sentinel.Event{Kind: kind, At: from.Wall, Group: from.Event.Group, Master: from.Event.Master, Subject: subject, Epoch: epoch}
	peer := m.Directory.Name(subject.Addr)
	if subject.Role == sentinel.Peer {
		peer = m.Directory.Owner(subject.ID)
	}
	m.journal = append(m.journal, record.Entry{
		At: from.At, Wall: from.Wall, Node: node, Kind: record.SentinelEvent, Role: sentinel.Peer,
		Peer: peer, Addr: subject.Addr, Event: e, Inferred: true, Line: from.Line,
	})
	return e
}

func (m *implier) read(entry *record.Entry, rest []record.Entry) {
	e, self := entry.Event, entry.Node
	master, leads := sentinel.Instance{Role: sentinel.Master, Addr: e.Master}, slices.Contains(leadersEvents, e.Kind)
	if m.attempts[self] == nil && (leads || e.Kind == sentinel.AbortNotElected) { // the log begins in the middle
		m.attempts[self] = &attemptSoFar{try: m.imply(entry, self, sentinel.TryFailover, master, m.epochs[self]), agreed: true}
	}
	a := m.attempts[self]
	if leads && !a.elected {
		m.elect(entry, a, master)
	}
	switch e.Kind {
	case sentinel.NewEpoch:
		m.epochs[self] = e.Epoch
	case sentinel.ODown, sentinel.ODownOver:
		m.odown[self] = e.Kind == sentinel.ODown
	case sentinel.TryFailover:
		e.Epoch, m.attempts[self] = m.epochs[self], &attemptSoFar{try: e, agreed: m.odown[self]}
	case sentinel.VoteForLeader:
		if m.votes[self] = entry; a != nil && a.try.Epoch == 0 {
			a.try.Epoch = e.Epoch
		}
	case sentinel.PeerVoted:
		if a != nil {
			a.answered = true
		}
		if cast := (ballot{entry.Peer, e.Epoch}); !m.voted[cast] {
			m.voted[cast] = true
			m.imply(entry, entry.Peer, sentinel.VoteForLeader, sentinel.Instance{Role: sentinel.Peer, ID: e.Why.Candidate}, e.Epoch)
		}
	case sentinel.PromotedReplica:
		m.master, m.masters[entry.Peer] = entry.Peer, true
	case sentinel.ConfigUpdateFrom:
		m.news[self] = entry
	case sentinel.SwitchMaster:
		m.readSwitch(entry, rest)
		m.attempts[self], m.votes[self], m.news[self], m.odown[self] = nil, nil, nil, false
	case sentinel.AbortNotElected, sentinel.AbortNoGoodReplica, sentinel.AbortReplicaTimeout, sentinel.AbortMasterTimeout, sentinel.Monitor:
		m.attempts[self] = nil
	default:
	}
}

// elect also tells how an attempt came about. One by command needs no ODOWN, and no votes unless it is coordinated.
func (m *implier) elect(entry *record.Entry, a *attemptSoFar, master sentinel.Instance) {
	elected := entry.Event
	if a.elected = true; elected.Kind != sentinel.ElectedLeader {
		elected = m.imply(entry, entry.Node, sentinel.ElectedLeader, master, a.try.Epoch)
	}
	switch commanded := a.try.Why != nil; {
	case commanded && a.answered && m.Plan.Version == sentinel.Valkey:
		a.try.Why = &sentinel.Reason{Coordinated: true}
	case commanded, !a.agreed && !a.answered && elected == entry.Event && m.loggedBefore(entry.Node, a.try):
		a.try.Why, elected.Why = &sentinel.Reason{Forced: true}, &sentinel.Reason{Forced: true}
	}
}

// loggedBefore reports whether a log began well before an event, so that an +odown would be in it.
func (m *implier) loggedBefore(node string, e *sentinel.Event) bool {
	i := slices.IndexFunc(m.logged, func(entry record.Entry) bool { return entry.Node == node })
	return m.logged[i].Wall < e.At-1000 || m.Logs.Nodes[m.byName[node].index].From < m.logged[i].At-time.Second
}

// readSwitch adds the promotion behind a switch, if the leader's log does not have it. The leader is
// whom the sentinel voted for, or else who brought the news.
func (m *implier) readSwitch(entry *record.Entry, rest []record.Entry) {
	e := entry.Event
	stale := m.Directory.Name(e.Master) != m.master && m.masters[entry.Peer]
	if entry.Peer == m.master || stale {
		return
	}
	for _, next := range rest { // the clocks may differ by a little
		if next.At > entry.At+time.Second {
			break
		} else if next.Event != nil && next.Event.Kind == sentinel.PromotedReplica && next.Peer == entry.Peer {
			return
		}
	}
	leader, epoch := entry.Node, m.epochs[entry.Node]
	if news := m.news[entry.Node]; news != nil {
		leader = news.Peer
	}
	if vote := m.votes[entry.Node]; vote != nil && vote.Event.Epoch == epoch && !m.HasLog(vote.Peer) && m.HasLog(leader) {
		leader = vote.Peer
	}
	m.imply(entry, leader, sentinel.PromotedReplica, sentinel.Instance{Role: sentinel.Replica, Addr: e.Subject.Addr}, cmp.Or(epoch, m.epochs[leader]))
	m.master, m.masters[entry.Peer] = entry.Peer, true
}
