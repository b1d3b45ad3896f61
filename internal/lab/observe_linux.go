package lab

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/lab/writer"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// identity is what a sentinel's log has told of it.
type identity struct {
	ids      []string
	epoch    int64
	forced   bool             // an operator has just asked for a failover
	attempts map[string]int64 // the epoch of its last attempt, by group
}

// groupWatch follows a group's leader and masters.
type groupWatch struct {
	leader    int // the sentinel last elected, or -1
	counted   time.Duration
	intervals []record.Interval
}

// read takes a line of a node's output.
func (c *cluster) read(m *member, p *process, at time.Duration, line string) {
	var report writer.Report
	switch logged, isLog := redistext.ParseLogLine(line); {
	case at > c.Scenario.Duration:
	case m.Client != nil && json.Unmarshal([]byte(line), &report) == nil:
		c.readClient(m, p, at, report)
	case !isLog || logged.Role == 'C':
	case m.Data != nil && p.master != (logged.Role == 'M'):
		c.countMasters(m.Group, at)
		p.master = !p.master
	case m.Sentinel != nil:
		c.readSentinel(m, at, logged.Text)
	}
}

func (c *cluster) readSentinel(m *member, at time.Duration, text string) {
	if id, ok := strings.CutPrefix(text, "Sentinel ID is "); ok {
		m.ids = append(m.ids, id)
	}
	m.forced = m.forced || strings.HasPrefix(text, "Executing user requested FAILOVER")
	if !strings.HasPrefix(text, "+") && !strings.HasPrefix(text, "-") {
		return
	}
	raw, _ := sentinel.ParseEvent(text) // one that the model does not know still has its kind
	event := record.Event{At: at, Node: m.Name, Kind: raw.Kind, Subject: c.subject(m, raw.Subject), Group: c.plan.GroupAt(m.index, raw.Group)}
	m.noteEpoch(&event, raw)
	result := c.run.Result
	if at < 0 {
		if event.Kind == sentinel.TryFailover {
			result.Unsettled++
		}
		return
	}
	result.Events = append(result.Events, event)
	if group := slices.IndexFunc(c.plan.Groups, func(g scenarios.GroupPlan) bool { return g.Name == event.Group }); event.Kind == sentinel.ElectedLeader {
		c.groups[group].leader = m.index
	}
	if c.schedule.Observe(&c.resolver, &event) {
		c.fireSteps()
	}
}

// noteEpoch gives an election's events their epoch, which a log shows only just before the attempt.
func (i *identity) noteEpoch(event *record.Event, raw *sentinel.Event) {
	switch event.Kind {
	case sentinel.NewEpoch:
		i.epoch, event.Raw = raw.Epoch, raw
	case sentinel.TryFailover:
		i.attempts[event.Group] = i.epoch
		event.Raw = &sentinel.Event{Kind: event.Kind, Epoch: i.epoch, Why: &sentinel.Reason{Forced: i.forced}}
		i.forced = false
	case sentinel.ElectedLeader:
		event.Raw = &sentinel.Event{Kind: event.Kind, Epoch: i.attempts[event.Group]}
	}
}

// subject names whom an event of a sentinel is about.
func (c *cluster) subject(m *member, who sentinel.Instance) string {
	switch {
	case who.Addr.Host != "":
		return c.names.Name(who.Addr)
	case who.ID.IsZero():
		return ""
	}
	for _, candidate := range append([]*member{m}, c.members...) {
		if slices.Contains(candidate.ids, who.ID.String()) {
			return candidate.Name
		}
	}
	return who.ID.String()
}

// countMasters accounts for the time since the last call. Call it before a role changes.
func (c *cluster) countMasters(group int, until time.Duration) {
	if until = min(until, c.Scenario.Duration); group < 0 || until <= c.groups[group].counted {
		return
	}
	watch := &c.groups[group]
	interval := record.Interval{From: watch.counted, To: until, Kind: record.NoMaster}
	for _, m := range c.members {
		if m.Group == group && m.process != nil && m.process.master {
			interval.Kind, interval.Nodes = record.TwoMasters, append(interval.Nodes, m.Name)
		}
	}
	watch.counted = until
	if last := len(watch.intervals) - 1; last >= 0 && watch.intervals[last].To == interval.From && watch.intervals[last].Kind == interval.Kind && len(interval.Nodes) != 1 {
		watch.intervals[last].To = until
	} else if len(interval.Nodes) != 1 {
		watch.intervals = append(watch.intervals, interval)
	}
}

// masterOf is the node named by the running sentinel with the highest config epoch, or -1. It reads
// their config files, since a paused sentinel cannot be asked.
func (c *cluster) masterOf(group int) int {
	master, highest := -1, int64(-1)
	for _, m := range c.members {
		if m.Sentinel == nil || m.process == nil {
			continue
		}
		config, err := m.readSentinel(c.plan.Version)
		if c.must(err); err != nil {
			break
		}
		for _, g := range config.Groups {
			if g.Name == c.plan.MasterNameAt(m.index, group) && g.ConfigEpoch > highest {
				master, highest = c.names.Owner(g.Master), g.ConfigEpoch
			}
		}
	}
	return master
}
