package audit

import (
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
)

// Library is what a real client library, with its default settings, would see in place of the plain client.
type Library struct {
	Name     string
	Failures []string // of the master
	Figures  []Figures
	Missed   []Objective // the limits that it misses where the plain client meets them
}

var libraryNames = slices.DeleteFunc(slices.Clone(scenarios.ClientKinds), func(kind string) bool { return kind == plainClient || kind == pinned || kind == proxied })

// libraries tries the failures that the plain client gets through with each library. It tries only
// some of the master's, unless there are limits to meet.
func (a *auditor) libraries(s *study) (libraries []Library, err error) {
	var shown, tried []*outcome
	for _, fault := range []Fault{DeletePod, Crash, PowerOff, Freeze, Manual} {
		if i := slices.IndexFunc(s.outcomes, func(o *outcome) bool { return o.fault == fault && (o.hitsMaster() || fault == Manual) }); i >= 0 && s.outcomes[i].WritesReturn() {
			shown = append(shown, s.outcomes[i])
		}
	}
	tried = slices.Clone(shown)
	for _, o := range s.outcomes {
		if a.Objectives.limited() && a.Objectives.gates(o.fault) && a.Objectives.missedBy(o) == nil && !slices.Contains(shown, o) {
			tried = append(tried, o)
		}
	}
	if len(tried) == 0 {
		return nil, nil
	}
	measure := func(i uint64) (Library, error) { return a.library(s, libraryNames[i-1], tried, len(shown)) }
	err = explore.InOrder(a.ctx, explore.FirstSeeds(uint64(len(libraryNames))), a.Workers,
		func() explore.Worker[Library] { return measure },
		func(_ uint64, library Library) error {
			libraries = append(libraries, library)
			return nil
		})
	return libraries, err
}

func (a *auditor) library(s *study, name string, tried []*outcome, shown int) (Library, error) {
	library := Library{Name: name}
	d, err := s.with(set(isClient, "kind", name))
	if err != nil {
		return library, err
	}
	failures := failuresOf(d, a.Faults)
	for i, plain := range tried {
		f := failures[slices.IndexFunc(failures, func(f failure) bool { return f.key() == plain.key() })]
		o, err := a.measure(f, effort{seeds: min(a.Seeds, quietSeeds)}, nil)
		if err != nil {
			return library, err
		}
		if i < shown {
			library.Failures, library.Figures = append(library.Failures, f.String()), append(library.Figures, o.usual())
		}
		if a.Objectives.missedBy(plain) == nil {
			library.Missed = append(library.Missed, a.Objectives.missedLimits(f, o.usual())...)
		}
	}
	slices.Sort(library.Missed)
	library.Missed = slices.Compact(library.Missed)
	return library, nil
}
