package scenarios

import "time"

// Expect is what should come of a run. What is nil or empty is not checked.
type Expect struct {
	Outcome
	Groups  map[string]Outcome       // by group
	Clients map[string]ClientOutcome // by client
	Events  []EventExpectation
	Replies []ReplyExpectation
}

// Outcome bounds the results of a run, or of one of its groups. For a run with several groups,
// counts are sums, times are the worst, and Master is the first group's.
type Outcome struct {
	Master       []string // any of these
	Failovers    *Bounds[int64]
	Elections    *Bounds[int64]
	FailoverTime *Bounds[time.Duration]
	TwoMasters   *Bounds[time.Duration]
	NoMaster     *Bounds[time.Duration]
	ClientOutcome
	// NoDualMaster: two nodes of a group never would accept a write at the same moment.
	NoDualMaster bool
	// Converges: this long after the last step has ended, and from then on, each group has one master
	// and every running sentinel and replica agrees on it.
	Converges *time.Duration
}

// ClientOutcome bounds what happened to writes.
type ClientOutcome struct {
	WriteOutage *Bounds[time.Duration]
	LostWrites  *Bounds[int64]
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
