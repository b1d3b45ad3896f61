package check

import (
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// Holding is what a data node holds at some moment.
type Holding struct {
	ReplicationID   sentinel.ID // zero if it has no history
	Offset          int64
	Fingerprint     uint64 // equal for equal data
	WritableReplica bool   // it has been able to take writes as a replica
}

type position struct {
	id     sentinel.ID
	offset int64
}

type content struct {
	fingerprint uint64
	node        int
}

// Holds checks a data node that is not loading against all others that have been at the same place
// in the same stream. It is worth calling on both sides of a sync, before a promotion, after a
// restart and at the end.
func (c *Checker) Holds(node int, at time.Duration, holding Holding) {
	where := site{at, node, c.plan.Nodes[node].Group}
	g := &c.groups[where.group]
	g.diverged = g.diverged || holding.WritableReplica
	if g.diverged || holding.ReplicationID.IsZero() {
		return
	}
	// A node is not held to its own past: a master without a backlog takes writes and stays at its offset.
	place := position{holding.ReplicationID, holding.Offset}
	if seen, ok := c.contents[place]; ok && seen.node != node && seen.fingerprint != holding.Fingerprint {
		c.fail(sameData, where, seen.node, "and %s held different data at offset %d of %s", c.name(seen.node), place.offset, place.id)
	}
	if len(c.contents) >= history*len(c.plan.Nodes) {
		clear(c.contents)
	}
	c.contents[place] = content{holding.Fingerprint, node}
}
