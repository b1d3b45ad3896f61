// Package audit finds out which failures a deployment survives. It derives the failures that its
// layout can meet, sweeps each, traces the bad ones to their cause, and tries remedies. Like a run,
// an audit is a pure function of its input.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// DefaultSeeds is the least number of runs that has a 99th percentile other than the maximum.
const DefaultSeeds = 100

// MaxServers is the most data nodes and sentinels that one group may have. Pairs of hosts grow as its square.
const MaxServers = 64

// Options say what to try. The zero value tries everything.
type Options struct {
	Seeds      int     // for each failure in which sentinels hold an election
	Faults     []Fault // none: all
	Objectives Objectives
	NoAdvice   bool
	Workers    int            // 0: one for each core
	Progress   func(Progress) // called on the caller's goroutine after each failure is swept
}

// Progress says how far a stage of the audit is. How many stages there will be is not known ahead.
type Progress struct {
	Stage       string
	Done, Total int // failures in this stage
	Runs        int // in all stages
}

// Report is the outcome of an audit.
type Report struct {
	Name       string
	Model      int
	Objectives Objectives
	Runs       int
	Sections   []*Section
}

// Section is the audit of a group, and of those that differ from it only in names. With several
// groups, a last section has the failure that takes most masters at once.
type Section struct {
	Groups   []string
	Together bool // it is that last section
	Facts    Facts
	Rows     []*Row
	Advice   []Advice
	// Advised is the deployment with all recommended changes, and Remaining its rows that are still
	// weaknesses or miss an objective. Advised is nil if nothing is recommended.
	Advised   *scenarios.Scenario
	Remaining []*Row
}

// Facts describe a section's deployment and what was done to it. Where nodes differ, they give the largest value.
type Facts struct {
	Replicas, Sentinels, Hosts, Zones int
	Quorum                            int
	DownAfter, FailoverTimeout        time.Duration
	WriteEvery                        time.Duration // of the clients
	Hold                              time.Duration // how long a cut or a freeze lasts
}

// Rows lists the rows of all sections.
func (r *Report) Rows() []*Row {
	var rows []*Row
	for _, section := range r.Sections {
		rows = append(rows, section.Rows...)
	}
	return rows
}

// MarshalAdvised writes the advised deployment as a scenario file, in which the master crashes.
func (s *Section) MarshalAdvised() []byte {
	heading := "The deployment with the changes that an audit recommends:\n"
	for _, advice := range s.Advice {
		if advice.Recommended {
			heading += "- " + advice.Change + "\n"
		}
	}
	return s.Advised.Marshal(map[string]string{"": heading})
}

// Passed reports whether every row meets the objectives.
func (r *Report) Passed() bool {
	return !slices.ContainsFunc(r.Rows(), func(row *Row) bool { return len(row.Missed) > 0 })
}

// Weaknesses lists the distinct causes in the rows that another layout or setting avoids.
func Weaknesses(rows []*Row) []diagnose.Cause {
	var causes []diagnose.Cause
	for _, row := range rows {
		if Avoidable(row.Cause) && !slices.Contains(causes, row.Cause) {
			causes = append(causes, row.Cause)
		}
	}
	return causes
}

type auditor struct {
	Options
	ctx        context.Context
	runs, rows int
}

// Run audits the cluster that a plan has at time 0. The plan's steps and expectations play no part.
func Run(ctx context.Context, plan *scenarios.Plan, options Options) (*Report, error) {
	a := &auditor{Options: options, ctx: ctx}
	if a.Seeds = cmp.Or(a.Seeds, DefaultSeeds); len(a.Faults) == 0 {
		a.Faults = Faults
	}
	report := &Report{Name: plan.Scenario.Name, Model: sim.ModelVersion, Objectives: options.Objectives}
	sections, studies, all := map[string]*Section{}, []*study{}, []int{}
	for i, group := range plan.Groups {
		d, err := extract(plan, i)
		switch all = append(all, i); {
		case err != nil:
			return nil, err
		case len(d.servers) > MaxServers:
			return nil, fmt.Errorf("group %s has %d data nodes and sentinels, and an audit takes at most %d", group.Name, len(d.servers), MaxServers)
		case len(d.sentinels) == 0:
			return nil, fmt.Errorf("group %s has no sentinel, so there is no failover to audit", group.Name)
		}
		kind := shapeOf(d).with(nil)
		if sections[kind] == nil {
			section, s, err := a.section(d)
			if err != nil {
				return nil, err
			}
			sections[kind], report.Sections, studies = section, append(report.Sections, section), append(studies, s)
		}
		sections[kind].Groups = append(sections[kind].Groups, group.Name)
	}
	whole, err := extract(plan, all...)
	if err != nil {
		return nil, err
	}
	if section, err := a.together(whole, studies); err != nil {
		return nil, err
	} else if section != nil {
		report.Sections = append(report.Sections, section)
	}
	report.Runs = a.runs
	return report, nil
}

// section audits one group.
func (a *auditor) section(d *deployment) (*Section, *study, error) {
	s, err := a.study(d, timelineOf(d), failuresOf(d, a.Faults), a.Seeds, "auditing "+d.Groups[0].Name)
	if err != nil {
		return nil, nil, err
	}
	section := a.newSection(s)
	if a.NoAdvice {
		return section, s, nil
	}
	rowOf := map[string]int{}
	for key, o := range s.byKey {
		rowOf[key] = section.Rows[slices.IndexFunc(section.Rows, func(row *Row) bool { return slices.Contains(row.outcomes, o) })].Number
	}
	advice, advised, err := a.advise(s, rowOf)
	if section.Advice = advice; err == nil && advised != s {
		section.Advised = failure{fault: Crash, targets: []string{d.master.Name}, nodes: advised.masters, in: advised.deployment}.scenario(s.timeline, s.timeline.healAt())
		section.Remaining = slices.DeleteFunc(advised.rows(a.Objectives), func(row *Row) bool {
			return !Avoidable(row.Cause) && len(row.Missed) == 0
		})
	}
	return section, s, err
}

func (a *auditor) newSection(s *study) *Section {
	section := &Section{Rows: s.rows(a.Objectives), Facts: Facts{
		Replicas: len(s.replicas), Sentinels: len(s.sentinels), Hosts: len(s.servers.hosts()), Zones: len(s.servers.zones()),
		Quorum: s.quorum, DownAfter: s.downAfter, FailoverTimeout: s.failoverTimeout, WriteEvery: s.writeEvery, Hold: s.timeline.hold,
	}}
	for _, row := range section.Rows {
		a.rows++
		row.Number = a.rows
	}
	return section
}

// togetherSeeds is few, as each run has all groups in it.
const togetherSeeds = 3

// together tries what no single group shows: sentinels have one epoch for all their groups, so
// elections for several at once get in each other's way. It returns nil if no host or zone has
// several masters, or if one group alone does not survive the loss of such a place.
func (a *auditor) together(d *deployment, studies []*study) (*Section, error) {
	f, most := failure{fault: PowerOff, in: d}, 1
	for i, places := range [][]place{d.masters.hosts(), d.masters.zones()} {
		for _, place := range places {
			if len(place.nodes) > most {
				f.place, f.targets, most = []string{"host", "zone"}[i], []string{place.name}, len(place.nodes)
			}
		}
	}
	if most == 1 || !slices.Contains(a.Faults, PowerOff) ||
		slices.ContainsFunc(studies, func(s *study) bool { return s.byKey[f.key()] != nil && !s.byKey[f.key()].figures.Recovers() }) {
		return nil, nil
	}
	f.nodes = d.servers.where(func(n *scenarios.Node) bool { return in(n, f.targets[0]) })
	s, err := a.study(d, timelineOf(d), []failure{f}, min(a.Seeds, togetherSeeds), "auditing all groups together")
	if err != nil {
		return nil, err
	}
	section := a.newSection(s)
	for _, group := range d.Groups {
		section.Groups, section.Together = append(section.Groups, group.Name), true
	}
	return section, nil
}
