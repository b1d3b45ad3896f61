package html

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// mostEntries is the most journal entries, steps and spans of writes that a page is made of.
const mostEntries = 500_000

// film is a run as the page's script plays it. assets/run/data.js describes each field.
type film struct {
	Duration   micros    `json:"duration"`
	Nodes      []actor   `json:"nodes"`
	Groups     []group   `json:"groups"`
	FirstGroup int       `json:"firstGroup"`
	Faults     []fault   `json:"faults"`
	Networks   []network `json:"networks"`
	Moments    []moment  `json:"moments"`
	Log        []line    `json:"log"`
	Traffic    *traffic  `json:"traffic"`
}

// micros is a time in the page's unit.
type micros int64

func microsOf(d time.Duration) micros { return micros(d.Microseconds()) }

func (m micros) duration() time.Duration { return time.Duration(m) * time.Microsecond }

type stretch struct {
	From micros `json:"from"`
	To   micros `json:"to"`
}

func between(from, to time.Duration) stretch { return stretch{microsOf(from), microsOf(to)} }

type span struct {
	stretch
	Kind  string `json:"kind"`
	Label string `json:"label"`
}

type group struct {
	Name      string     `json:"name"`
	Intervals []span     `json:"spells"`
	Phases    []span     `json:"phases"`
	Elections []election `json:"elections"`
	Story     []finding  `json:"story"`
}

type finding struct {
	At      micros   `json:"at"`
	Text    string   `json:"text"`
	Repeats string   `json:"repeats"`
	Details []string `json:"details"`
	Setting string   `json:"setting"`
	Advice  string   `json:"advice"`
	Epoch   int64    `json:"epoch"` // of an election
}

type election struct {
	stretch
	Epoch int64 `json:"epoch"`
}

type fault struct {
	stretch
	Text   string   `json:"text"`
	Nodes  []string `json:"nodes"`
	Splits bool     `json:"splits"`
}

// shoot runs a seed twice: for its result and journal, and then, knowing when things happen, for the
// nodes' states and messages at those times.
func shoot(plan *scenarios.Plan, seed uint64) (*film, *record.History, error) {
	result, rate := rehearse(plan, seed)
	if entries := entriesOf(result); entries > mostEntries {
		return nil, nil, fmt.Errorf("this run has %s events, and a page holds %s at most: shorten its duration",
			text.Number(entries), text.Number(mostEntries))
	}
	f := &film{Duration: microsOf(result.Duration), FirstGroup: worstFirst(result)[0]}
	f.Moments, f.Log = narrate(plan, result)
	elections := electionsOf(result)
	for _, outcome := range result.Groups {
		f.Groups = append(f.Groups, groupOf(outcome, elections[outcome.Name]))
	}
	world := newTappedWorld(plan, seed, windowsOf(f, rate))
	f.Nodes, f.Networks = trackStates(world, plan, result)
	f.Traffic = world.finish()
	f.Faults = faultsOf(result, f.Nodes)
	return f, result, nil
}

func entriesOf(result *record.History) int {
	entries := len(result.Journal) + len(result.Steps)
	for _, client := range result.Clients {
		entries += len(client.Spans)
	}
	return entries
}

// rehearse gives a run's result, and how many messages a second the cluster sends at first.
func rehearse(plan *scenarios.Plan, seed uint64) (result *record.History, rate float64) {
	count, sample := 0, min(4*time.Second, plan.Scenario.Duration)
	world := sim.New(plan, seed, sim.Options{Journal: true, Trace: func(record.Message) { count++ }})
	world.RunUntil(sample)
	world.SetTracing(false)
	return world.History(), float64(count) / sample.Seconds()
}

// pack gives the film as gzipped JSON in base64, which is a tenth of the size and has no markup in it.
func (f *film) pack() (string, error) {
	var packed strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &packed)
	zipper := gzip.NewWriter(encoder)
	err := errors.Join(json.NewEncoder(zipper).Encode(f), zipper.Close(), encoder.Close())
	return packed.String(), err
}

// worstFirst orders the groups, as indexes, by how much they deserve a look.
func worstFirst(result *record.History) []int {
	order, harms := make([]int, len(result.Groups)), make([][]int64, len(result.Groups))
	for i, g := range result.Groups {
		// Clients that never had to wait differ only by chance.
		order[i], harms[i] = i, []int64{0, g.Writes.Lost, int64(g.Outage / time.Second), int64(g.NoMaster + g.TwoMasters), int64(g.Elections)}
		if slices.ContainsFunc(result.Failures, func(f record.Failure) bool { return f.Group == g.Name }) {
			harms[i][0] = 1
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(harms[b], harms[a]) })
	return order
}

var spellLabels = map[record.IntervalKind]string{
	record.TwoMasters: "two masters", record.TwoWritable: "two masters · both take writes", record.NoMaster: "no master",
}

func groupOf(result record.GroupResult, elections []election) group {
	g := group{Name: result.Name, Elections: elections}
	for _, spell := range result.Intervals {
		g.Intervals = append(g.Intervals, span{between(spell.From, spell.To), string(spell.Kind), spellLabels[spell.Kind]})
	}
	g.Intervals = withoutOverlaps(g.Intervals)
	for _, p := range phasesOf(result.Failover) {
		g.Phases = append(g.Phases, span{between(p.From, p.From+p.Length), p.Name, p.Name})
	}
	return g
}

func findingsOf(story *diagnose.Story) []finding {
	var findings []finding
	for _, told := range story.Findings {
		f := finding{
			At: microsOf(told.At), Text: text.Safe(told.Text), Repeats: text.Safe(told.Repeats()),
			Setting: text.Safe(told.Setting), Advice: text.Safe(told.Advice),
		}
		for _, detail := range told.Details {
			f.Details = append(f.Details, text.Safe(detail))
		}
		if told.Kind == diagnose.Election {
			f.Epoch = told.Epoch
		}
		findings = append(findings, f)
	}
	return findings
}

// withoutOverlaps cuts the spells with two writable masters out of those with two masters, which hold them.
func withoutOverlaps(spells []span) []span {
	var writable, cut []span
	for _, spell := range spells {
		if spell.Kind == string(record.TwoWritable) {
			writable = append(writable, spell)
		}
	}
	for _, spell := range spells {
		for spell.Kind == string(record.TwoMasters) && len(writable) > 0 && writable[0].From < spell.To {
			cut = append(cut, span{stretch{spell.From, writable[0].From}, spell.Kind, spell.Label})
			spell.From, writable = writable[0].To, writable[1:]
		}
		cut = append(cut, spell)
	}
	return slices.DeleteFunc(cut, func(s span) bool { return s.To <= s.From })
}

// faultsOf gives each step the stretch for which it is in force.
func faultsOf(result *record.History, nodes []actor) []fault {
	byName := map[string]*actor{}
	for i := range nodes {
		byName[nodes[i].Name] = &nodes[i]
	}
	faults := make([]fault, len(result.Steps))
	healed := microsOf(result.Duration)
	for i, step := range slices.Backward(result.Steps) {
		f := fault{stretch: between(step.At, step.Until), Text: text.Safe(step.Text), Nodes: slices.Concat(step.Nodes, slices.Concat(step.Sides...))}
		switch action := step.Action; {
		case action.Is(scenarios.HealsNetwork):
			healed = f.From
		case action.Is(scenarios.SplitsNetwork):
			f.To, f.Splits = healed, true
		case action.Is(scenarios.EndsProcess):
			for _, name := range step.Nodes {
				f.To = max(f.To, byName[name].runsAgain(f.From, microsOf(result.Duration)))
			}
		}
		faults[i] = f
	}
	return faults
}
