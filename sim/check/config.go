package check

import (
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
	if c.namesVary {
		w.configEpoch = min(w.configEpoch, w.attempt.configEpoch)
	}
	c.checkConfig(where, event.Subject.Addr, event.Epoch)
}

func (c *Checker) checkSwitch(where site, event *sentinel.Event) {
	w := c.watch(where)
	if w.announced == (sentinel.Addr{}) {
		w.announced = event.Master
	}
	c.checkConfig(where, event.Subject.Addr, event.Epoch)
	c.endAttempt(where)
	w.odown, w.unfounded, w.heldSince = false, false, 0
}

func (c *Checker) noteReset(where site) {
	w := c.watch(where)
	if w.attempt.promoted {
		c.groups[where.group].forked, w.announced = true, sentinel.Addr{}
	}
	c.endAttempt(where)
	w.odown, w.unfounded, w.heldSince = false, false, 0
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
	w := c.watch(where)
	moved := w.announced != (sentinel.Addr{}) && w.announced != master && !c.namesVary
	switch {
	case epoch < w.configEpoch:
		c.fail(newerConfig, where, -1, "went back from config epoch %d to %d", w.configEpoch, epoch)
	case moved && epoch == w.configEpoch:
		c.fail(newerConfig, where, -1, "changed master from %s to %s within config epoch %d", w.announced, master, epoch)
	}
	w.announced, w.configEpoch = master, epoch
	if epoch == 0 {
		return
	}

	g := &c.groups[where.group]
	i := slices.IndexFunc(g.claims, func(first claim) bool { return first.epoch == epoch })
	if i < 0 {
		g.claims = append(recent(g.claims), claim{epoch, master, where.node, where.at})
	} else if first := g.claims[i]; first.master != master && !c.namesVary && !g.mayFork(first) {
		c.fail(oneAddress, where, first.by, "names %s in config epoch %d, for which %s named %s",
			master, epoch, c.name(first.by), first.master)
	}
}

// mayFork reports whether real Sentinel can give a config epoch a second master. It does if the
// epoch had two leaders, or if the leader of an earlier one, between its promotion and its switch,
// adopts the higher epoch and goes on announcing its own replica.
func (g *group) mayFork(first claim) bool {
	leaders := 0
	for _, won := range g.elections {
		if won.epoch == first.epoch {
			leaders++
		}
	}
	return g.forked || leaders != 1 || slices.ContainsFunc(g.promotions, func(p promotion) bool {
		return p.epoch < first.epoch && p.until >= first.at
	})
}
