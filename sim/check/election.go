package check

import (
	"cmp"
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
	voters []sentinel.ID // all that the leader knew, itself included
	exempt string        // why it rules out no other leader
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
	// A vote is asked for by the master's address, and given in the first group that has that address.
	if owner := c.names.Owner(event.Master); owner >= 0 && c.plan.Nodes[owner].Group != where.group {
		for _, group := range []int{where.group, max(c.plan.Nodes[owner].Group, 0)} {
			c.groups[group].doubtVotes(event.Epoch, "two groups have one master")
		}
	}
	// Names that have never resolved all stand for the same, empty address.
	for i := 0; c.plan.Scenario.DNS != nil && i < len(c.groups) && !c.names.Resolves(event.Master.Host); i++ {
		if other := c.look(where.node, c.plan.MasterName(c.groups[i].name)); i != where.group && other.Name != "" && !c.names.Resolves(other.Master.Addr.Host) {
			c.groups[i].doubtVotes(event.Epoch, "two masters' names did not resolve")
			c.groups[where.group].doubtVotes(event.Epoch, "two masters' names did not resolve")
		}
	}
	if event.Subject.ID != c.monitors[where.node].id {
		c.grants[grant{event.Subject.ID, event.Epoch}]++
		w.delayFrom = event.At
	}
}

func (c *Checker) checkAttempt(where site, event *sentinel.Event) {
	m, w := &c.monitors[where.node], c.watch(where)
	byCommand := m.byCommand(event)
	if !byCommand && !w.odown && !c.look(where.node, event.Group).ODown {
		c.fail(downFirst, where, -1, "started an attempt without marking the master ODOWN")
	}
	// Both stamps are by the sentinel's own clock, so a step of that clock excuses nothing.
	if !byCommand && w.delayFrom != 0 {
		if waited, due := event.At-w.delayFrom, 2*c.look(where.node, event.Group).FailoverTimeout; waited < due {
			c.fail(retryDelay, where, -1, "started an attempt after %d ms, not %d ms", waited, due)
		}
	}
	w.attempt = attempt{epoch: m.epoch, configEpoch: w.configEpoch, forced: byCommand && !event.Why.Coordinated}
	w.delayFrom = event.At
	m.ordered = m.ordered && !byCommand
}

func (c *Checker) checkElection(where site, event *sentinel.Event) {
	m, w, g := &c.monitors[where.node], c.watch(where), &c.groups[where.group]
	won := election{leader: where.node, epoch: w.attempt.epoch, exempt: "a failover was forced"}
	if !w.attempt.forced {
		view := c.look(where.node, event.Group)
		won.voters, won.exempt = c.checkVotes(where, view), ""
		if m.epoch != won.epoch {
			won.exempt = "a leader won on a later epoch's votes"
		}
	}
	for _, rival := range g.elections {
		if rival.epoch != won.epoch {
			continue
		}
		exempt := cmp.Or(won.exempt, rival.exempt, g.whyDoubtful(won.epoch))
		if exempt == "" && !sameVoters(rival.voters, won.voters) {
			exempt = "the leaders knew different sentinels"
		}
		c.failUnless(exempt, oneLeader, where, rival.leader, "and %s both won epoch %d", c.name(rival.leader), won.epoch)
	}
	g.elections = append(recent(g.elections), won)
}

// checkVotes counts the votes that a leader holds, and makes sure that as many were given.
func (c *Checker) checkVotes(where site, view *sentinel.GroupView) (voters []sentinel.ID) {
	m, g := &c.monitors[where.node], &c.groups[where.group]
	voters = append(make([]sentinel.ID, 0, 1+len(view.Peers)), m.id)
	fromPeers, own := 0, 0
	for i := range view.Peers {
		peer := &view.Peers[i]
		if voters = append(voters, peer.ID); peer.Vote != m.id || peer.VoteEpoch != m.epoch {
			continue
		}
		fromPeers++
		if at := c.names.Owner(peer.Addr); at >= 0 && (at == where.node || c.monitors[at].id != peer.ID || c.monitors[at].addressTaken) {
			g.doubtVotes(m.epoch, "a voter's address leads to another sentinel")
		}
	}
	for i := range c.monitors {
		if id := c.monitors[i].id; slices.Contains(voters, id) && slices.ContainsFunc(c.monitors[:i], func(other monitor) bool { return other.id == id }) {
			g.doubtVotes(m.epoch, "two sentinels share an id")
		}
	}
	if view.Vote == m.id && view.VoteEpoch == view.AttemptEpoch {
		own = 1
	}
	votes, exempt := own+min(fromPeers, c.grants[grant{m.id, m.epoch}]), ""
	if needed := max(view.Quorum, len(voters)/2+1); votes < needed {
		if own+fromPeers >= needed {
			exempt = g.whyDoubtful(m.epoch)
		}
		c.failUnless(exempt, enoughVotes, where, -1, "was elected by %d of %d sentinels with quorum %d, and needed %d", votes, len(voters), view.Quorum, needed)
	}
	return voters
}

func (g *group) doubtVotes(upTo int64, reason string) {
	if upTo >= g.doubtfulEpoch {
		g.doubtfulEpoch, g.doubtfulVotes = upTo, reason
	}
}

func (g *group) whyDoubtful(epoch int64) string {
	if epoch > g.doubtfulEpoch {
		return ""
	}
	return g.doubtfulVotes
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
