package postmortem

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// longestFlap is the longest that a poor network is taken to keep a node marked down.
const longestFlap = 15 * time.Second

// withPoorNetwork explains the short gaps by one poor network, and only the rest as faults of their own.
func (s *sight) withPoorNetwork() []fault {
	const fewest = 3
	poor := fault{fromIn: window{record.Never, record.Never}}
	calm, flaps := *s, 0
	calm.gaps = slices.DeleteFunc(slices.Clone(s.gaps), func(g *gap) bool {
		if min(g.to.last, s.end)-g.marked.At > longestFlap && !g.assumed {
			return false
		}
		if flaps += oneIf(g.to.last != record.Never); g.from.last < poor.fromIn.last {
			poor.fromIn, poor.evidence = window{g.from.last - infoPeriod/2, g.from.last}, g.marked
		}
		poor.toIn.last = max(poor.toIn.last, min(g.to.last, s.end))
		return true
	})
	if flaps < fewest {
		return nil
	}
	if poor.toIn.first = poor.toIn.last - infoPeriod/2; s.end-poor.toIn.last < longestFlap {
		poor.toIn = exactly(record.Never)
	}
	for _, tenths := range []int{3, 5, 8, 10} {
		for _, quality := range poorQualities(tenths, s.downAfter) {
			poor.ways = append(poor.ways, way{action: scenarios.SetNetwork, quality: quality})
		}
	}
	poor.pickTimes()
	return inOrder(append(calm.faults(true), poor))
}

// poorQualities are loss, jitter and latency. At ten tenths, each keeps many answers from coming in time.
func poorQualities(tenths int, downAfter time.Duration) []scenarios.Quality {
	delay := downAfter * time.Duration(tenths) / 10
	return []scenarios.Quality{{Loss: new(float64(tenths*6) / 100)}, {Jitter: &delay}, {Latency: &delay}}
}

// networkChange is a moment at which a poor network gets better or worse.
type networkChange struct {
	at      time.Duration
	quality scenarios.Quality
}

const mostNetworkChanges = 8

// changeNetwork has a poor network change shortly before a run departs. With one quality all along,
// a run must get every line right by the luck of one seed. A change keeps all that fits before it.
// It gives nil if the network is not poor at that time.
func (s *search) changeNetwork(t *trial) *guess {
	g := t.clone()
	i := slices.IndexFunc(g.faults, func(f fault) bool { return f.action() == scenarios.SetNetwork })
	if i < 0 {
		return nil
	}
	f, reach := &g.faults[i], (g.downAfter+usualSlack)<<s.below(3)
	at := t.departs + tick - time.Duration(s.random.Below(int64(reach)))
	earlier := slices.DeleteFunc(slices.Clone(f.changes), func(c networkChange) bool { return c.at > at-tick })
	if at < f.from+tick || at > f.to-tick || len(earlier) == mostNetworkChanges {
		return nil
	}
	qualities := poorQualities(1+s.below(10), g.downAfter)
	kind := f.way % len(qualities)
	if s.below(3) == 0 {
		kind = s.below(len(qualities))
	}
	f.changes = append(earlier, networkChange{at, qualities[kind]})
	return g
}

// steadyNetwork takes out the changes, and reports whether there were any.
func (g *guess) steadyNetwork() (changed bool) {
	for i := range g.faults {
		changed, g.faults[i].changes = changed || g.faults[i].changes != nil, nil
	}
	return changed
}

// networkSteps make a network poor, change it, and make it well again.
func (g *guess) networkSteps(f *fault) []scenarios.Step {
	set := func(at time.Duration, quality scenarios.Quality) scenarios.Step {
		return scenarios.Step{At: g.timeOf(at), Action: scenarios.SetNetwork, Network: scenarios.Network{Quality: quality}}
	}
	// A step leaves alone what it does not name.
	only := func(q scenarios.Quality) scenarios.Quality {
		return scenarios.Quality{Latency: cmp.Or(q.Latency, new(scenarios.DefaultLatency)), Jitter: cmp.Or(q.Jitter, new(time.Duration(0))), Loss: cmp.Or(q.Loss, new(0.0))}
	}
	steps := []scenarios.Step{set(f.from, f.ways[f.way].quality)}
	for _, c := range f.changes {
		steps = append(steps, set(c.at, only(c.quality)))
	}
	if f.to != record.Never {
		steps = append(steps, set(f.to, only(scenarios.Quality{})))
	}
	return steps
}
