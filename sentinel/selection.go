package sentinel

import (
	"bytes"
	"cmp"
	"slices"
)

// chooseReplica picks the replica to promote, or nil, from cached facts alone. It looks neither at
// the role that a replica reports nor at whether it has ever synced.
func (g *group) chooseReplica() (chosen *instance, ranking []Contender) {
	ranking = make([]Contender, len(g.replicas))
	var best Contender
	for i, inst := range g.replicas {
		c := Contender{Addr: inst.addr, Priority: inst.priority, Offset: inst.offset, RunID: inst.id}
		c.Excluded, c.Waited, c.Limit = inst.exclusion()
		if c.Excluded == Eligible && (chosen == nil || compareContenders(c, best) < 0) {
			chosen, best = inst, c
		}
		ranking[i] = c
	}
	slices.SortStableFunc(ranking, compareContenders)
	return chosen, ranking
}

func (inst *instance) exclusion() (why Exclusion, waited, limit Millis) {
	g, s := inst.group, inst.group.sentinel
	pingLimit, infoLimit, linkLimit := 5*s.periods.Ping, 3*s.periods.Info, 10*g.DownAfter
	if g.master.sdown {
		infoLimit = 5 * s.periods.Ping
		linkLimit += s.now - g.master.sdownSince
	}
	switch {
	case inst.sdown:
		return IsDown, 0, 0
	case inst.link.disconnected:
		return IsDisconnected, 0, 0
	case s.now-inst.link.lastValid > pingLimit:
		return PingTooOld, s.now - inst.link.lastValid, pingLimit
	case inst.priority == 0:
		return PriorityZero, 0, 0
	case s.now-inst.lastInfo > infoLimit:
		return InfoTooOld, s.now - inst.lastInfo, infoLimit
	case inst.linkDownFor > linkLimit:
		return LinkDownTooLong, inst.linkDownFor, linkLimit
	}
	return Eligible, 0, 0
}

func compareContenders(a, b Contender) int {
	return cmp.Or(
		cmp.Compare(a.Excluded, b.Excluded),
		cmp.Compare(a.Priority, b.Priority),
		cmp.Compare(b.Offset, a.Offset),
		compareRunIDs(a.RunID, b.RunID),
	)
}

// compareRunIDs puts an unknown one last.
func compareRunIDs(a, b ID) int {
	if a.IsZero() || b.IsZero() {
		a, b = b, a
	}
	return bytes.Compare(a[:], b[:])
}
