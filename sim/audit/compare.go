package audit

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// Measure is one of the Figures by which a change is judged.
type Measure string

// The measures, the gravest first.
const (
	Outage     Measure = "outage" // the usual one, or Forever if writes do not always come back
	Loss       Measure = "loss"
	Failovers  Measure = "needless-failovers"
	Redundancy Measure = "redundancy"
	OutageTail Measure = "outage-p99" // judged only where a split vote is in it afterwards: its absence is luck
	TwoMasters Measure = "two-writable"
)

// Measures lists them all.
var Measures = []Measure{Outage, Loss, Failovers, Redundancy, OutageTail, TwoMasters}

// of reads the measure, and gives the difference that the luck of the seeds can make.
func (m Measure) of(f Figures) (value, luck time.Duration) {
	switch m {
	case Outage:
		if !f.WritesReturn() {
			return Forever, 0
		}
		return f.UsualOutage, max(1200*time.Millisecond, f.UsualOutage/10)
	case Loss:
		return f.loss(), min(f.loss()/4+time.Second/2, f.loss(), time.Minute) // any loss is more than none
	case Failovers:
		return time.Duration(min(f.Needless, 1)), 0
	case Redundancy:
		return f.Redundancy, max(8*time.Second, f.Redundancy/2)
	case OutageTail:
		return f.OutageP99, f.OutageP99 / 4
	}
	if f.TwoWritable == 0 {
		return 0, time.Second
	}
	return f.twoWritable(), 12 * time.Second // an old master is demoted at an INFO, and those are 10s apart
}

// Compare is above 0 if the measure is worse after than before, below 0 if it is better, and 0 if the
// two are no further apart than luck makes them.
func (m Measure) Compare(before, after Figures) int {
	was, wasLuck := m.of(before)
	now, nowLuck := m.of(after)
	inTail := func(f Figures) bool { return f.SplitVotes > 0 && f.WritesReturn() && f.OutageP99/2 > f.UsualOutage }
	tailIsLuck := !inTail(after) || !before.WritesReturn() || !inTail(before) && now < was
	if max(was, now)-min(was, now) <= min(wasLuck, nowLuck) || m == OutageTail && tailIsLuck {
		return 0
	}
	if m == Redundancy && !before.WritesReturn() && now != Forever && was != Forever {
		return 0 // where there was no failover, there was nothing to sync
	}
	return cmp.Compare(now, was)
}

// Comparison is failures that a change affects alike in one measure.
type Comparison struct {
	Measure       Measure
	Failures      []string
	Row           int  // the first one's, in the audit of the unchanged deployment; 0 if it has none
	Pair          bool // they are failures of two hosts
	Before, After Figures
}

// compare lists every figure of every failure that is better in the second study, and every one that
// is worse. Those of single failures come first, the gravest measure and the largest change first.
func (a *auditor) compare(before, after *study) (helps, costs []Comparison) {
	added := slices.DeleteFunc(slices.Clone(after.failures), func(f failure) bool {
		return before.byKey[f.key()] != nil || after.byKey[f.key()].Recovers() && after.byKey[f.key()].kind != Weakness
	})
	for _, f := range slices.Concat(before.failures, added) {
		was, now := before.counterpart(f), after.outcomeOf(f)
		if now == nil {
			continue
		}
		for _, m := range Measures {
			c := Comparison{m, []string{f.String()}, a.rowOf[f.key()], f.fault == Pair, was.Figures, now.Figures}
			if order := m.Compare(was.Figures, now.Figures); order < 0 || order == 0 && a.nowMeets(m, was, now) {
				helps = fold(helps, c)
			} else if order > 0 {
				costs = fold(costs, c)
			}
		}
	}
	for _, list := range [][]Comparison{helps, costs} {
		slices.SortStableFunc(list, func(a, b Comparison) int {
			return cmp.Or(oneIf(a.Pair)-oneIf(b.Pair), slices.Index(Measures, a.Measure)-slices.Index(Measures, b.Measure), cmp.Compare(b.size(), a.size()))
		})
	}
	return helps, costs
}

// counterpart gives what a failure did before a change. Servers that have moved to a new host failed
// with their old one, and a server that was not there could not fail.
func (s *study) counterpart(f failure) *outcome {
	if o := s.byKey[f.key()]; o != nil {
		return o
	}
	for _, old := range s.failures {
		spared := f.nodes.where(func(n *scenarios.Node) bool { return isServer(n) && !old.nodes.has(n.Name) })
		if old.fault == f.fault && old.place == f.place && old.hitsMaster() == f.hitsMaster() && len(spared) == 0 {
			return s.byKey[old.key()]
		}
	}
	return s.healthy()
}

// nowMeets reports whether a change brings a measure within its limit. That is a gain, however small.
func (a *auditor) nowMeets(m Measure, was, now *outcome) bool {
	if m == OutageTail && Outage.Compare(was.Figures, now.Figures) < 0 {
		return false // the gain is listed as the outage's
	}
	limits := map[Measure][]Objective{OutageTail: {MaxOutage}, Loss: {MaxLost, MaxLostWrites}, TwoMasters: {MaxTwoMasters}}[m]
	return slices.ContainsFunc(limits, func(limit Objective) bool {
		misses := func(o *outcome) bool { return slices.Contains(a.Objectives.missedLimits(o.failure, o.Figures), limit) }
		return misses(was) && !misses(now)
	})
}

func (c Comparison) size() time.Duration {
	was, _ := c.Measure.of(c.Before)
	now, _ := c.Measure.of(c.After)
	return max(was, now) - min(was, now)
}

func fold(list []Comparison, c Comparison) []Comparison {
	for i, other := range list {
		if other.Measure == c.Measure && other.Pair == c.Pair && c.Measure.Compare(other.Before, c.Before) == 0 && c.Measure.Compare(other.After, c.After) == 0 {
			list[i].Failures = append(other.Failures, c.Failures...)
			return list
		}
	}
	return append(list, c)
}

// harm ranks a weakness, for the order of rows and of remedies. It is 0 for the other kinds.
func (o *outcome) harm() int {
	harm := 8
	switch {
	case o.kind != Weakness || !o.measured():
		return 0
	case o.fault == None:
		harm = 36 + 4*oneIf(!o.WritesReturn())
	case 2*o.Unrecovered >= o.Runs:
		harm = 32
	case o.LostFromStart:
		harm = 28
	case !o.WritesReturn():
		harm = 24
	case o.ofSync:
		harm = 20
	case o.UsualOutage > o.in.downAfter+slack:
		harm = 12
	}
	if o.fault == Pair {
		return harm / 4 // two hosts seldom fail together
	}
	return harm
}

// brought gives the worst weakness that a change brings or makes worse, or nil.
func brought(before, after *study) (worst *outcome) {
	for _, f := range after.failures {
		was, now := before.byKey[f.key()], after.byKey[f.key()]
		if !now.measured() {
			continue
		}
		var worse bool
		if was == nil { // a new host's failure
			worse = !slices.ContainsFunc(before.outcomes, func(o *outcome) bool { return o.kind == Weakness && o.harm() >= now.harm() })
		} else {
			worse = now.harm() > was.harm() || now.harm() == was.harm() &&
				(Outage.Compare(was.Figures, now.Figures) > 0 && now.UsualOutage > now.in.downAfter+slack || Loss.Compare(was.Figures, now.Figures) > 0 && now.loss() > time.Second && now.WritesReturn())
			// A weakness of a few runs in many may have been there before, where a few runs settled the row.
			worse = worse && (was.kind != Weakness || was.Runs >= wholeSeeds || now.UsualOutage > now.in.downAfter+slack || now.WritesReturn())
		}
		if worse && now.kind == Weakness && (worst == nil || now.harm() > worst.harm()) {
			worst = now
		}
	}
	return worst
}
