package check

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
)

// grant names the votes that its peers gave a candidate in an epoch.
type grant struct {
	candidate sentinel.ID
	epoch     int64
}

// election is a +elected-leader.
type election struct {
	leader int
	epoch  int64
	// voters are all that the leader knew, itself included. They are nil if it was forced, or won on
	// the votes of a later epoch, since it then rules out no other leader.
	voters []sentinel.ID
}

func (m *monitor) byCommand(event *sentinel.Event) bool {
	return m.ordered && event.Why != nil && (event.Why.Forced || event.Why.Coordinated)
}

func (c *Checker) checkVote(where site, event *sentinel.Event) {
	w := c.watch(where)
	if event.Epoch <= w.voteEpoch {
		c.fail(oneVote, where, -1, "voted in epoch %d after voting in epoch %d", event.Epoch, w.voteEpoch)
	}
	w.voteEpoch = event.Epoch
	if event.Subject.ID != c.monitors[where.node].id {
		c.grants[grant{event.Subject.ID, event.Epoch}]++
		w.heldSince = event.At
	}
}

func (c *Checker) checkAttempt(where site, event *sentinel.Event) {
	m, w := &c.monitors[where.node], c.watch(where)
	byCommand := m.byCommand(event)
	if !byCommand && !w.odown && !m.process.Group(event.Group).ODown {
		c.fail(downFirst, where, -1, "started an attempt without holding the master ODOWN")
	}
	// Both stamps are by the sentinel's own clock, so a step of that clock excuses nothing.
	if !byCommand && w.heldSince != 0 {
		if waited, due := event.At-w.heldSince, 2*m.process.Group(event.Group).FailoverTimeout; waited < due {
			c.fail(holdOff, where, -1, "started an attempt after %d ms, not %d ms", waited, due)
		}
	}
	w.attempt = attempt{epoch: m.epoch, configEpoch: w.configEpoch, forced: byCommand && !event.Why.Coordinated}
	w.heldSince = event.At
	m.ordered = m.ordered && !byCommand
}

func (c *Checker) checkElection(where site, event *sentinel.Event) {
	m, w, g := &c.monitors[where.node], c.watch(where), &c.groups[where.group]
	won := election{leader: where.node, epoch: w.attempt.epoch}
	if !w.attempt.forced {
		view := m.process.Group(event.Group)
		c.checkVotes(where, &view)
		if m.epoch == won.epoch {
			won.voters = append(make([]sentinel.ID, 0, 1+len(view.Peers)), m.id)
			for i := range view.Peers {
				won.voters = append(won.voters, view.Peers[i].ID)
			}
		}
	}
	if won.voters != nil && !g.amnesia && !c.addressesMixed {
		for _, rival := range g.elections {
			if rival.epoch == won.epoch && sameVoters(rival.voters, won.voters) {
				c.fail(oneLeader, where, rival.leader, "and %s both won epoch %d", c.name(rival.leader), won.epoch)
			}
		}
	}
	g.elections = append(recent(g.elections), won)
}

// checkVotes counts the votes that a leader holds, and makes sure that as many were given.
func (c *Checker) checkVotes(where site, view *sentinel.GroupView) {
	m := &c.monitors[where.node]
	fromPeers, own := 0, 0
	for i := range view.Peers {
		if peer := &view.Peers[i]; peer.Vote == m.id && peer.VoteEpoch == m.epoch {
			fromPeers++
		}
	}
	if !c.addressesMixed && !c.groups[where.group].amnesia {
		fromPeers = min(fromPeers, c.grants[grant{m.id, m.epoch}])
	}
	if view.Vote == m.id && view.VoteEpoch == view.AttemptEpoch {
		own = 1
	}
	voters := 1 + len(view.Peers)
	if needed := max(view.Quorum, voters/2+1); fromPeers+own < needed {
		c.fail(enoughVotes, where, -1, "was elected by %d of %d sentinels with quorum %d, and needed %d",
			fromPeers+own, voters, view.Quorum, needed)
	}
}

func sameVoters(a, b []sentinel.ID) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(id sentinel.ID) bool { return !slices.Contains(b, id) })
}

// history is how many of a group's elections, promotions and claims are remembered at least, so that
// the cost of a check does not grow over a simulated week.
const history = 256

func recent[T any](list []T) []T {
	if len(list) < 2*history {
		return list
	}
	return slices.Delete(list, 0, history)
}
