package check

import (
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// Holding is what a data node holds at some moment.
type Holding struct {
	ReplicationID sentinel.ID // zero if it has no history
	Offset        int64
	Fingerprint   uint64 // equal for equal data
}

type position struct {
	id     sentinel.ID
	offset int64
}

type content struct {
	fingerprint uint64
	node        int
}

// ReplicaWrote notes that a replica has stored a client's write, which is in no replication stream.
func (c *Checker) ReplicaWrote(node int) {
	c.groups[c.plan.Nodes[node].Group].diverged = "a replica took writes"
}

// Holds checks a data node that is not loading against all others that have been at the same place
// in the same stream. It is worth calling on both sides of a sync, before a promotion, after a
// restart and at the end.
func (c *Checker) Holds(node int, at time.Duration, holding Holding) {
	where := site{at, node, c.plan.Nodes[node].Group}
	if holding.ReplicationID.IsZero() {
		return
	}
	// A node is not held to its own past: a master without a backlog takes writes and stays at its offset.
	place := position{holding.ReplicationID, holding.Offset}
	if seen, ok := c.contents[place]; ok && seen.node != node && seen.fingerprint != holding.Fingerprint {
		c.failUnless(c.groups[where.group].diverged, sameData, where, seen.node, "and %s held different data at offset %d of %s", c.name(seen.node), place.offset, place.id)
	}
	if len(c.contents) >= history*len(c.plan.Nodes) {
		clear(c.contents)
	}
	c.contents[place] = content{holding.Fingerprint, node}
}
