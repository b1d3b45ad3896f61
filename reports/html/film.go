package html

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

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
	Spells    []span     `json:"spells"`
	Phases    []span     `json:"phases"`
	Elections []election `json:"elections"`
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

// shoot makes the film of a run whose result has a journal. It runs the seed twice more: once for
// the states of the nodes, and once for the messages.
func shoot(plan *scenarios.Plan, result *record.Result) *film {
	f := &film{Duration: microsOf(result.Duration), FirstGroup: worstFirst(result)[0]}
	f.Nodes, f.Networks = trackStates(plan, result)
	f.Faults = faultsOf(result, f.Nodes)
	f.Moments, f.Log = narrate(plan, result)
	elections := electionsOf(result)
	for _, outcome := range result.Groups {
		f.Groups = append(f.Groups, groupOf(outcome, elections[outcome.Name]))
	}
	f.Traffic = recordTraffic(plan, result.Seed, f)
	return f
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
func worstFirst(result *record.Result) []int {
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

var spellLabels = map[record.SpellKind]string{
	record.TwoMasters: "two masters", record.TwoWritable: "two masters · both take writes", record.NoMaster: "no master",
}

func groupOf(result record.GroupResult, elections []election) group {
	g := group{Name: result.Name, Elections: elections}
	for _, spell := range result.Spells {
		g.Spells = append(g.Spells, span{between(spell.From, spell.To), string(spell.Kind), spellLabels[spell.Kind]})
	}
	g.Spells = withoutOverlaps(g.Spells)
	for _, p := range phasesOf(result.Failover) {
		g.Phases = append(g.Phases, span{between(p.From, p.From+p.Length), p.Name, p.Name})
	}
	return g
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
func faultsOf(result *record.Result, nodes []actor) []fault {
	byName := map[string]*actor{}
	for i := range nodes {
		byName[nodes[i].Name] = &nodes[i]
	}
	faults := make([]fault, len(result.Steps))
	healed := microsOf(result.Duration)
	for i, step := range slices.Backward(result.Steps) {
		f := fault{stretch: between(step.At, step.Until), Text: text.Safe(step.Text), Nodes: slices.Concat(step.Nodes, slices.Concat(step.Sides...))}
		switch scenarios.Action(step.Action) {
		case scenarios.Heal:
			healed = f.From
		case scenarios.Partition, scenarios.Cut, scenarios.CutOneWay:
			f.To, f.Splits = healed, true
		case scenarios.Crash, scenarios.Stop, scenarios.PowerOff:
			for _, name := range step.Nodes {
				f.To = max(f.To, byName[name].runsAgain(f.From, microsOf(result.Duration)))
			}
		default:
		}
		faults[i] = f
	}
	return faults
}
