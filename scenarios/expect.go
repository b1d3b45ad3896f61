package scenarios

import (
	"iter"
	"slices"
	"time"
)

// Expect is what should come of a run. What is nil or empty is not checked.
type Expect struct {
	Outcome
	Groups  map[string]Outcome       // by group
	Clients map[string]ClientOutcome // by client
	Events  []EventExpectation
	Replies []ReplyExpectation
	// Settles: at the end, among the nodes that run, each group has one master, its replicas are in sync,
	// and its sentinels are idle and have fresh news of every node, as at time 0.
	Settles bool
}

// Outcome bounds the results of a run, or of one of its groups. For a run with several groups,
// counts are sums, times are the worst, and Master is the first group's.
type Outcome struct {
	Master         []string // any of these
	Failovers      *Bounds[int64]
	Elections      *Bounds[int64]
	FailoverTime   *Bounds[time.Duration]
	TwoMasters     *Bounds[time.Duration]
	TwoWritable    *Bounds[time.Duration]
	NoMaster       *Bounds[time.Duration]
	RedundancyTime *Bounds[time.Duration]
	ClientOutcome
	// NoDualMaster: two nodes of a group never would accept a write at the same moment.
	NoDualMaster bool
	// Converges: this long after the last step has ended, and from then on, each group has one master
	// and every running sentinel and replica agrees on it. Each such replica has its link up.
	Converges *time.Duration
}

// ClientOutcome bounds what happened to writes.
type ClientOutcome struct {
	WriteOutage    *Bounds[time.Duration]
	LostWrites     *Bounds[int64]
	UnservedWrites *Bounds[int64]
	RepeatedWrites *Bounds[int64]
	StaleReads     *Bounds[int64]
}

// limits are the keys of expect that bound a measure. The table of measures in sim/record names them.
var limits = []limit{
	boundedCount("failovers", "The number of +promoted-slave events.", func(o *Outcome) **Bounds[int64] { return &o.Failovers }),
	boundedCount("elections", "The number of +try-failover events.", func(o *Outcome) **Bounds[int64] { return &o.Elections }),
	boundedTime("failover-time", "From when the master stopped answering until a replica was promoted.", func(o *Outcome) **Bounds[time.Duration] { return &o.FailoverTime }),
	boundedTime("two-masters", "Time with two masters.", func(o *Outcome) **Bounds[time.Duration] { return &o.TwoMasters }),
	boundedTime("two-writable", "Time in which two nodes would have accepted a write.", func(o *Outcome) **Bounds[time.Duration] { return &o.TwoWritable }),
	boundedTime("redundancy-time", "From the last step until there is one master with every running replica in sync.", func(o *Outcome) **Bounds[time.Duration] { return &o.RedundancyTime }),
	boundedTime("no-master", "Time with no master.", func(o *Outcome) **Bounds[time.Duration] { return &o.NoMaster }),
	boundedTime("write-outage", "The longest time without an acknowledged write.", func(o *Outcome) **Bounds[time.Duration] { return &o.WriteOutage }),
	boundedCount("lost-writes", "Acknowledged writes that are gone at the end.", func(o *Outcome) **Bounds[int64] { return &o.LostWrites }),
	boundedCount("unserved-writes", "Acknowledged writes that some node holds at the end, while no master runs that the sentinels name.", func(o *Outcome) **Bounds[int64] { return &o.UnservedWrites }),
	boundedCount("repeated-writes", "A real application's writes that were applied again after their reply was lost.", func(o *Outcome) **Bounds[int64] { return &o.RepeatedWrites }),
	boundedCount("stale-reads", "A real application's reads that missed an acknowledged write.", func(o *Outcome) **Bounds[int64] { return &o.StaleReads }),
}

// limit is a field of Outcome. get and set copy its bounds, with times in nanoseconds.
type limit struct {
	key[Outcome]
	get func(*Outcome) *Bounds[int64]
	set func(*Outcome, *Bounds[int64])
}

var boundedCount, boundedTime = limitOf(countBoundsForm), limitOf(timeBoundsForm)

func limitOf[T int64 | time.Duration](f form[*Bounds[T]]) func(string, string, func(*Outcome) **Bounds[T]) limit {
	return func(name, doc string, at func(*Outcome) **Bounds[T]) limit {
		return limit{
			field(name, doc, at, f),
			func(o *Outcome) *Bounds[int64] { return copyBounds[int64](*at(o)) },
			func(o *Outcome, b *Bounds[int64]) { *at(o) = copyBounds[T](b) },
		}
	}
}

func copyBounds[To, From int64 | time.Duration](b *Bounds[From]) *Bounds[To] {
	if b == nil {
		return nil
	}
	end := func(v *From) *To {
		if v == nil {
			return nil
		}
		return new(To(*v))
	}
	return &Bounds[To]{end(b.Min), end(b.Max)}
}

// Limits gives the bounds that are set, by their key in a file. Times are in nanoseconds.
func (o Outcome) Limits() iter.Seq2[string, *Bounds[int64]] {
	return func(yield func(string, *Bounds[int64]) bool) {
		for _, l := range limits {
			if b := l.get(&o); b != nil && !yield(l.name, b) {
				return
			}
		}
	}
}

// MapLimits returns the outcome with each of its Limits replaced by what change gives, which may be nil.
func (o Outcome) MapLimits(change func(*Bounds[int64]) *Bounds[int64]) Outcome {
	for _, l := range limits {
		if b := l.get(&o); b != nil {
			l.set(&o, change(b))
		}
	}
	return o
}

// LimitMeaning says what a key of Limits bounds.
func LimitMeaning(key string) string {
	return limits[slices.IndexFunc(limits, func(l limit) bool { return l.name == key })].doc
}

// limitKeys gives the keys of all limits, or only of those that are in a ClientOutcome.
func limitKeys(ofClient bool) (keys []key[Outcome]) {
	for _, l := range limits {
		var o Outcome
		if l.set(&o, &Bounds[int64]{}); !ofClient || o.ClientOutcome != (ClientOutcome{}) {
			keys = append(keys, l.key)
		}
	}
	return keys
}

// Bounds is a closed range. A nil end is open.
type Bounds[T int64 | time.Duration] struct {
	Min, Max *T
}

// Exactly is the range that holds only v.
func Exactly[T int64 | time.Duration](v T) *Bounds[T] { return &Bounds[T]{Min: &v, Max: &v} }

// AtMost is the range up to v.
func AtMost[T int64 | time.Duration](v T) *Bounds[T] { return &Bounds[T]{Max: &v} }

// AtLeast is the range from v.
func AtLeast[T int64 | time.Duration](v T) *Bounds[T] { return &Bounds[T]{Min: &v} }

// Holds reports whether v is in the range.
func (b *Bounds[T]) Holds(v T) bool {
	return (b.Min == nil || v >= *b.Min) && (b.Max == nil || v <= *b.Max)
}

// EventExpectation bounds how often an event is logged. Empty fields match anything.
type EventExpectation struct {
	Event   string
	Node    string
	Subject string
	Group   string
	After   time.Duration
	Before  *time.Duration
	Count   *Bounds[int64] // nil: at least once. "never: true" is a count of 0
}

// ReplyExpectation holds if some command step matches, and the reply to each that does has the text.
type ReplyExpectation struct {
	Command  string // how the command begins, in any letter case
	Node     string
	After    time.Duration
	Before   *time.Duration
	Contains string // in the reply with its elements joined by spaces
}

// only returns the range's value, if it has just one.
func (b Bounds[T]) only() (value T, ok bool) {
	if b.Min == nil || b.Max == nil {
		return 0, false
	}
	return *b.Min, *b.Min == *b.Max
}

func (e *EventExpectation) never() bool {
	if e.Count == nil {
		return false
	}
	count, ok := e.Count.only()
	return ok && count == 0
}
