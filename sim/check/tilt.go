package check

import (
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// ClockGap notes, before a sentinel's tick, that its wall clock has moved by gap since the last one
// and now reads wall. Gaps between 0 and a second need not be reported.
func (c *Checker) ClockGap(node int, wall, gap sentinel.Millis) {
	if m := &c.monitors[node]; m.process != nil && (gap < 0 || gap > m.currentPeriods().TiltTrigger) {
		m.tilted, m.tiltedSince = true, wall
	}
}

// Ordered notes that a sentinel sent a ChangeRole or HandOver request.
func (c *Checker) Ordered(node int, at time.Duration) {
	if c.monitors[node].tilted {
		c.fail(stillInTilt, site{at, node, -1}, -1, "ordered a change of role in TILT")
	}
}

// Answered notes a sentinel's answer to a peer.
func (c *Checker) Answered(node int, at time.Duration, answer *sentinel.Answer) {
	if answer.Down && c.monitors[node].tilted {
		c.fail(stillInTilt, site{at, node, -1}, -1, "told a peer in TILT that the master is down")
	}
}

func (c *Checker) checkTilt(where site, event *sentinel.Event) {
	m := &c.monitors[where.node]
	if event.Kind == sentinel.Tilt {
		m.tilted, m.tiltedSince = true, event.At
		return
	}
	age := event.At - m.tiltedSince
	if age >= m.currentPeriods().Tilt {
		m.tilted = false
		return
	}
	switch event.Kind {
	case sentinel.TryFailover:
		if m.byCommand(event) {
			return
		}
	case sentinel.SDown, sentinel.SDownOver, sentinel.ODown, sentinel.ODownOver, sentinel.ElectedLeader, sentinel.TiltOver:
	default:
		return
	}
	c.fail(stillInTilt, where, -1, "logged %s %d ms into TILT", event.Kind, age)
}
