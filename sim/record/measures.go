package record

import (
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// Measure is a number that each run has. Its row in the table below brings it into sweeps, their CSV, JSON and page,
// expectations, the fuzzer's goals and the comparison with real servers.
type Measure int

// The measures, in the order of tables and CSV columns. Detect to Recover are the phases of the failover.
const (
	FailoverTime Measure = iota
	Detect
	Agree
	Elect
	Promote
	Recover
	Outage
	LostWrites
	FailedWrites
	TwoMastersTime
	TwoWritableTime
	NoMasterTime
	Rounds
	Failovers
	Needless
	UnservedWrites
	AckedWrites
	Elections
	SplitVotes
	Redundancy
	MeasureCount
)

// The measures that only a real application has. Sweeps and the fuzzer run none, so these come after MeasureCount.
const (
	RepeatedWrites = MeasureCount + iota
	StaleReads
	allMeasures
)

// MeasureRow is all that is known of a measure.
type MeasureRow struct {
	Key     string // in JSON and CSV. That of a time ends in _ms
	Name    string
	Meaning string // that of Expect, unless set
	Expect  string // the key of expect: that bounds it, if one does
	Real    string // its name in the comparison with real servers, if it is compared
	Traits  MeasureTraits
	access
}

// MeasureTraits say how a measure is treated.
type MeasureTraits uint8

// The traits. Without them, a run's value is the sum of its groups' counts, or the longest of their times.
const (
	OfFailover MeasureTraits = 1 << iota // the run's is that of the slowest group; Never without a failover
	OfClients                            // it means nothing without clients
	PerClient                            // each client has its own too
	Rare                                 // shown only where it is not 0
	Minor                                // left out of a sweep's tables, though not of its JSON and CSV
	Charted                              // a sweep's page draws it
)

const ofWrites = OfClients | PerClient

var measures = [allMeasures]MeasureRow{
	FailoverTime: {Key: "failover_time_ms", Name: "failover time", Expect: "failover-time", Traits: OfFailover | Charted, access: access{get: failoverTime}},
	Detect: {Key: "detect_ms", Name: "detect", Traits: OfFailover, access: phase(0),
		Meaning: "From when the master stopped answering until a sentinel marks it down (SDOWN)."},
	Agree:   {Key: "agree_ms", Name: "agree", Traits: OfFailover, access: phase(1), Meaning: "Until a quorum of sentinels agrees (ODOWN)."},
	Elect:   {Key: "elect_ms", Name: "elect", Traits: OfFailover, access: phase(2), Meaning: "Until the leader that succeeds is elected."},
	Promote: {Key: "promote_ms", Name: "promote", Traits: OfFailover, access: phase(3), Meaning: "Until the leader sees that a replica has become master."},
	Recover: {Key: "recover_ms", Name: "clients recover", Traits: OfFailover | OfClients, access: phase(4),
		Meaning: "Until the last client has written to the new master."},
	Outage: {Key: "write_outage_ms", Name: "write outage", Expect: "write-outage", Real: "outage", Traits: ofWrites | Charted,
		access: field(func(o *Outcome) *time.Duration { return &o.Outage })},
	LostWrites: {Key: "lost_writes", Name: "lost writes", Expect: "lost-writes", Real: "writes lost", Traits: ofWrites | Charted,
		access: field(func(o *Outcome) *int64 { return &o.Writes.Lost })},
	FailedWrites: {Key: "failed_writes", Name: "failed writes", Real: "writes failed", Traits: ofWrites,
		access: field(func(o *Outcome) *int64 { return &o.Writes.Failed }), Meaning: "Writes that ended in an error, a time-out or a failed connect."},
	TwoMastersTime: {Key: "two_masters_ms", Name: "two masters", Expect: "two-masters", Real: "time with two masters", Traits: Charted,
		access: field(func(o *Outcome) *time.Duration { return &o.TwoMasters })},
	TwoWritableTime: {Key: "two_writable_ms", Name: "two writable", Expect: "two-writable",
		access: field(func(o *Outcome) *time.Duration { return &o.TwoWritable })},
	NoMasterTime: {Key: "no_master_ms", Name: "no master", Expect: "no-master", Real: "time with no master",
		access: field(func(o *Outcome) *time.Duration { return &o.NoMaster })},
	Rounds: {Key: "election_rounds", Name: "election rounds",
		access: field(func(o *Outcome) *int { return &o.Rounds }), Meaning: "Epochs in which a sentinel started an election."},
	Failovers: {Key: "failovers", Name: "failovers", Expect: "failovers", Real: "failovers",
		access: field(func(o *Outcome) *int { return &o.Failovers })},
	Needless: {Key: "needless_failovers", Name: "needless failovers", Traits: Rare | Charted,
		access: field(func(o *Outcome) *int { return &o.Needless }), Meaning: "Failovers of a master that was neither killed nor cut off."},
	UnservedWrites: {Key: "unserved_writes", Name: "unserved writes", Expect: "unserved-writes", Traits: ofWrites | Rare | Charted,
		access: field(func(o *Outcome) *int64 { return &o.Writes.Unserved })},
	AckedWrites: {Key: "acked_writes", Name: "acknowledged writes", Real: "writes acked", Traits: ofWrites | Minor,
		access: field(func(o *Outcome) *int64 { return &o.Writes.Acked }), Meaning: "Writes that were answered with OK."},
	Elections: {Key: "elections", Name: "elections", Expect: "elections", Real: "elections", Traits: Minor,
		access: field(func(o *Outcome) *int { return &o.Elections })},
	SplitVotes: {Key: "split_votes", Name: "split votes", Traits: Minor,
		access: field(func(o *Outcome) *int { return &o.SplitVotes }), Meaning: "Election rounds with several candidates and no leader."},
	Redundancy: {Key: "redundancy_time_ms", Name: "time to redundancy", Expect: "redundancy-time", Traits: Rare,
		access: field(func(o *Outcome) *time.Duration { return &o.Redundancy })},
	RepeatedWrites: {Key: "repeated_writes", Name: "repeated writes", Expect: "repeated-writes", Traits: ofWrites | Rare,
		access: field(func(o *Outcome) *int64 { return &o.Writes.Repeated })},
	StaleReads: {Key: "stale_reads", Name: "stale reads", Expect: "stale-reads", Traits: ofWrites | Rare,
		access: field(func(o *Outcome) *int64 { return &o.StaleReads })},
}

// access reads and writes a measure of an outcome: a count, or nanoseconds. One that is OfFailover has no set.
type access struct {
	get func(*Outcome) int64
	set func(*Outcome, int64)
}

func field[T ~int | ~int64](at func(*Outcome) *T) access {
	return access{func(o *Outcome) int64 { return int64(*at(o)) }, func(o *Outcome, value int64) { *at(o) = T(value) }}
}

func failoverTime(o *Outcome) int64 {
	if o.Failover == nil {
		return int64(Never)
	}
	return int64(o.Failover.Time())
}

func phase(i int) access {
	return access{get: func(o *Outcome) int64 {
		if o.Failover == nil || o.Failover.Phases()[i].Open {
			return int64(Never)
		}
		return int64(o.Failover.Phases()[i].Length)
	}}
}

// Measures lists those that have all of the traits.
func Measures(traits MeasureTraits) []Measure {
	var all []Measure
	for m := range MeasureCount {
		if measures[m].Traits&traits == traits {
			all = append(all, m)
		}
	}
	return all
}

// MeasureExpected finds the measure that a key of expect: bounds.
func MeasureExpected(key string) (Measure, bool) {
	i := slices.IndexFunc(measures[:], func(row MeasureRow) bool { return row.Expect == key })
	return Measure(i), i >= 0 && key != ""
}

// Row gives the measure's row of the table.
func (m Measure) Row() MeasureRow {
	row := measures[m]
	if row.Meaning == "" {
		row.Meaning = scenarios.LimitMeaning(row.Expect)
	}
	return row
}

func (m Measure) String() string { return measures[m].Name }

// Key is the measure's name in JSON and CSV.
func (m Measure) Key() string { return measures[m].Key }

// Is reports whether the measure has any of the traits.
func (m Measure) Is(traits MeasureTraits) bool { return measures[m].Traits&traits != 0 }

// IsTime reports whether the measure is a time. The others are counts.
func (m Measure) IsTime() bool { return strings.HasSuffix(m.Key(), "_ms") }

// IsPhase reports whether the measure is a part of the failover.
func (m Measure) IsPhase() bool { return m >= Detect && m <= Recover }

// Exact reads the measure: a count, nanoseconds, or Never.
func (m Measure) Exact(o *Outcome) int64 { return measures[m].get(o) }

// Of reads the measure as it is shown: a count, whole milliseconds, or Never.
func (m Measure) Of(o *Outcome) int64 {
	value := m.Exact(o)
	if m.IsTime() && value != int64(Never) {
		return time.Duration(value).Milliseconds()
	}
	return value
}

// Open reports whether the run ended before the time that the measure counts did. The true value is then higher.
func (m Measure) Open(r *Result) bool {
	switch m {
	case Outage:
		return slices.ContainsFunc(r.Clients, func(c ClientResult) bool { return c.OutageOpen && c.Outage == r.Outage })
	case TwoMastersTime:
		return r.TwoMastersOpen
	case TwoWritableTime:
		return r.TwoWritableOpen
	case NoMasterTime:
		return r.NoMasterOpen
	case Redundancy:
		return r.NotRedundant
	}
	return false
}

// Text prints a value that Of gave.
func (m Measure) Text(value int64) string {
	switch {
	case value == int64(Never):
		return "never"
	case m.IsTime():
		return text.Seconds(time.Duration(value) * time.Millisecond)
	}
	return text.Number(value)
}

// add takes in the outcome of one of its groups.
func (o *Outcome) add(group *Outcome) {
	for m := range allMeasures {
		switch {
		case m.Is(OfFailover):
		case m.IsTime():
			measures[m].set(o, max(m.Exact(o), m.Exact(group)))
		default:
			measures[m].set(o, m.Exact(o)+m.Exact(group))
		}
	}
	o.Unrecovered, o.NotRedundant = o.Unrecovered || group.Unrecovered, o.NotRedundant || group.NotRedundant
	o.TwoMastersOpen, o.TwoWritableOpen = o.TwoMastersOpen || group.TwoMastersOpen, o.TwoWritableOpen || group.TwoWritableOpen
	o.NoMasterOpen = o.NoMasterOpen || group.NoMasterOpen
	if group.Failover != nil && (o.Failover == nil || group.Failover.Time() > o.Failover.Time()) {
		o.Failover = group.Failover
	}
}
