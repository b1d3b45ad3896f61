package fidelity

import (
	"math"
	"slices"
	"strings"
	"time"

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

// gauge reads one number from a run.
type gauge struct {
	name     string
	unit     Unit
	headline bool
	read     func(*run) float64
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
	var masters []string
	for _, r := range slices.Concat(observed, simulated) {
		masters = append(masters, r.Master)
		for kind := range r.times {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	slices.Sort(masters)
	kinds = slices.Compact(kinds)

	all := slices.Concat(outcomeGauges(slices.Compact(masters)), eventGauges(kinds))
	// Some recordings hold only the totals.
	if !slices.ContainsFunc(observed, func(r *run) bool { return len(r.Groups) == 0 }) {
		all = append(all, detailGauges(observed[0].Clients)...)
	}
	return all
}

func outcomeGauges(masters []string) []gauge {
	all := measureGauges("", func(m record.Measure) bool { return !m.IsTime() })
	for _, master := range masters {
		name := master + " ends as master"
		if master == "" {
			name = "no sentinel names a master"
		}
		all = append(all, gauge{name, Share, true, func(r *run) float64 {
			if r.Master == master {
				return 1
			}
			return 0
		}})
	}
	return all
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
		}})
	}
	for _, kind := range kinds {
		all = append(all, gauge{"count of " + string(kind), Count, false, func(r *run) float64 { return float64(len(r.times[kind])) }})
		if !slices.Contains(chain, kind) {
			all = append(all, firstGauge(kind, false))
		}
		all = append(all, gauge{"last " + string(kind), Millis, false, func(r *run) float64 { return r.last(kind) }})
	}
	return all
}

func firstGauge(kind sentinel.EventKind, headline bool) gauge {
	return gauge{"first " + string(kind), Millis, headline, func(r *run) float64 { return r.first(kind) }}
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
		unit := Count
		if m.IsTime() {
			unit = Millis
		} else if m.Is(record.OfClients) {
			unit = Writes
		}
		all = append(all, gauge{strings.TrimSpace(client + " " + m.Row().Real), unit, client == "" || m.IsTime(), func(r *run) float64 {
			outcome := r.outcome(client)
			outcome.Writes.Lost += outcome.Writes.Unserved // recordings in format 1 do not tell them apart
			return float64(m.Of(&outcome))
		}})
	}
	return all
}
