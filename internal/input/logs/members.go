package logs

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// member is a node of an incident.
type member struct {
	record.LoggedNode
	sentinel bool
	excerpt  *excerpt // nil if its log was not given
}

// roster tells who is who in an incident.
type roster struct {
	excerpts []*excerpt
	members  []*member
	master   *member // at the start
	data     map[sentinel.Addr]*member
	peers    map[sentinel.Addr]*member
	ids      map[sentinel.ID]*member
	clones   [][2]*member // that run at once under one id
}

func newRoster(excerpts []*excerpt, onlyGroup bool) *roster {
	r := &roster{excerpts: excerpts, data: map[sentinel.Addr]*member{}, peers: map[sentinel.Addr]*member{}, ids: map[sentinel.ID]*member{}}
	var unknown []*excerpt
	for _, x := range excerpts {
		if x.sentinel && !r.identify(x) {
			unknown = append(unknown, x)
		}
	}
	for _, x := range excerpts {
		for i := range x.lines {
			r.meet(&x.lines[i])
		}
	}
	r.matchSentinels(unknown)
	r.matchDataNodes(onlyGroup)
	r.excerpts = slices.DeleteFunc(r.excerpts, func(x *excerpt) bool { return x.member == nil })
	return r
}

func (r *roster) add(isSentinel bool) *member {
	m := &member{sentinel: isSentinel}
	r.members = append(r.members, m)
	return m
}

func (m *member) wrote(x *excerpt) { m.excerpt, x.member = x, m }

// beforeOwnVote is what may come between +try-failover and the vote. A forced failover votes at the next tick,
// after that tick's checks.
var beforeOwnVote = []sentinel.EventKind{"", sentinel.SDown, sentinel.SDownOver, sentinel.ODown, sentinel.ODownOver}

// identify gives a sentinel's log its member, if the log has its id: from its start, or from its vote for itself.
func (r *roster) identify(x *excerpt) bool {
	others, trying := x.peersNamed(), false
	for i := range x.lines {
		e := &x.lines[i].event
		if e.Kind == sentinel.VoteForLeader && trying && !others[sentinel.Instance{ID: e.Subject.ID}] && x.ids == nil {
			x.ids = append(x.ids, e.Subject.ID)
		}
		trying = e.Kind == sentinel.TryFailover || trying && slices.Contains(beforeOwnVote, e.Kind)
	}
	if len(x.ids) == 0 {
		return false
	}
	m := r.add(true)
	m.wrote(x)
	for _, m.ID = range x.ids {
		if first := r.ids[m.ID]; first != nil && first != m {
			r.clones = append(r.clones, [2]*member{first, m})
		} else {
			r.ids[m.ID] = m
		}
	}
	return true
}

// peersNamed gives the ids and the addresses that a log shows to be of other sentinels.
func (x *excerpt) peersNamed() map[sentinel.Instance]bool {
	named := map[sentinel.Instance]bool{}
	for i := range x.lines {
		if e := &x.lines[i].event; e.Subject.Role == sentinel.Peer && e.Kind != sentinel.VoteForLeader {
			named[sentinel.Instance{ID: e.Subject.ID}], named[sentinel.Instance{Addr: e.Subject.Addr}] = true, true
		}
	}
	delete(named, sentinel.Instance{})
	return named
}

// meet makes members of the nodes that a sentinel's line names.
func (r *roster) meet(own *line) {
	e := &own.event
	if e.Master.Host != "" && (e.Subject.Role == sentinel.Master || e.Master.Port != 0) { // or the line was cut short
		r.dataNode(e.Master)
	}
	if e.Subject.Role != 0 {
		r.of(e.Subject)
	}
	if e.Kind == sentinel.PeerVoted {
		r.of(sentinel.Instance{Role: sentinel.Peer, ID: own.candidate})
	}
}

func (r *roster) dataNode(addr sentinel.Addr) *member {
	if r.data[addr] == nil {
		r.data[addr] = r.add(false)
		r.data[addr].Addr = addr
	}
	return r.data[addr]
}

// of gives the member that an event is about. A new id at a known address is that sentinel, restarted.
func (r *roster) of(who sentinel.Instance) *member {
	if who.Role != sentinel.Peer {
		return r.dataNode(who.Addr)
	}
	m := r.ids[who.ID]
	if there := r.peers[who.Addr]; m == nil && there != nil && (who.ID.IsZero() || who.Addr.Port != 0 && !isMasked(who.Addr.Host)) {
		m = there
	} else if m == nil {
		m = r.add(true)
	}
	if !who.ID.IsZero() && r.ids[who.ID] == nil {
		m.ID, r.ids[who.ID] = who.ID, m
	}
	if who.ID.IsZero() || who.Addr.Host != "" && (who.Addr.Port != 0 || m.Addr.Host == "") {
		m.Addr, r.peers[who.Addr] = who.Addr, m
	}
	return m
}

// orderer gives the sentinel whose id begins as a data node has logged it, or nil.
func (r *roster) orderer(own *line) *member {
	const digits = 4 // bytes
	if own.id.IsZero() || own.stage > 0 {
		return nil
	}
	for _, id := range slices.SortedFunc(maps.Keys(r.ids), func(a, b sentinel.ID) int { return bytes.Compare(a[:], b[:]) }) {
		if m := r.ids[id]; bytes.Equal(id[:digits], own.id[:digits]) {
			m.Addr.Host = cmp.Or(m.Addr.Host, own.orderer)
			return m
		}
	}
	return r.of(sentinel.Instance{Role: sentinel.Peer, ID: own.id, Addr: sentinel.Addr{Host: own.orderer}})
}

// matchSentinels gives each log that lacks its id to a sentinel which the others name and it does not.
func (r *roster) matchSentinels(unknown []*excerpt) {
	options := map[*excerpt][]*member{}
	for _, x := range unknown {
		named := map[*member]bool{}
		for i := range x.lines {
			if subject := x.lines[i].event.Subject; subject.Role == sentinel.Peer {
				named[r.of(subject)] = true
			}
		}
		options[x] = slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool {
			return !m.sentinel || m.excerpt != nil || named[m] || x.own.Port != 0 && m.Addr.Port != 0 && m.Addr.Port != x.own.Port
		})
	}
	taken := func(m *member) bool { return m.excerpt != nil && !m.Guessed }
	for len(unknown) > 0 {
		for _, x := range unknown {
			options[x] = slices.DeleteFunc(options[x], taken)
		}
		slices.SortStableFunc(unknown, func(a, b *excerpt) int { return len(options[a]) - len(options[b]) })
		x := unknown[0]
		if i := slices.IndexFunc(options[x], func(m *member) bool { return m.excerpt == nil }); i >= 0 {
			options[x][i].wrote(x)
			x.member.Guessed = len(options[x]) > 1 || !r.mustBe(x, x.member)
		} else {
			r.add(true).wrote(x)
		}
		unknown = unknown[1:]
	}
}

// mustBe reports whether a log is surely that of the only sentinel left for it. It could also be of one that
// no line names, unless a sentinel has listed its peers, or each has a port of its own.
func (r *roster) mustBe(x *excerpt, m *member) bool {
	samePort := func(other *member) bool { return other.sentinel && other.Addr.Port == x.own.Port }
	otherPort := func(other *member) bool { return other.sentinel && other.Addr.Port != 0 && !samePort(other) }
	if x.own.Port != 0 && samePort(m) && slices.ContainsFunc(r.members, otherPort) {
		return true
	}
	return slices.ContainsFunc(r.excerpts, func(other *excerpt) bool {
		return slices.ContainsFunc(other.lines, func(own line) bool { return own.event.Kind == sentinel.NewPeer && r.of(own.event.Subject) == m })
	})
}
