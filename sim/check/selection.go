package check

import (
	"bytes"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
)

func (c *Checker) checkSelection(where site, event *sentinel.Event) {
	m := &c.monitors[where.node]
	view := c.look(where.node, event.Group)
	choice := selection{view, m.currentPeriods(), event.At}
	i := slices.IndexFunc(view.Replicas, func(r sentinel.InstanceView) bool { return r.Addr == event.Subject.Addr })
	if i < 0 {
		c.fail(bestReplica, where, -1, "selected %s, which it does not list as a replica", event.Subject.Addr)
		return
	}
	chosen := &view.Replicas[i]
	if flaw := choice.flaw(chosen); flaw != "" {
		c.fail(bestReplica, where, -1, "selected %s, although %s", chosen.Addr, flaw)
	}
	for i := range view.Replicas {
		if other := &view.Replicas[i]; choice.flaw(other) == "" {
			if merit := advantage(other, chosen); merit != "" {
				c.fail(bestReplica, where, -1, "selected %s, although %s has %s", chosen.Addr, other.Addr, merit)
			}
		}
	}
}

// selection is what a leader knows when it chooses.
type selection struct {
	group   *sentinel.GroupView
	periods *sentinel.Periods
	now     sentinel.Millis
}

// flaw says why a replica must not be promoted, or nothing.
func (s selection) flaw(r *sentinel.InstanceView) string {
	maxInfoAge, maxLinkDown := 3*s.periods.Info, 10*s.group.DownAfter
	if master := &s.group.Master; master.SDown {
		maxInfoAge = 5 * s.periods.Ping
		maxLinkDown += s.now - master.SDownSince
	}
	switch {
	case r.SDown:
		return "it is SDOWN"
	case r.Disconnected:
		return "it is disconnected"
	case s.now-r.LastValidReply > 5*s.periods.Ping:
		return "its last valid reply to PING is too old"
	case r.Priority == 0:
		return "its priority is 0"
	case s.now-r.LastInfo > maxInfoAge:
		return "its last INFO is too old"
	case r.LinkDownFor > maxLinkDown:
		return "it has been without its master for too long"
	}
	return ""
}

// advantage says what ranks a before b, or nothing.
func advantage(a, b *sentinel.InstanceView) string {
	better, merit := false, ""
	switch {
	case a.Priority != b.Priority:
		better, merit = a.Priority < b.Priority, "a lower priority"
	case a.Offset != b.Offset:
		better, merit = a.Offset > b.Offset, "a higher offset"
	case !a.RunID.IsZero():
		better, merit = b.RunID.IsZero() || bytes.Compare(a.RunID[:], b.RunID[:]) < 0, "a smaller run id"
	}
	if !better {
		return ""
	}
	return merit
}
