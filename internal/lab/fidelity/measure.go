package fidelity

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// Unit is what a measure's values are.
type Unit string

// The units.
const (
	Count  Unit = "count"
	Writes Unit = "writes"
	Millis Unit = "ms"    // Never where the event did not happen
	Share  Unit = "share" // 1 in the runs where it holds, 0 in the others
)

// Never is the time of an event that did not happen.
var Never = math.Inf(1)

// slack is the shift that real processes' scheduling explains, and that a comparison forgives.
func (u Unit) slack() float64 {
	switch u {
	case Millis:
		return 25
	case Writes:
		return 2
	default:
		return 0
	}
}

// farApart reports whether a reader would take two medians for different outcomes.
func (u Unit) farApart(a, b float64) bool {
	switch gap := math.Abs(a - b); u { // NaN, and so not far, if both are Never
	case Millis:
		return gap > 2000 // the phases of the one-second timers explain less
	case Writes:
		return gap > max(20, min(a, b))
	default:
		return false
	}
}

// StartUp is the most that a real server takes to start. That depends on the machine and not on
// Redis, and a simulated one takes a few milliseconds.
const StartUp = 130 * time.Millisecond

// gauge reads one number from a run.
type gauge struct {
	name     string
	unit     Unit
	headline bool
	read     func(*run) float64
	timing   timing
}

// timing is how a server's start can move a measure.
type timing uint8

const (
	unmoved timing = iota
	moment         // it comes later, if it comes after the start
	length         // it may begin later, or end later
)

// slack is how much lower and higher than the simulated values the real ones may be.
func (g gauge) slack(simulated []*run) (early, late float64) {
	early, late = g.unit.slack(), g.unit.slack()
	followsStart := func(r *run) bool {
		start, value := r.firstStart(), g.read(r)
		return start != Never && value != Never && (g.timing == moment && value >= start || g.timing == length && value > 0)
	}
	if g.timing != unmoved && slices.ContainsFunc(simulated, followsStart) {
		late += millis(StartUp)
		if g.timing == length {
			early = late
		}
	}
	return early, late
}

// run is a result with its events' times indexed by kind.
type run struct {
	*record.Result
	times map[sentinel.EventKind][]float64
}

func index(results []*record.Result) []*run {
	runs := make([]*run, len(results))
	for i, result := range results {
		runs[i] = &run{Result: result, times: map[sentinel.EventKind][]float64{}}
		for _, event := range result.Events {
			runs[i].times[event.Kind] = append(runs[i].times[event.Kind], millis(event.At))
		}
	}
	return runs
}

func millis(d time.Duration) float64 { return float64(d.Milliseconds()) }

func (r *run) first(kind sentinel.EventKind) float64 {
	if len(r.times[kind]) == 0 {
		return Never
	}
	return slices.Min(r.times[kind])
}

func (r *run) last(kind sentinel.EventKind) float64 {
	if len(r.times[kind]) == 0 {
		return Never
	}
	return slices.Max(r.times[kind])
}

// firstStart is when a step first started a process.
func (r *run) firstStart() float64 {
	for _, step := range r.Steps {
		if step.Action.Is(scenarios.StartsProcess) {
			return millis(step.At)
		}
	}
	return Never
}

func (r *run) outcome(client string) record.Outcome {
	if i := slices.IndexFunc(r.Clients, func(c record.ClientResult) bool { return c.Name == client }); i >= 0 {
		return *r.Clients[i].Outcome()
	} else if client != "" {
		return record.Outcome{}
	}
	return r.Outcome
}

// chain is a failover's milestones. The gaps between them cancel the random phase of the first
// ping, so they show finer errors than the times do.
var chain = []sentinel.EventKind{
	sentinel.SDown, sentinel.ODown, sentinel.ElectedLeader, sentinel.PromotedReplica, sentinel.SwitchMaster,
}

// gauges lists what is compared between these runs.
func gauges(observed, simulated []*run) []gauge {
	var kinds []sentinel.EventKind
	runs := slices.Concat(observed, simulated)
	for _, r := range runs {
		for kind := range r.times {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)

	totals := measureGauges("", func(m record.Measure) bool { return !m.IsTime() })
	events := eventGauges(slices.Compact(kinds))
	// Some recordings hold only the totals.
	if slices.ContainsFunc(observed, func(r *run) bool { return len(r.Groups) == 0 }) {
		return slices.Concat(totals, tallies(runs, Share, true, firstMaster), events)
	}
	return slices.Concat(totals, tallies(runs, Share, true, masters), events, detailGauges(observed[0].Clients), tallies(runs, Count, false, replies))
}

func eventGauges(kinds []sentinel.EventKind) []gauge {
	var all []gauge
	for i, kind := range chain {
		if !slices.Contains(kinds, kind) {
			continue
		}
		all = append(all, firstGauge(kind, true))
		if i == 0 || !slices.Contains(kinds, chain[i-1]) {
			continue
		}
		all = append(all, gauge{string(chain[i-1] + " to " + kind), Millis, false, func(r *run) float64 {
			if r.first(chain[i-1]) == Never {
				return Never
			}
			return r.first(kind) - r.first(chain[i-1])
		}, unmoved})
	}
	for _, kind := range kinds {
		all = append(all, gauge{"count of " + string(kind), Count, false, func(r *run) float64 { return float64(len(r.times[kind])) }, unmoved})
		if !slices.Contains(chain, kind) {
			all = append(all, firstGauge(kind, false))
		}
		all = append(all, gauge{"last " + string(kind), Millis, false, func(r *run) float64 { return r.last(kind) }, moment})
	}
	return all
}

func firstGauge(kind sentinel.EventKind, headline bool) gauge {
	return gauge{"first " + string(kind), Millis, headline, func(r *run) float64 { return r.first(kind) }, moment}
}

func detailGauges(clients []record.ClientResult) []gauge {
	all := measureGauges("", func(m record.Measure) bool { return m.IsTime() && !m.Is(record.PerClient) })
	for _, client := range clients {
		all = append(all, measureGauges(client.Name, func(m record.Measure) bool {
			return m.Is(record.PerClient) && (m.IsTime() || len(clients) > 1)
		})...)
	}
	return all
}

// measureGauges reads the chosen measures of a client or, with no name, of the run.
func measureGauges(client string, chosen func(record.Measure) bool) (all []gauge) {
	for _, m := range record.Measures(0) {
		if m.Row().Real == "" || !chosen(m) {
			continue
		}
		unit, moved := Count, unmoved
		if m.IsTime() {
			unit, moved = Millis, length
		} else if m.Is(record.OfClients) {
			unit = Writes
		}
		all = append(all, gauge{strings.TrimSpace(client + " " + m.Row().Real), unit, client == "" || m.IsTime(), func(r *run) float64 {
			outcome := r.outcome(client)
			outcome.Writes.Lost += outcome.Writes.Unserved // recordings in format 1 do not tell them apart
			return float64(m.Of(&outcome))
		}, moved})
	}
	return all
}
