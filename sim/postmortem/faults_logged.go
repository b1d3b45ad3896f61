package postmortem

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// The faults here have lines of their own, and need no sentinel to have lost sight of anything.

// endsThen reports whether one of the faults brings a node back at about some time.
func endsThen(faults []fault, node string, when window) bool {
	return slices.ContainsFunc(faults, func(f fault) bool {
		return slices.Contains(f.nodes, node) && f.toIn.last != record.Never && f.toIn.meets(when) && f.action() != scenarios.Partition
	})
}

// restarts are the starts and ends of processes that were not marked down for it.
func (s *sight) restarts(known []fault) (faults []fault) {
	for _, m := range s.marks {
		node, when := m.Node, exactly(m.At)
		switch {
		case m.kind == sentinel.Reboot && s.loggedFrom(m.Peer) > m.At: // it is seen in the next INFO
			node, when = m.Peer, window{m.At - infoPeriod, m.At}
		case m.kind != started:
			continue
		}
		if endsThen(known, node, when) || endsThen(faults, node, when) {
			continue
		}
		f := fault{nodes: []string{node}, ways: []way{{action: scenarios.Restart}}, fromIn: when, toIn: when, evidence: m.line}
		since := max(when.first-s.downAfter-pingPeriod, s.logOf[node].within(0, when.first-tick).of(started).lastAt())
		if end := s.endOfProcess(node, window{since, when.last}); end.Entry != nil {
			f.ways, f.fromIn, f.toIn.first = []way{{action: endedBy(end)}}, exactly(end.At), max(when.first, end.At)
		}
		faults = append(faults, f)
	}
	for _, end := range s.all.within(s.start, s.end).of(stopped, refused) {
		node := end.Node
		if end.kind == refused {
			node = end.Peer
		}
		if slices.Contains(slices.Concat(s.data, s.sentinels), node) && !slices.ContainsFunc(slices.Concat(known, faults), func(f fault) bool {
			return slices.Contains(f.nodes, node) && f.fromIn.first-pingPeriod <= end.At && end.At-pingPeriod <= f.toIn.last
		}) {
			faults = append(faults, fault{nodes: []string{node}, ways: []way{{action: endedBy(end)}}, fromIn: exactly(end.At), toIn: exactly(record.Never), evidence: end})
		}
	}
	return faults
}

func (ls lines) lastAt() time.Duration {
	if len(ls) == 0 {
		return 0
	}
	return ls.last().At
}

// joins are the nodes of which a sentinel that had been running first heard during the incident.
func (s *sight) joins() (faults []fault) {
	for _, node := range slices.Concat(s.data[1:], s.sentinels) {
		about, own := s.all.about(node), s.logOf[node]
		if len(about) == 0 || about[0].At < s.start || about[0].At > s.end || about[0].kind != sentinel.NewPeer && about[0].kind != sentinel.NewReplica {
			continue
		}
		news, when := about[0], window{about[0].At - 2*pingPeriod, about[0].At}
		if len(own) > 0 {
			when = exactly(own[0].At)
		}
		listed := s.logOf[news.Node].within(news.At-infoPeriod-tick, news.At).of(started, sentinel.SwitchMaster, sentinel.ResetMaster)
		if len(listed) == 0 && (len(own) == 0 || own[0].kind == started && own[0].At > news.At-2*infoPeriod) {
			faults = append(faults, fault{nodes: []string{node}, ways: []way{{action: scenarios.Join}}, fromIn: when, toIn: when, evidence: news})
		}
	}
	return faults
}

var midFailover = []sentinel.EventKind{sentinel.StateSelect, sentinel.StateSendPromotion, sentinel.StateWaitPromotion, sentinel.StateReconf, sentinel.ReconfSent}

// tilts gives a freeze or a step of the clock for each +tilt. A freeze that nobody marked was short.
func (s *sight) tilts(known []fault) (faults []fault) {
	const shortest = 2200 * time.Millisecond
	for _, l := range s.all.within(s.start, s.end).of(sentinel.Tilt) {
		if endsThen(known, l.Node, exactly(l.At)) {
			continue
		}
		f := fault{nodes: []string{l.Node}, toIn: exactly(l.At), evidence: l}
		f.fromIn = window{l.At - max(shortest, s.downAfter-tick), l.At - shortest}
		if last := s.logOf[l.Node].within(0, l.At-shortest).last(); slices.Contains(midFailover, last.kind) { // it would have gone on at once
			f.fromIn = window{last.At, min(last.At+pingPeriod, f.fromIn.last)}
		}
		f.ways = []way{{action: scenarios.Pause}, {action: scenarios.ClockJump, by: shortest}}
		if stepped := s.logOf[l.Node].within(l.At-pingPeriod, l.At+tick).of(clockStepped); len(stepped) > 0 {
			f.ways = []way{{action: scenarios.ClockJump, by: (time.Duration(stepped[0].Count) * time.Millisecond).Round(tick / 3)}}
		} else if s.downAfter < shortest+tick && len(s.observers) > 1 {
			slices.Reverse(f.ways)
		}
		faults = append(faults, f)
	}
	return faults
}

// commands are what an operator sent.
func (s *sight) commands() (faults []fault) {
	group := s.h.Plan.Groups[0].Name
	add := func(l line, node string, when window, words ...string) {
		faults = append(faults, fault{nodes: []string{node}, ways: []way{{action: scenarios.Command, command: redistext.Join(words...)}}, fromIn: when, toIn: when, evidence: l})
	}
	for _, l := range s.all.within(s.start, s.end) {
		switch now := exactly(l.At); {
		case l.kind == sentinel.TryFailover && s.isForced(l):
			add(l, l.Node, now, "SENTINEL", "FAILOVER", group)
		case l.kind == sentinel.TryFailover && s.isCoordinated(l):
			add(l, l.Node, now, "SENTINEL", "FAILOVER", group, "COORDINATED")
		case l.kind == sentinel.ConfigUpdateFrom && s.forcedElsewhere(l):
			add(l, l.Peer, window{l.At - 2*pingPeriod, l.At - tick}, "SENTINEL", "FAILOVER", group)
		case l.kind == sentinel.ResetMaster:
			add(l, l.Node, now, "SENTINEL", "RESET", group)
		case l.kind == becameMaster && l.Text == record.Operator:
			add(l, l.Node, now, "REPLICAOF", "NO", "ONE")
		case l.kind == sentinel.ConvertToReplica && s.isStray(l):
			add(l, l.Peer, window{l.At - redial - infoPeriod, l.At - redial}, "REPLICAOF", "NO", "ONE")
		case l.kind == becameReplica && l.Text == record.Operator && slices.Contains(s.data, l.Peer):
			add(l, l.Node, now, "REPLICAOF", l.Peer, "6379")
		}
	}
	return faults
}

// isStray reports whether a node that is told to become a replica had, by these logs, no reason to be a master.
func (s *sight) isStray(order line) bool {
	before := s.all.within(0, order.At)
	reasons := before.about(order.Peer).of(sentinel.SelectedReplica, sentinel.SwitchMaster, sentinel.Reboot, sentinel.SDown, sentinel.ConvertToReplica)
	return order.Peer != s.data[0] && slices.Contains(s.data, order.Peer) && s.loggedFrom(order.Peer) > order.At && reasons[0] == order &&
		len(before.of(sentinel.VoteForLeader)) == 0
}

// forcedElsewhere reports whether the first news of a failover shows that a sentinel with no log was
// told to make it. Had it held an election, it would have asked this one, which was in touch with it.
func (s *sight) forcedElsewhere(news line) bool {
	recent := s.all.within(max(news.At-time.Minute, s.logOf[news.Node].within(0, news.At-tick/10).of(sentinel.SwitchMaster, sentinel.PromotedReplica).lastAt()), news.At)
	return slices.Contains(s.sentinels, news.Peer) && !s.h.HasLog(news.Peer) && s.all.within(news.At-pingPeriod, news.At).of(sentinel.ConfigUpdateFrom)[0] == news &&
		len(s.logOf[news.Node].within(news.At-infoPeriod, news.At).of(sentinel.NewEpoch)) > 0 &&
		len(recent.of(sentinel.VoteForLeader).about(news.Peer)) == 0 && len(s.logOf[news.Node].within(news.At-infoPeriod, news.At).of(started)) == 0 &&
		!slices.ContainsFunc(s.gaps, func(g *gap) bool {
			// A mark that stayed without a quorum for long shows that the others still saw the master.
			alone := g.marked.At < news.At-3*pingPeriod && len(recent.of(sentinel.ODown)) == 0 && !s.h.Unknown.Votes
			return (g.subject == news.Peer || g.subject == s.masterAt(news.At-1) && !alone) && g.from.first < news.At && g.to.last > news.At-infoPeriod
		})
}
