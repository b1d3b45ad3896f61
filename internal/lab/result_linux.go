package lab

import (
	"cmp"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/record"
)

// finish freezes the cluster as it is, by silencing the network, and then looks at what it holds.
func (c *cluster) finish() {
	r := c.run.Result
	lateness := c.network.Silence()
	c.run.MeanDelay, c.run.WorstDelay = lateness.Total/time.Duration(max(lateness.Packets, 1)), max(c.run.WorstDelay, lateness.Worst)
	masters := make([]int, len(c.plan.Groups))
	for i := range masters {
		c.countMasters(i, r.Duration)
		masters[i] = c.masterOf(i)
	}
	for i, master := range masters {
		c.finishGroup(&c.plan.Groups[i], master, c.groups[i].intervals)
	}
	slices.SortStableFunc(r.Events, func(a, b record.Event) int { return cmp.Compare(a.At, b.At) })
	c.paths.History.Waiting = c.schedule.Waiting()
	c.paths.History.Summarize()
	r.Failures = check.Expectations(c.plan, r)
}

func (c *cluster) finishGroup(plan *scenarios.GroupPlan, master int, intervals []record.Interval) {
	r, group := c.run.Result, record.GroupResult{Name: plan.Name, Intervals: intervals}
	held, fate := map[string]bool{}, record.Unserved
	list := func(m *member) {
		for _, key := range c.keys(m) {
			held[key] = true
		}
	}
	if master >= 0 {
		group.Master = c.members[master].Name
	}
	if master >= 0 && c.members[master].Data != nil && c.members[master].process != nil {
		list(c.members[master])
		fate = record.Kept
	} else if len(plan.Clients) > 0 {
		for _, i := range append([]int{plan.Master}, plan.Replicas...) {
			// A restart shows what is on its disk. The network is silent, so it can fetch nothing.
			m := c.members[i]
			list(m)
			c.kill(m)
			c.prepare(m, &scenarios.Boot{})
			c.start(m)
			list(m)
		}
	}
	r.Groups = append(r.Groups, group)
	for _, i := range plan.Clients {
		m := c.members[i]
		client := m.ledger.result(held, fate, r.Duration)
		client.Name, client.Group, client.Kind, client.Pinned = m.Name, plan.Name, m.Client.Kind, m.Client.Pinned
		r.Clients = append(r.Clients, client)
	}
}

// keys lists what a node holds, after undoing what would keep it from answering.
func (c *cluster) keys(m *member) []string {
	if m.Data == nil || m.process == nil {
		return nil
	}
	m.process.signal(syscall.SIGCONT)
	found := make(chan answer, 1)
	go func() {
		c.ask(m, []string{"SCRIPT", "KILL"})()
		c.ask(m, []string{"CONFIG", "SET", "replica-serve-stale-data", "yes"})()
		for {
			if a := c.ask(m, []string{"KEYS", "*"})(); a.err == nil {
				found <- a
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	select {
	case a := <-found:
		return a.lines
	case <-m.process.ended:
	case <-time.After(time.Minute):
		c.must(fmt.Errorf("at the end of the run, %s did not list its keys within a minute", m.Name))
	}
	return nil
}

// ledger is how a client's ticks ended.
type ledger struct {
	ticks   []tick
	waiting bool
	due     time.Duration // of the first write since the last acknowledged one
	longest record.ClientResult
}

type tick struct {
	ended  time.Duration
	key    string
	server string // empty if it failed
}

func (l *ledger) expect(due time.Duration) { l.waiting, l.due = true, due }

func (l *ledger) stopWaiting(at time.Duration) (longest bool) {
	if longest = l.waiting && at-l.due > l.longest.Outage; longest {
		l.longest.Outage, l.longest.OutageFrom = at-l.due, l.due
	}
	l.waiting = false
	return longest
}

func (l *ledger) note(at time.Duration, key, server string) {
	if l.ticks = append(l.ticks, tick{at, key, server}); server != "" {
		l.stopWaiting(at)
	}
}

func (l *ledger) result(held map[string]bool, heldFate record.Fate, end time.Duration) record.ClientResult {
	if l.waiting {
		l.longest.Waiting = max(0, end-l.due)
	}
	open := l.stopWaiting(end)
	result := l.longest
	result.OutageOpen = open
	for _, t := range l.ticks {
		span := record.WriteSpan{Fate: heldFate, From: t.ended, To: t.ended, Count: 1, Node: t.server}
		if t.server == "" {
			span.Fate = record.Failed
		} else if !held[t.key] {
			span.Fate = record.Lost
		}
		result.Writes.Count(span)
		result.Spans = append(result.Spans, span)
	}
	return result
}
