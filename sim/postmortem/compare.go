package postmortem

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// rule says how closely a replay must repeat a kind of line. Its slack is what the phases of
// Sentinel's timers, which no log shows, can shift the line by.
type rule struct {
	slack time.Duration
	// personal: the same node must log it. Which sentinel leads, or notices something first, is chance.
	personal bool
	optional bool // a replay is better with it, and fits without
	turn     bool // it is part of the outcome
}

const usualSlack = 2 * time.Second

// lastMoment is how long a saved run goes on after its last twin.
const lastMoment = 20 * time.Millisecond

// PromotionSlack is how far a replay's promotions may be from the logs', counted from the first attempt.
const PromotionSlack = 300 * time.Millisecond

var rules = map[sentinel.EventKind]rule{
	sentinel.SDown:                 {slack: usualSlack, personal: true},
	sentinel.SDownOver:             {slack: redial, personal: true},
	sentinel.ODown:                 {slack: usualSlack, turn: true},
	sentinel.TryFailover:           {slack: usualSlack, turn: true},
	sentinel.VoteForLeader:         {slack: usualSlack},
	sentinel.ElectedLeader:         {slack: usualSlack, turn: true},
	sentinel.AbortNotElected:       {slack: usualSlack, turn: true},
	sentinel.AbortNoGoodReplica:    {slack: usualSlack, turn: true},
	sentinel.AbortReplicaTimeout:   {slack: usualSlack, turn: true},
	sentinel.AbortMasterTimeout:    {slack: usualSlack, turn: true},
	sentinel.PromotedReplica:       {slack: usualSlack, turn: true},
	sentinel.FailoverEndForTimeout: {slack: usualSlack, turn: true},
	sentinel.SwitchMaster:          {slack: redial, personal: true, turn: true},
	sentinel.ConvertToReplica:      {slack: infoPeriod, turn: true},
	sentinel.FixReplicaConfig:      {slack: infoPeriod},
	sentinel.Reboot:                {slack: infoPeriod},
	sentinel.Tilt:                  {slack: time.Second, personal: true, turn: true},
	sentinel.TiltOver:              {slack: time.Second, personal: true},
	started:                        {slack: time.Second, personal: true},
	refused:                        {slack: usualSlack},
	becameMaster:                   {slack: usualSlack, personal: true, optional: true},
	becameReplica:                  {slack: infoPeriod, personal: true, optional: true},
}

// mark is a line that a replay is held to.
type mark struct {
	line
	rule
	at      time.Duration // in the logs' time
	subject string
	brief   bool // it was soon taken back or overtaken, so whether this sentinel logs it is chance
}

// marksOf picks the marks from a journal, as far as the given logs could show them.
func (e *evidence) marksOf(ls lines, origin time.Duration) (marks []mark) {
	last := map[string]line{}
	for _, l := range ls {
		r, ok := rules[l.kind]
		again := l.kind == refused && last[l.Node].kind == refused && last[l.Node].Peer == l.Peer
		if ok || l.kind == linkDown {
			last[l.Node] = l
		}
		m := mark{line: l, rule: r, at: l.At + origin, subject: l.Peer}
		if l.kind == sentinel.VoteForLeader || l.kind == started || l.kind == becameMaster {
			m.subject = ""
		}
		isVoter := l.Event != nil && l.Event.Subject.Role == sentinel.Peer && m.subject != ""
		if !ok || again || !e.h.HasLog(l.Node) || max(m.at, 0) < e.loggedFrom(l.Node)-tick || isVoter && !slices.Contains(e.sentinels, l.Peer) {
			continue
		}
		for i := len(marks) - 1; i >= 0 && marks[i].at > m.at-usualSlack; i-- {
			if earlier := &marks[i]; earlier.Node == l.Node && earlier.kind == sentinel.SDown {
				takenBack := l.kind == sentinel.SDownOver && earlier.subject == m.subject
				earlier.brief, m.brief = earlier.brief || takenBack || l.kind == sentinel.SwitchMaster, m.brief || takenBack
			}
		}
		marks = append(marks, m)
	}
	return marks
}

// comparison is how a run differs from the logs.
type comparison struct {
	miscounted bool // a poor network brings too few or too many +sdown
	replayed   []mark
	twins      []int // for each mark of the logs, its index in replayed, or -1
	// missing and extra are the marks without a twin that the story cannot do without, or with.
	missing, extra []int
	mistimed       int           // the first promotion that is too far off, as its index in the logs' marks; -1 if none is
	drift          time.Duration // how far the promotions are off, at most
	until          time.Duration // the end of the logs, or the last twin if that is later
	departs        time.Duration // when the first difference comes; Never if it fits
	progress       int           // how many marks of the logs come before that
	cost           time.Duration
}

func (c *comparison) sameStory() bool {
	return len(c.missing) == 0 && len(c.extra) == 0 && !c.miscounted
}

func (c *comparison) fits() bool { return c.departs == record.Never }

func (c *comparison) better(other *comparison) bool {
	return c.progress > other.progress || c.progress == other.progress && c.cost < other.cost
}

// twin finds the nearest like mark within the slack, if possible of the same node.
func (m *mark) twin(among []mark) (best int) {
	best = -1
	distance := func(other *mark) time.Duration {
		return (other.at - m.at).Abs() + time.Duration(oneIf(other.Node != m.Node))*m.slack
	}
	first, _ := slices.BinarySearchFunc(among, m.at-m.slack, func(other mark, at time.Duration) int { return cmp.Compare(other.at, at) })
	for i := first; i < len(among) && among[i].at <= m.at+m.slack; i++ {
		other := &among[i]
		if other.kind == m.kind && other.subject == m.subject && (other.Node == m.Node || !m.personal || m.brief) && (best < 0 || distance(other) < distance(&among[best])) {
			best = i
		}
	}
	return best
}

// The costs of a difference, in the unit of a difference in time.
const (
	otherNodeCost = time.Second
	chanceCost    = 2 * time.Second
	missCost      = 20 * time.Second
)

// compare holds a run's journal to the logs.
func (e *evidence) compare(journal []record.Entry, f *frame) *comparison {
	ls := make(lines, len(journal))
	for i := range journal {
		ls[i] = lineOf(&journal[i])
	}
	c := &comparison{replayed: e.marksOf(ls, f.origin), twins: make([]int, len(e.marks)), mistimed: -1, until: e.end, departs: record.Never}
	for i := range e.marks {
		m := &e.marks[i]
		switch c.twins[i] = m.twin(c.replayed); {
		case c.twins[i] >= 0:
			twin := &c.replayed[c.twins[i]]
			c.cost += (twin.at-m.at).Abs()/max(1, m.slack/usualSlack) + time.Duration(oneIf(twin.Node != m.Node))*otherNodeCost
			if !m.optional {
				c.until = max(c.until, twin.at)
			}
		case f.flapping && e.isFlap(i):
		case m.optional:
			c.cost += chanceCost
		default:
			c.missing, c.cost, c.departs = append(c.missing, i), c.cost+missCost, min(c.departs, m.at)
		}
	}
	e.findExtra(c, f.flapping)
	e.timePromotions(c)
	if f.flapping {
		e.countFlaps(c)
	}
	c.progress = e.marksBefore(c.departs) + oneIf(c.fits())
	return c
}

func (e *evidence) marksBefore(at time.Duration) int {
	count, _ := slices.BinarySearchFunc(e.marks, at, func(m mark, at time.Duration) int { return cmp.Compare(m.at, at) })
	return count
}

// surelyDeparts is the first difference that a run which has got to some time can no longer make up for.
func (e *evidence) surelyDeparts(c *comparison, now time.Duration) time.Duration {
	departs := record.Never
	for _, i := range append(slices.Clone(c.missing), c.mistimed) {
		if i >= 0 && e.marks[i].at+e.marks[i].slack <= now {
			departs = min(departs, e.marks[i].at)
		}
	}
	for _, i := range c.extra {
		if c.replayed[i].at+usualSlack <= now {
			departs = min(departs, c.replayed[i].at)
		}
	}
	return departs
}

// isFlap reports whether a mark of the logs is part of a short +sdown.
func (e *evidence) isFlap(index int) bool {
	m := &e.marks[index]
	return m.kind == sentinel.SDownOver || m.kind == sentinel.SDown && (e.end-m.at <= longestFlap ||
		len(e.logOf[m.Node].within(m.at, m.at+longestFlap).where(func(l line) bool {
			return l.kind == sentinel.SwitchMaster || l.kind == sentinel.SDownOver && l.Peer == m.subject
		})) > 0)
}

// countFlaps holds a poor network to about as many +sdown as the logs have: from half to twice.
func (e *evidence) countFlaps(c *comparison) {
	count := func(marks []mark) (n time.Duration) {
		for _, m := range marks {
			n += time.Duration(oneIf(m.kind == sentinel.SDown && m.at <= e.end))
		}
		return n
	}
	there, here := count(e.marks), count(c.replayed)
	c.cost += 5 * missCost * (there - here).Abs() / max(there, here, 1)
	if c.miscounted = here > 2*there || there > 2*here; c.miscounted {
		c.departs = min(c.departs, e.start)
	}
}

func (e *evidence) findExtra(c *comparison, flapping bool) {
	for i := range c.replayed {
		m := &c.replayed[i]
		switch logged := func(other mark) bool { return other.kind == m.kind }; {
		case m.at > c.until+2*lastMoment || m.twin(e.marks) >= 0 || m.kind == sentinel.SDown && m.at < e.start-m.slack:
		case (m.kind == sentinel.SDown || m.kind == sentinel.ODown) && e.loggedFrom(m.Node) > max(0, m.at-m.slack): // its log was cut there
		case flapping && (m.kind == sentinel.SDown || m.kind == sentinel.SDownOver):
		case m.optional || m.at > e.end-min(m.slack, usualSlack) && (!m.turn || slices.ContainsFunc(e.marks, logged)): // the logs may end just before it
			c.cost += chanceCost
		default:
			c.extra, c.cost, c.departs = append(c.extra, i), c.cost+missCost, min(c.departs, m.at)
		}
	}
}

// timePromotions holds the replay to as many promotions as the logs have, at the same times after the first attempt.
func (e *evidence) timePromotions(c *comparison) {
	promotions := func(marks []mark) (indexes []int, first time.Duration) {
		if i := slices.IndexFunc(marks, func(m mark) bool { return m.kind == sentinel.TryFailover }); i >= 0 {
			first = marks[i].at
		}
		for i := range marks {
			if marks[i].kind == sentinel.PromotedReplica && marks[i].at <= c.until {
				indexes = append(indexes, i)
			}
		}
		return indexes, first
	}
	there, thereFrom := promotions(e.marks)
	here, hereFrom := promotions(c.replayed)
	if thereFrom == 0 {
		hereFrom = 0
	}
	for n := range max(len(there), len(here)) {
		switch {
		case n >= len(here):
			c.missing, c.departs = append(c.missing, there[n]), min(c.departs, e.marks[there[n]].at)
		case n >= len(there):
			c.extra, c.departs = append(c.extra, here[n]), min(c.departs, c.replayed[here[n]].at)
		default:
			off := (e.marks[there[n]].at - thereFrom - c.replayed[here[n]].at + hereFrom).Abs()
			c.drift, c.cost = max(c.drift, off), c.cost+10*min(off, usualSlack)
			if off > PromotionSlack && c.mistimed < 0 {
				c.mistimed, c.departs = there[n], min(c.departs, e.marks[there[n]].at)
			}
		}
	}
}

// outcome sums up the marks until some time: the kinds of turn, and how many promotions there were.
func outcome(marks []mark, until time.Duration) (turns []sentinel.EventKind) {
	for _, m := range marks {
		if m.turn && m.at <= until && (m.kind == sentinel.PromotedReplica || !slices.Contains(turns, m.kind)) {
			turns = append(turns, m.kind)
		}
	}
	slices.Sort(turns)
	return turns
}

// horizon is how long a run must go on for every mark to have its chance of a twin.
func (e *evidence) horizon() time.Duration {
	until := e.end
	for _, m := range e.marks {
		if !m.optional {
			until = max(until, m.at+m.slack)
		}
	}
	return until
}
