package lab

import (
	"encoding/json"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/lab/writer"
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

// logLine gives the role that a server marks its log line with, and the text.
var logLine = regexp.MustCompile(`^\d+:([MSX]) \d\d \w+ \d+ [\d:.]+ [*#] (.*)`)

// read takes a line of a node's output.
func (c *cluster) read(m *member, p *process, at time.Duration, line string) {
	var report writer.Report
	switch parts := logLine.FindStringSubmatch(line); {
	case at > c.Scenario.Duration:
	case m.Client != nil && json.Unmarshal([]byte(line), &report) == nil:
		var server string
		if addr, err := netip.ParseAddrPort(report.Server); err == nil {
			server = c.names.Name(sentinel.Addr{Host: addr.Addr().String()})
		} else {
			server, _, _ = strings.Cut(report.Server, ":")
		}
		m.ledger.note(at, report.Key, server)
		if server != "" && m.process == p {
			m.ledger.expect(report.NextDue.Sub(c.zero))
		}
	case parts == nil:
	case m.Data != nil && p.master != (parts[1] == "M"):
		c.countMasters(m.Group, at)
		p.master = !p.master
	case m.Sentinel != nil:
		c.readSentinel(m, at, parts[2])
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
	words := strings.Fields(text)
	event := record.Event{At: at, Node: m.Name, Kind: sentinel.EventKind(words[0])}
	event.Subject, event.Group = c.subject(m, event.Kind, words[1:])
	m.noteEpoch(&event, words[1:])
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
func (i *identity) noteEpoch(event *record.Event, words []string) {
	switch event.Kind {
	case sentinel.NewEpoch:
		i.epoch, _ = strconv.ParseInt(words[0], 10, 64)
	case sentinel.TryFailover:
		i.attempts[event.Group] = i.epoch
		event.Raw = &sentinel.Event{Kind: event.Kind, Epoch: i.epoch, Why: &sentinel.Reason{Forced: i.forced}}
		i.forced = false
	case sentinel.ElectedLeader:
		event.Raw = &sentinel.Event{Kind: event.Kind, Epoch: i.attempts[event.Group]}
	}
}

// subject reads whom an event is about, and its group, from the words after its name.
func (c *cluster) subject(m *member, kind sentinel.EventKind, words []string) (subject, group string) {
	name := func(host, port string) string {
		number, _ := strconv.Atoi(port)
		return c.names.Name(sentinel.Addr{Host: host, Port: number})
	}
	switch {
	case kind == sentinel.VoteForLeader:
		for _, candidate := range append([]*member{m}, c.members...) {
			if slices.Contains(candidate.ids, words[0]) {
				return candidate.Name, ""
			}
		}
		return words[0], ""
	case kind == sentinel.SwitchMaster:
		return name(words[3], words[4]), words[0]
	case len(words) >= 4 && words[0] == "master":
		return name(words[2], words[3]), words[1]
	case len(words) >= 6 && words[4] == "@":
		return name(words[2], words[3]), words[5]
	}
	return "", ""
}

// countMasters accounts for the time since the last call. Call it before a role changes.
func (c *cluster) countMasters(group int, until time.Duration) {
	if group < 0 || until <= c.groups[group].counted {
		return
	}
	watch := &c.groups[group]
	interval := record.Interval{From: watch.counted, To: until, Kind: record.NoMaster}
	for _, m := range c.members {
		if m.Group == group && m.process != nil && m.process.master {
			interval.Kind, interval.Nodes = record.TwoMasters, append(interval.Nodes, m.Name)
		}
	}
	if watch.counted = until; len(interval.Nodes) != 1 {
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
			if g.Name == c.plan.Groups[group].Name && g.ConfigEpoch > highest {
				master, highest = c.names.Owner(g.Master), g.ConfigEpoch
			}
		}
	}
	return master
}
