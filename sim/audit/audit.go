// Package audit finds out which failures a deployment survives. It derives the failures that its
// layout can meet, sweeps each, traces the bad ones to their cause, and tries remedies. Like a run,
// an audit is a pure function of its input.
package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

// DefaultSeeds is the least number of runs that has a 99th percentile other than the maximum.
const DefaultSeeds = 100

// MaxServers is the most data nodes and sentinels that one group may have. Pairs of hosts grow as its square.
const MaxServers = 64

// Options say what to try. The zero value tries everything.
type Options struct {
	Seeds      int     // for each failure in which sentinels hold an election. They begin with the plan's
	Faults     []Fault // none: all
	Load       Load
	Objectives Objectives
	// Unknowns are what the plan had to assume, and could overturn a pass.
	Unknowns []string
	// These say that the plan only assumes it. Unless the Load gives it, each is an unknown if it is seen to matter.
	ClientAssumed, RateAssumed, DataSizeAssumed bool

	// Reword may rewrite the lines of a recommended change, given the plans before and after it.
	Reword func(change *Change, before, after *scenarios.Plan)
	// Budget may give a workload's maxUnavailable for a number of pods, where the input says how that follows.
	Budget func(workload string, pods int) int

	NoAdvice  bool
	PlainOnly bool           // a runbook is only run as it is, with no failure
	Workers   int            // 0: one for each core
	Progress  func(Progress) // called on the caller's goroutine after each failure is swept

	thorough bool // take no shortcut
}

// Progress says how far a stage of the audit is. How many stages there will be is not known ahead.
type Progress struct {
	Stage       string
	Done, Total int // failures in this stage
	Runs        int // in all stages
}

type auditor struct {
	Options
	ctx            context.Context
	firstSeed      uint64
	runs, numbered int
	memory         memory
	rowOf          map[string]int // by failure, in the section at hand
}

func newAuditor(ctx context.Context, plan *scenarios.Plan, options Options) *auditor {
	a := &auditor{Options: options, ctx: ctx, firstSeed: plan.Seed}
	if a.Seeds = cmp.Or(a.Seeds, DefaultSeeds); len(a.Faults) == 0 {
		a.Faults = Faults
	}
	return a
}

// Run audits the cluster that a plan has at time 0. Of its steps, only stalls that recur and a planned
// failover count. Its expectations play no part.
func Run(ctx context.Context, plan *scenarios.Plan, options Options) (*Report, error) {
	a := newAuditor(ctx, plan, options)
	report := &Report{Name: plan.Scenario.Name, Model: sim.ModelVersion, Objectives: options.Objectives, Seeds: a.Seeds}
	if a.Objectives.limited() && !slices.ContainsFunc(a.Faults, a.Objectives.gates) {
		return nil, errors.New("the limits leave out the failure of two hosts, and no other is tried: add --gate-pairs, or more --faults")
	}
	report.NotTried = slices.DeleteFunc(slices.Clone(Faults), func(fault Fault) bool {
		return slices.Contains(a.Faults, fault) || slices.Contains(podFaults, fault) && !hasPods(plan)
	})
	source, err := newSource(plan, a.Load)
	if err != nil {
		return nil, err
	}
	kinds, err := source.kindsOfGroup(ctx)
	if err != nil {
		return nil, err
	}
	var studies []*study
	for i, d := range kinds {
		d.budget = a.Budget
		section, s, err := a.section(d, i == 0)
		if err != nil {
			return nil, err
		}
		report.Sections, studies = append(report.Sections, section), append(studies, s)
	}
	if section, err := a.together(source, studies); err != nil {
		return nil, err
	} else if section != nil {
		report.Sections = append(report.Sections, section)
	}
	unknowns, err := a.loadUnknowns(plan, report, studies)
	report.Runs, report.Unknowns = a.runs, slices.Concat(a.Unknowns, unknowns)
	if slices.ContainsFunc(allNodes(plan), func(n *scenarios.Node) bool {
		return isData(n) && n.Data.MaxMemory > max(n.Data.DataSize, a.Load.DataSize)
	}) {
		report.Assumed = []string{"the data stays below maxmemory, which is left out of the runs and of their scenarios"}
	}
	report.Assumed = append(report.Assumed, kinds[0].loadLimitNote()...)
	if source.raisesRate() {
		report.Assumed = append(report.Assumed, "each client writes at least every 2s, since a failure can fall between rarer writes and not be seen")
	}
	return report, err
}

// section audits one kind of group.
func (a *auditor) section(d *deployment, first bool) (*Section, *study, error) {
	s, err := a.study(d, effort{seeds: a.Seeds}, "auditing "+d.alike[0])
	if err != nil {
		return nil, nil, err
	}
	section := a.newSection(s)
	section.Health, section.Facts.Reached = s.health(), s.reached()
	if plain := len(d.clients) == 1 && len(onlyWriteSettings(d.clients[0].Settings)) == len(d.clients[0].Settings); plain && s.healthy().kind != Weakness && (first || a.Objectives.limited()) {
		if section.Libraries, err = a.libraries(s); err != nil {
			return nil, nil, err
		}
	}
	if a.NoAdvice {
		return section, s, nil
	}
	advised, err := a.addAdvice(section, s)
	if err != nil || !slices.ContainsFunc(section.Advice, func(advice Advice) bool { return advice.Recommended }) {
		return section, s, err
	}
	a.reword(d, section.Advice)
	advised.useOwnNames(section.Advice)
	section.Advised, section.After = advised.example(), a.rows(advised)
	_, section.Costs = a.compare(s, advised)
	return section, s, nil
}

// addAdvice returns the study with all that it recommends.
func (a *auditor) addAdvice(section *Section, s *study) (advised *study, err error) {
	section.Tuned = slices.ContainsFunc(s.outcomes, func(o *outcome) bool { return a.Objectives.missedLimits(o.failure, o.Figures) != nil })
	section.Advice, advised, err = a.advise(s, func(o *outcome) bool { return !section.Tuned || !slices.Contains(tuned, o.cause) })
	if err != nil || !section.Tuned && (advised == s || !a.Objectives.Any() && !s.hasRareTrouble()) {
		return advised, err
	}
	if !section.Tuned {
		return a.confirm(advised.deployment)
	}
	more, advised, err := a.tune(advised)
	section.Advice = append(section.Advice, more...)
	return advised, err
}

// example is the deployment as a scenario from which an audit takes the same load and habits.
func (d *deployment) example() *scenarios.Scenario {
	f := failure{in: d, fault: Crash, targets: []string{d.master.Name}, nodes: d.masters}
	if d.recipe {
		f = failure{in: d, fault: Manual}
	} else if inPod(d.master) {
		f.fault = Restart
	}
	s := f.scenario(faultAt+d.hold, true)
	for _, step := range slices.Concat(d.stalls...) {
		s.Steps, s.Duration = append(s.Steps, step), max(s.Duration, step.At+step.For+slack)
	}
	return s
}

func (a *auditor) newSection(s *study) *Section {
	section := &Section{Groups: s.alike, Rows: a.rows(s), Facts: factsOf(s.deployment)}
	a.rowOf = map[string]int{}
	for _, row := range section.Rows {
		a.numbered++
		row.Number = a.numbered
		for key, o := range s.byKey {
			if slices.Contains(row.outcomes, o) {
				a.rowOf[key] = row.Number
			}
		}
	}
	return section
}

// togetherSeeds is few, as each run has all groups in it.
const togetherSeeds = 3

// together tries what no single group shows: sentinels have one epoch for all their groups, so
// elections for several at once get in each other's way. It returns nil if no host or zone has
// several masters, or if one group alone does not survive the loss of such a place.
func (a *auditor) together(source *source, studies []*study) (*Section, error) {
	if len(source.plan.Groups) == 1 || !slices.Contains(a.Faults, PowerOff) {
		return nil, nil
	}
	d, err := source.extract(source.allGroups()...)
	if err != nil {
		return nil, err
	}
	f, most := failure{fault: PowerOff, in: d}, 1
	for i, places := range [][]place{d.masters.hosts(), d.masters.zones()} {
		for _, place := range places {
			if len(place.nodes) > most {
				f.place, f.targets, most = []string{"host", "zone"}[i], []string{place.name}, len(place.nodes)
			}
		}
	}
	if most == 1 || slices.ContainsFunc(studies, func(s *study) bool { return s.byKey[f.key()] != nil && !s.byKey[f.key()].Recovers() }) {
		return nil, nil
	}
	f.nodes = d.servers.where(func(n *scenarios.Node) bool { return in(n, f.targets[0]) })
	s := newStudy(d)
	if err := a.extend(s, []failure{f}, effort{seeds: min(a.Seeds, togetherSeeds)}, "auditing all groups together"); err != nil {
		return nil, err
	}
	section := a.newSection(s)
	section.Together = true
	return section, nil
}
