package script

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// Paths is the state of the network: each path's quality, and the cuts in force.
type Paths struct {
	// History, if RecordIn has set it, is told of each change. Its last step must be the one that is applied.
	History *record.History

	plan      *scenarios.Plan
	base      scenarios.PathQuality
	crossZone scenarios.Quality
	links     []link
	cuts      []cut
}

type link struct {
	ends    [2][]int
	quality scenarios.Quality
}

type cut struct {
	sides  [][]int
	oneWay bool
}

// NewPaths returns the network as of time 0.
func NewPaths(plan *scenarios.Plan) *Paths {
	network := &plan.Scenario.Network
	p := &Paths{plan: plan, base: plan.Quality, crossZone: network.CrossZone}
	resolver := Resolver{Plan: plan}
	for _, l := range network.Links {
		p.links = append(p.links, link{resolver.ends(l, scope{}), l.Quality})
	}
	return p
}

// RecordIn has a History with no steps yet told of the scenario's own network, and of each change to come.
func (p *Paths) RecordIn(h *record.History) {
	p.History = h
	p.recordChange(record.PathChange{Quality: p.crossZone, CrossZone: true})
	for _, l := range p.links {
		p.recordChange(record.PathChange{Quality: l.quality, Ends: p.names(l.ends[:])})
	}
}

// Apply carries out a partition, cut, heal or network step, and reports whether it was one.
func (p *Paths) Apply(f Firing) bool {
	switch action := f.Step.Action; {
	case action.Is(scenarios.SplitsNetwork):
		next := cut{f.Sides, action.Is(scenarios.OneWay)}
		if !slices.ContainsFunc(p.cuts, func(c cut) bool { return c.oneWay == next.oneWay && sameSides(c.sides, next.sides) }) {
			p.cuts = append(p.cuts, next)
			p.recordCut(next)
		}
	case action.Is(scenarios.HealsNetwork):
		p.recordHeal()
		p.cuts = nil
	case action == scenarios.SetNetwork:
		network := &f.Step.Network
		p.base, p.crossZone = p.base.With(network.Quality), p.crossZone.With(network.CrossZone)
		p.recordChange(record.PathChange{Quality: network.Quality})
		p.recordChange(record.PathChange{Quality: network.CrossZone, CrossZone: true})
		for i, ends := range f.Links {
			p.recordChange(record.PathChange{Quality: network.Links[i].Quality, Ends: p.names(ends[:])})
			p.setLink(link{ends, network.Links[i].Quality})
		}
	default:
		return false
	}
	return true
}

// setLink drops what the new link hides, so that a repeating step does not pile links up.
func (p *Paths) setLink(next link) {
	p.links = slices.DeleteFunc(p.links, func(old link) bool {
		return sameSides(old.ends[:], next.ends[:]) && old.quality.With(next.quality) == next.quality
	})
	p.links = append(p.links, next)
}

func sameSides(a, b [][]int) bool { return slices.EqualFunc(a, b, slices.Equal[[]int]) }

// Between is the quality of the path from one node to another.
func (p *Paths) Between(from, to int) scenarios.PathQuality {
	quality := p.base.Between(&p.plan.Nodes[from], &p.plan.Nodes[to], p.crossZone)
	for _, l := range p.links {
		if has(l.ends[0], from) && has(l.ends[1], to) || has(l.ends[0], to) && has(l.ends[1], from) {
			quality = quality.With(l.quality)
		}
	}
	return quality
}

// Cut reports whether packets from one node to another are dropped.
func (p *Paths) Cut(from, to int) bool {
	for _, c := range p.cuts {
		sender := slices.IndexFunc(c.sides, func(side []int) bool { return has(side, from) })
		receiver := slices.IndexFunc(c.sides, func(side []int) bool { return has(side, to) })
		if sender >= 0 && receiver >= 0 && sender != receiver && (!c.oneWay || sender == 0) {
			return true
		}
	}
	return false
}

// Whole reports whether no cut is in force.
func (p *Paths) Whole() bool { return len(p.cuts) == 0 }

// Slowest is an upper bound on the time that a packet takes.
func (p *Paths) Slowest() time.Duration {
	took := func(q scenarios.PathQuality) time.Duration { return q.Latency + q.Jitter }
	slowest := max(took(p.base), took(p.base.With(p.crossZone)))
	for _, l := range p.links {
		slowest = max(slowest, took(p.base.With(l.quality)))
	}
	return slowest
}

func has(sorted []int, node int) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}

func (p *Paths) recordCut(c cut) {
	if h := p.History; h != nil {
		step := len(h.Steps) - 1
		h.Cuts = append(h.Cuts, record.Cut{From: h.Steps[step].At, Until: record.Never, Sides: p.names(c.sides), OneWay: c.oneWay, Step: step})
	}
}

func (p *Paths) recordHeal() {
	if h := p.History; h != nil {
		for i := len(h.Cuts) - len(p.cuts); i < len(h.Cuts); i++ {
			h.Cuts[i].Until = h.Steps[len(h.Steps)-1].At
		}
	}
}

func (p *Paths) recordChange(change record.PathChange) {
	if h := p.History; h != nil && change.Quality != (scenarios.Quality{}) {
		if change.Step = len(h.Steps) - 1; change.Step != record.NoStep {
			change.At = h.Steps[change.Step].At
		}
		h.PathChanges = append(h.PathChanges, change)
	}
}

func (p *Paths) names(sides [][]int) [][]string {
	names := make([][]string, len(sides))
	for i, side := range sides {
		for _, node := range side {
			names[i] = append(names[i], p.plan.Nodes[node].Name)
		}
	}
	return names
}
