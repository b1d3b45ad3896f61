package postmortem

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// fault is something that the evidence proposes. The search picks its way and its times.
type fault struct {
	nodes        []string
	ways         []way // that the lines do not rule out, the likeliest first
	fromIn, toIn window
	evidence     line

	way      int
	from, to time.Duration   // to is Never if it lasts
	boot     int             // in boots
	changes  []networkChange // of a poor network, between from and to
}

// way is one way for a fault to come about.
type way struct {
	action  scenarios.Action
	from    []string // the other side of a partition
	by      time.Duration
	command string
	quality scenarios.Quality // of a poor network
}

func (f *fault) action() scenarios.Action { return f.ways[f.way].action }

// separates reports whether the fault keeps one node from another.
func (f *fault) separates(observer, subject string) bool {
	w := f.ways[f.way]
	beyond := func(name string) bool {
		return slices.Contains(w.from, name) || slices.Contains(w.from, scenarios.Others) && !slices.Contains(f.nodes, name)
	}
	if w.action == scenarios.Partition {
		return slices.Contains(f.nodes, subject) && beyond(observer) || slices.Contains(f.nodes, observer) && beyond(subject)
	}
	return slices.Contains(f.nodes, subject)
}

// faults explains the gaps with as few faults as it can: first nodes that all lost sight of, then cuts
// for what is left. Restarts, TILT and commands have lines of their own.
func (s *sight) faults(join bool) []fault {
	var faults []fault
	logins, left := s.wrongLogins()
	for _, g := range slices.Clone(left) {
		if !slices.ContainsFunc(faults, func(f fault) bool {
			return f.nodes[0] == g.subject && f.fromIn.first <= g.from.last+tick && g.from.last < f.toIn.last
		}) {
			if f, ok := s.outage(g); ok {
				faults, left = append(faults, f), unexplained(left, &f)
			}
		}
	}
	faults = append(faults, s.joins()...)
	faults = slices.Concat(faults, s.restarts(faults), s.tilts(faults))
	if join {
		faults = together(faults)
	}
	for len(left) > 0 && len(faults) < mostFaults {
		f := s.cut(left)
		faults, left = append(faults, f), unexplained(left, &f)
		slices.SortStableFunc(left, func(a, b *gap) int { return cmp.Compare(a.from.last, b.from.last) })
	}
	faults = slices.Concat(faults, logins, s.commands())
	for i := range faults {
		faults[i].pickTimes()
	}
	return inOrder(faults)[:min(len(faults), mostFaults)]
}

func inOrder(faults []fault) []fault {
	slices.SortStableFunc(faults, func(a, b fault) int { return cmp.Compare(a.from, b.from) })
	return faults
}

const mostFaults = 40

// pickTimes starts with the usual delays: a silent node is missed at the next PING, a dead process at once.
func (f *fault) pickTimes() {
	f.from, f.to = max(f.fromIn.first, f.fromIn.last-tick/2), f.toIn.last
	if f.to != record.Never && f.action() != scenarios.Pause {
		f.to = max(f.toIn.first, f.to-tick)
	}
	f.to = max(f.to, f.from)
}

// unexplained gives the gaps, and the parts of gaps, that a fault does not account for.
func unexplained(gaps []*gap, f *fault) (left []*gap) {
	for _, g := range gaps {
		rest := *g
		switch begun, outlasts := f.fromIn.first <= g.from.last+tick, g.to.first-tick > f.toIn.last; {
		case !f.separates(g.observer, g.subject) || f.toIn.last < g.from.first || g.to.last < f.fromIn.first:
		case begun && !outlasts:
			continue
		case begun:
			rest.from.last = max(g.from.last, f.toIn.last)
		case !outlasts:
			rest.to.first = f.fromIn.last
		}
		left = append(left, &rest)
	}
	return left
}

// outage makes a fault of a gap if no sentinel could see its node.
func (s *sight) outage(g *gap) (fault, bool) {
	node, from := g.subject, g.from.last
	f := fault{nodes: []string{node}, fromIn: g.from, toIn: g.to, evidence: g.marked}
	brief := g.to.last-g.marked.At < pingPeriod // the others may have missed it, by the phase of their PINGs
	var seen []*gap
	for _, observer := range s.observers {
		if other := s.gapAt(observer, node, from); other != nil {
			seen = append(seen, other)
		} else if !brief && !s.mayHaveLost(observer, node, g) {
			return f, false
		}
	}
	for _, other := range seen {
		f.fromIn.first, f.toIn.last = min(max(f.fromIn.first, other.from.first), from), min(f.toIn.last, other.to.last)
	}
	for _, other := range seen {
		if other.to.first <= f.toIn.last {
			f.toIn.first = max(f.toIn.first, other.to.first)
		}
	}
	f.toIn.first = min(f.toIn.first, f.toIn.last)
	f.ways = s.waysOut(&f, g, seen, brief)
	return f, len(f.ways) > 0
}

// waysOut lists how a node can have been out of everybody's reach, and narrows the times by the lines
// that tell. It gives none for a sentinel that went on logging: that one was cut off, and says from whom.
func (s *sight) waysOut(f *fault, g *gap, seen []*gap, brief bool) (ways []way) {
	node, own := f.nodes[0], s.logOf[f.nodes[0]]
	isSentinel, hasLog := slices.Contains(s.sentinels, node), s.loggedFrom(node) <= max(f.fromIn.last, 0)
	until := min(f.toIn.last, s.end+time.Second)
	back := own.within(f.fromIn.last, until+tick).where(func(l line) bool { return l.kind == started || l.kind == sentinel.Tilt })
	if len(back) > 0 {
		f.toIn, until = exactly(back[0].At), back[0].At
	}
	active := len(own.within(f.fromIn.last+pingPeriod, min(f.toIn.first, until)-tick).where(func(l line) bool { return l.kind != stopped && l.kind != clockStepped })) > 0
	if isSentinel && (active || len(own.within(g.marked.At-pingPeriod, until-tick).of(sentinel.SDown)) > 0) {
		return nil
	}
	returned := f.toIn.last != record.Never
	rebooted := returned && len(s.all.within(f.toIn.first, until+infoPeriod).about(node).of(sentinel.Reboot)) > 0
	restarted := len(back) > 0 && back[0].kind == started || rebooted && !hasLog
	wouldShow := hasLog || !isSentinel && slices.ContainsFunc(seen, func(g *gap) bool { return !g.wasReset })
	died := !active && (restarted || !returned || !wouldShow)
	if end := s.endOfProcess(node, window{f.fromIn.first - pingPeriod, f.fromIn.last + pingPeriod}); end.Entry != nil && died {
		f.fromIn, f.evidence = exactly(end.At), end
		return []way{{action: endedBy(end)}}
	}
	add := func(possible bool, action scenarios.Action, from ...string) {
		if possible {
			ways = append(ways, way{action: action, from: from})
		}
	}
	// All miss a dead process within a tick, as its host refuses them. Silence they notice at their next PING.
	crashed, atOnce := died && !s.partnerLogs(node, f.fromIn.last), !slices.ContainsFunc(seen, func(other *gap) bool {
		return other.from.first > g.from.first-tick && other.from.last > g.from.last+tick/2
	})
	add(crashed && atOnce, scenarios.Crash)
	add(died && (!returned || restarted), scenarios.PowerOff)
	frozen := !restarted && !active && (!isSentinel || !hasLog || !returned || brief || len(back) > 0)
	add(frozen && brief, scenarios.Pause)
	add(!restarted && (!isSentinel || !hasLog || g.marked.At > s.end-pingPeriod) && len(back) == 0, scenarios.Partition, scenarios.Others)
	add(frozen && !brief, scenarios.Pause)
	add(died && returned && !restarted, scenarios.PowerOff)
	add(crashed && !atOnce, scenarios.Crash)
	if losers := observersOf(seen); !restarted && len(losers) > 0 && len(losers) < len(s.sentinels)-oneIf(isSentinel) || len(losers) == 1 && !restarted {
		add(true, scenarios.Partition, losers...)
	}
	add(len(ways) == 0 && !isSentinel, scenarios.Partition, scenarios.Others)
	return ways
}

// lateQuorum is for a master that was marked down long before there was a quorum or an election.
// Sentinels with no log can have lost it only then.
func (s *sight) lateQuorum() (fault, bool) {
	unlogged := slices.DeleteFunc(slices.Clone(s.sentinels), s.h.HasLog)
	signs := s.all.within(s.start, s.end).of(sentinel.ODown, sentinel.VoteForLeader)
	if len(signs) == 0 || len(unlogged) == 0 {
		return fault{}, false
	}
	first, master := signs[0], s.masterAt(signs[0].At)
	marked := s.all.within(0, first.At).about(master).of(sentinel.SDown, sentinel.SDownOver).last()
	if marked.kind != sentinel.SDown || marked.At > first.At-2*pingPeriod {
		return fault{}, false
	}
	lost := first.At - s.downAfter
	f := fault{nodes: []string{master}, fromIn: window{lost - 2*pingPeriod, lost}, toIn: exactly(record.Never), evidence: first}
	if back := s.all.within(first.At, s.end).about(master).of(sentinel.SDownOver); len(back) > 0 {
		f.toIn = window{max(first.At, back[0].At-redial), back[0].At}
	}
	if votes := signs.of(sentinel.VoteForLeader); len(votes) > 0 && slices.Contains(unlogged, votes[0].Peer) && len(unlogged) > 1 {
		f.ways = []way{{action: scenarios.Partition, from: []string{votes[0].Peer}}}
	}
	f.ways = append(f.ways, way{action: scenarios.Partition, from: unlogged})
	f.pickTimes()
	return f, true
}

func observersOf(gaps []*gap) (observers []string) {
	for _, g := range gaps {
		observers = append(observers, g.observer)
	}
	return observers
}

// endOfProcess finds a line that shows that a process ended: its own last words, or a connection that its host closed.
func (s *sight) endOfProcess(node string, when window) line {
	near := s.all.within(when.first, when.last)
	for _, l := range slices.Concat(near.of(stopped), near.of(linkDown, replicaLost, refused)) {
		ordered := len(near.within(l.At-tick, l.At+tick).of(becameMaster, becameReplica, sentinel.StateWaitPromotion, sentinel.ReconfSent)) > 0
		if l.kind == stopped && l.Node == node || l.kind != stopped && l.Peer == node && l.Text != "repl-timeout" && (l.kind == refused || !ordered) {
			return l
		}
	}
	return line{}
}

func endedBy(end line) scenarios.Action {
	if end.kind == stopped && end.Text == string(scenarios.Stop) {
		return scenarios.Stop
	}
	return scenarios.Crash
}

// partnerLogs reports whether the other end of a data node's replication has a log, which would show a closed connection.
func (s *sight) partnerLogs(node string, at time.Duration) bool {
	master := s.masterAt(at)
	return slices.Contains(s.data, node) && slices.ContainsFunc(s.data, func(other string) bool {
		return other != node && (node == master || other == master) && s.h.HasLog(other) &&
			!slices.ContainsFunc(s.gaps, func(g *gap) bool { return (g.subject == other || g.subject == node) && g.from.last < at-pingPeriod })
	})
}

// together makes one fault of those that can have begun and ended at the same times in the same way.
func together(faults []fault) (joined []fault) {
	for _, f := range faults {
		var common []way
		i := slices.IndexFunc(joined, func(other fault) bool {
			common = slices.DeleteFunc(slices.Clone(other.ways), func(w way) bool {
				return !slices.ContainsFunc(f.ways, func(v way) bool { return v.action == w.action && v.by == w.by && slices.Equal(v.from, w.from) })
			})
			return len(common) > 0 && other.fromIn.meets(f.fromIn) && other.toIn.meets(f.toIn) && !slices.Contains(other.nodes, f.nodes[0])
		})
		if i < 0 {
			joined = append(joined, f)
			continue
		}
		j := &joined[i]
		j.nodes, j.ways, j.fromIn, j.toIn = append(j.nodes, f.nodes...), common, j.fromIn.narrowed(f.fromIn), j.toIn.narrowed(f.toIn)
		if cut := slices.IndexFunc(common, func(w way) bool { return w.action == scenarios.Partition }); cut > 0 && j.toIn.last != record.Never {
			common[0], common[cut] = common[cut], common[0] // several nodes seldom go and come back together
		}
	}
	return joined
}

// cut makes a partition of the first gap. One side is what its sentinel lost then. The other is that
// sentinel, and either all the nodes that can have been with it or only those that must have been.
func (s *sight) cut(gaps []*gap) fault {
	first := gaps[0]
	at := first.from.last
	f := fault{fromIn: first.from, toIn: first.to, evidence: first.marked}
	for _, g := range gaps {
		if g.observer == first.observer && g.from.first <= at+tick && g.to.last > at && !slices.Contains(f.nodes, g.subject) {
			f.nodes = append(f.nodes, g.subject)
		}
	}
	if f.nodes == nil {
		f.nodes = []string{first.subject}
	}
	var can, must []string
	for _, node := range slices.Concat(s.data, s.sentinels) {
		if slices.ContainsFunc(f.nodes, func(lost string) bool {
			return lost == node || node != first.observer && (!s.mayHaveLost(node, lost, first) || !s.mayHaveLost(lost, node, first))
		}) {
			continue
		}
		if can = append(can, node); slices.ContainsFunc(gaps, func(g *gap) bool {
			return g.from.first <= at+tick && (g.observer == node && slices.Contains(f.nodes, g.subject) || g.subject == node && slices.Contains(f.nodes, g.observer))
		}) {
			must = append(must, node)
		}
	}
	f.ways = []way{{action: scenarios.Partition, from: must}, {action: scenarios.Partition, from: can}}
	if whole := len(can)+len(f.nodes) == len(s.data)+len(s.sentinels); whole {
		f.ways = []way{{action: scenarios.Partition, from: []string{scenarios.Others}}, f.ways[0]}
	} else if first.assumed {
		slices.Reverse(f.ways)
	}
	if len(can) == len(must) {
		f.ways = f.ways[:1]
	}
	for _, g := range gaps {
		if f.separates(g.observer, g.subject) && g.from.first <= at+tick && g.to.last > at {
			f.fromIn.first, f.toIn.last = min(max(f.fromIn.first, g.from.first), at), min(f.toIn.last, g.to.last)
			if g.to.first <= f.toIn.last {
				f.toIn.first = max(f.toIn.first, g.to.first)
			}
		}
	}
	f.toIn.first = min(f.toIn.first, f.toIn.last)
	return f
}
