package client

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/node"
)

// backoff draws the wait before retry n, counted from 1. It is never 0, so that time always passes.
func backoff(m *node.Machine, b *scenarios.Backoff, n int) clock.Time {
	base := clock.Of(b.Base)
	wait := base << min(n-1, 20)
	if b.Shape == scenarios.RandomFromZero || b.Shape == scenarios.RandomAboveBase {
		wait = clock.Time(m.Random.Below(int64(2*wait) + 1))
	}
	if b.Shape == scenarios.RandomAboveBase {
		wait += base
	}
	wait = min(wait, max(base, clock.Of(b.Max)))
	if b.Shape == scenarios.RandomFromHalf {
		wait -= clock.Time(m.Random.Below(int64(wait/2) + 1))
	}
	if b.Jitter > 0 {
		wait += clock.Time(m.Random.Below(int64(clock.Of(b.Jitter))))
	}
	if grain := clock.Of(b.Grain); grain > 0 {
		wait += grain - (m.Now()+wait)%grain
	}
	return max(sleep(m, wait), clock.Microsecond)
}

// sleep is how long a wait really takes, which adds up over a long chain of retries.
func sleep(m *node.Machine, wait clock.Time) clock.Time {
	if most := clock.Of(m.Node.Client.Oversleep); most > 0 {
		wait += clock.Time(m.Random.Below(int64(most)))
	}
	return wait
}
