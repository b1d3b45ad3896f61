package check

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// claim is the first sighting of a config epoch.
type claim struct {
	epoch  int64
	master sentinel.Addr
	by     int
	at     time.Duration
	forked string // why a sentinel may name its old master under this epoch
}

// promotion is a leader's time from +promoted-slave to its switch.
type promotion struct {
	leader int
	epoch  int64
	until  time.Duration
}

func (c *Checker) checkPromotion(where site, event *sentinel.Event) {
	w, g := c.watch(where), &c.groups[where.group]
	w.attempt.promoted = true
	g.promotions = append(recent(g.promotions), promotion{where.node, w.attempt.epoch, math.MaxInt64})
	// A promotion takes back a config epoch that was adopted for the old address during the attempt. As
	// a rule no event has shown that epoch, but a switch to a name that did not resolve has.
	if c.monitors[where.node].mixesNames {
		w.configEpoch = min(w.configEpoch, w.attempt.configEpoch)
	}
	c.checkConfig(where, event.Subject.Addr, event.Epoch)
}

func (c *Checker) checkSwitch(where site, event *sentinel.Event) {
	m, w := &c.monitors[where.node], c.watch(where)
	if !c.names.Resolves(event.Subject.Addr.Host) { // the switch is logged, and then not made
		c.groups[where.group].fork(event.Epoch, "the new master's name did not resolve")
		return
	}
	if w.announced == (sentinel.Addr{}) {
		w.announced = event.Master
	}
	m.remember(c.look(where.node, event.Group))
	c.checkConfig(where, event.Subject.Addr, event.Epoch)
	c.endAttempt(where)
	w.odown, w.unfounded, w.delayFrom = false, false, 0
}

// acquaintance is a node that a sentinel knows in a group.
type acquaintance struct {
	group string
	role  sentinel.Role
	addr  sentinel.Addr
}

func (m *monitor) remember(view *sentinel.GroupView) {
	for _, list := range [][]sentinel.InstanceView{view.Replicas, view.Peers, {view.Master}} {
		for i := range list {
			m.known = append(m.known, acquaintance{view.Name, list[i].Role, list[i].Addr})
		}
	}
}

// checkKept checks that a sentinel still knows all that it knew before a switch or a restart.
func (c *Checker) checkKept(node int, at time.Duration, exempt, change string) {
	m := &c.monitors[node]
	var now *sentinel.GroupView
	for i, old := range m.known {
		if i == 0 || old.group != m.known[i-1].group {
			now = c.look(node, old.group)
		}
		same := func(kept sentinel.InstanceView) bool { return kept.Addr == old.addr }
		if !same(now.Master) && !slices.ContainsFunc(now.Replicas, same) && !slices.ContainsFunc(now.Peers, same) {
			where := site{at, node, c.groupIndex(c.plan.GroupAt(node, old.group))}
			c.failUnless(cmp.Or(exempt, c.groups[where.group].namesVary), keepsNodes, where, -1, "forgot the %s %s in a %s", old.role, old.addr, change)
		}
	}
	m.known = m.known[:0]
}

func (c *Checker) noteReset(where site) {
	w := c.watch(where)
	if w.attempt.promoted {
		w.reverted = "a leader was reset between its promotion and its switch"
		c.groups[where.group].fork(w.attempt.epoch, w.reverted)
	}
	c.endAttempt(where)
	w.odown, w.unfounded, w.delayFrom = false, false, 0
}

func (c *Checker) endAttempt(where site) {
	w := c.watch(where)
	if w.attempt.promoted {
		promotions := c.groups[where.group].promotions
		for i := range promotions {
			if promotions[i].leader == where.node {
				promotions[i].until = min(promotions[i].until, where.at)
			}
		}
	}
	w.attempt.promoted = false
}

// checkConfig checks the master that a sentinel now announces, against its own past and its peers.
func (c *Checker) checkConfig(where site, master sentinel.Addr, epoch int64) {
	w, g := c.watch(where), &c.groups[where.group]
	switch {
	case epoch < w.configEpoch:
		c.fail(newerConfig, where, -1, "went back from config epoch %d to %d", w.configEpoch, epoch)
	case epoch == w.configEpoch && w.announced != (sentinel.Addr{}) && w.announced != master:
		c.failUnless(cmp.Or(w.reverted, g.namesVary), newerConfig, where, -1, "changed master from %s to %s within config epoch %d", w.announced, master, epoch)
	}
	w.announced, w.configEpoch, w.reverted = master, epoch, ""
	if first := g.claim(epoch); first == nil && epoch > 0 {
		g.claims = append(recent(g.claims), claim{epoch: epoch, master: master, by: where.node, at: where.at})
	} else if first != nil && first.master != master {
		exempt := g.whyForked(first)
		if where.group < len(c.plan.Groups) && c.plan.Namesakes(where.group) != nil {
			exempt = cmp.Or(exempt, "two clusters have one master name")
		}
		c.failUnless(exempt, oneAddress, where, first.by, "names %s in config epoch %d, for which %s named %s",
			master, epoch, c.name(first.by), first.master)
	}
}

func (g *group) claim(epoch int64) *claim {
	if i := slices.IndexFunc(g.claims, func(first claim) bool { return first.epoch == epoch }); i >= 0 {
		return &g.claims[i]
	}
	return nil
}

func (g *group) fork(epoch int64, reason string) {
	if first := g.claim(epoch); first != nil {
		first.forked = reason
	}
}

// whyForked says how real Sentinel can have given a config epoch a second master, or nothing.
func (g *group) whyForked(first *claim) string {
	leaders := 0
	for _, won := range g.elections {
		if won.epoch == first.epoch {
			leaders++
		}
	}
	switch {
	case leaders > 1 || leaders == 0 && len(g.elections) >= history:
		return "the epoch had two leaders"
	case slices.ContainsFunc(g.promotions, func(p promotion) bool { return p.epoch < first.epoch && p.until >= first.at }):
		return "a leader was between its promotion and its switch" // it adopts the epoch, and goes on naming its own replica
	}
	return cmp.Or(first.forked, g.namesVary)
}
