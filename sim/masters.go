package sim

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// groupWatch follows how many masters a group has, and whether its replicas are in sync.
type groupWatch struct {
	nodes         []*member
	leader        int // the sentinel last elected, or -1
	intervals     []record.Interval
	open          [len(intervalKinds)]int // each kind's interval in progress, as its index plus 1
	silences      []record.Interval
	redundantFrom time.Duration // record.Never while it is not
}

var intervalKinds = [...]record.IntervalKind{record.TwoMasters, record.TwoWritable, record.NoMaster}

func (g *groupWatch) begin() {
	g.intervals, g.open = nil, [len(intervalKinds)]int{}
	g.redundantFrom = record.Never
	g.silences = nil
	for _, m := range g.nodes {
		m.silence = 0
	}
	g.update(0)
}

func (m *member) isMaster() bool    { return m.Running() && m.data.Role() == sentinel.Master }
func (m *member) takesWrites() bool { return m.Running() && m.data.Refusal() == "" }

func (g *groupWatch) update(now time.Duration) {
	masters, writable, running, inSync := 0, 0, 0, 0
	for _, m := range g.nodes {
		if m.Running() {
			running, inSync = running+1, inSync+m.data.InSync()
		}
		if m.isMaster() {
			masters++
		}
		if m.takesWrites() {
			writable++
		}
		if answers := m.data.AnswersPings(); answers && m.silence != 0 {
			g.silences[m.silence-1].To, m.silence = now, 0
		} else if !answers && m.silence == 0 {
			g.silences = append(g.silences, record.Interval{From: now, To: record.Never, Nodes: []string{m.Node.Name}})
			m.silence = len(g.silences)
		}
	}
	if g.redundantFrom = min(g.redundantFrom, now); masters != 1 || inSync < running-1 || running < min(2, len(g.nodes)) {
		g.redundantFrom = record.Never
	}
	for kind, holds := range [...]bool{masters > 1, writable > 1, masters == 0} {
		switch open := &g.open[kind]; {
		case holds && *open == 0:
			g.intervals = append(g.intervals, g.newInterval(intervalKinds[kind], now))
			*open = len(g.intervals)
		case !holds && *open != 0:
			g.intervals[*open-1].To, *open = now, 0
		}
	}
}

func (g *groupWatch) newInterval(kind record.IntervalKind, from time.Duration) record.Interval {
	interval := record.Interval{Kind: kind, From: from}
	for _, m := range g.nodes {
		if kind == record.TwoMasters && m.isMaster() || kind == record.TwoWritable && m.takesWrites() {
			interval.Nodes = append(interval.Nodes, m.Node.Name)
		}
	}
	return interval
}

// finish leaves out the intervals that began and ended in one instant.
func (g *groupWatch) finish(end time.Duration) []record.Interval {
	for _, open := range g.open {
		if open != 0 {
			g.intervals[open-1].To = end
		}
	}
	return slices.DeleteFunc(g.intervals, func(s record.Interval) bool { return s.To == s.From })
}
