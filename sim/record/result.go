// Package record holds what a run leaves behind, be it simulated or on real servers: its result, its
// events, and for those who ask, a journal, its messages and the state of its nodes. Times are true
// time since time 0.
package record

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// Result is the outcome of one run. A result tag gives a field its name in the JSON of resultjson.
type Result struct {
	Scenario string
	Seed     uint64
	Digest   string `result:"digest,omitempty"` // equal digests mean equal runs; empty for real servers
	Server   string `result:"server,omitempty"` // real servers only, such as redis-8.8.0

	// Outcome is that of the only group. With several, counts are sums, times are the worst (with the
	// Failover that took longest), and Master is the first group's.
	Outcome
	Groups  []GroupResult  `result:"groups,omitempty"`
	Clients []ClientResult `result:"clients,omitempty"`

	Steps    []FiredStep
	Skipped  []SkippedStep `result:"skipped_steps,omitempty"`
	Events   []Event       // what the sentinels logged at the default level
	Replies  []Reply       `result:"replies,omitempty"`
	Scripts  []ScriptCall  `result:"scripts,omitempty"`
	Failures []Failure     // expectations and invariants that did not hold
	Judged   bool          `result:"judged,omitempty"` // the scenario has expectations
	// Unsettled counts elections before time 0. It is above 0 only if the settings cannot keep a
	// healthy cluster still.
	Unsettled int           `result:"unsettled,omitempty"`
	Duration  time.Duration `result:"duration_ms"`
	Model     int           `result:"model,omitempty"` // the model version; 0 for real servers
}

// Passed reports whether every expectation and invariant held.
func (r *Result) Passed() bool { return len(r.Failures) == 0 }

// Acts are the steps that did something to the cluster: all but those that only drew another future.
func (r *Result) Acts() []FiredStep {
	onlyChance := func(step FiredStep) bool { return step.Action.Is(scenarios.OnlyChance) }
	if !slices.ContainsFunc(r.Steps, onlyChance) {
		return r.Steps
	}
	return slices.DeleteFunc(slices.Clone(r.Steps), onlyChance)
}

// Outcome is what became of a group.
type Outcome struct {
	Master     string `result:"master"`    // named at the end by the running sentinel with the highest config epoch; empty if none runs
	Failovers  int    `result:"failovers"` // +promoted-slave events
	Elections  int    `result:"elections"` // +try-failover events
	Writes     Writes `result:"writes"`
	StaleReads int64  `result:"stale_reads,omitempty"`        // a real application's reads that missed a write which it had been told was done
	Rounds     int    `result:"election_rounds"`              // epochs in which someone started an election
	SplitVotes int    `result:"split_votes"`                  // of those, the ones with several candidates and no leader
	Needless   int    `result:"needless_failovers,omitempty"` // failovers of a master that had only stalled, or had a poor network
	// Failover is the first that ended in a promotion; nil if there was none.
	Failover *Failover `result:"failover"`
	// Outage is the longest of any client that follows the sentinels or, if all are pinned, of any.
	Outage      time.Duration `result:"write_outage_ms"`
	TwoMasters  time.Duration `result:"two_masters_ms"`  // two or more running nodes had the role of master
	TwoWritable time.Duration `result:"two_writable_ms"` // two or more would have accepted a write
	NoMaster    time.Duration `result:"no_master_ms"`    // no running node had the role of master
	// Each of these three says that the state still held at the end, so that its time is not the whole of it.
	TwoMastersOpen  bool `result:"two_masters_open,omitempty"`
	TwoWritableOpen bool `result:"two_writable_open,omitempty"`
	NoMasterOpen    bool `result:"no_master_open,omitempty"`
	// Redundancy runs from the end of the last step until there is one master with every running replica
	// in sync, and at least one if the group has any. It runs to the end of the run if NotRedundant.
	Redundancy   time.Duration `result:"redundancy_time_ms,omitempty"`
	NotRedundant bool          `result:"not_redundant,omitempty"`
	// Unrecovered: at the end there is no master, most sentinels mark it down, or a client that follows
	// them cannot write.
	Unrecovered bool `result:"unrecovered,omitempty"`
}

// GroupResult is the outcome of one group.
type GroupResult struct {
	Name string `result:"name"`
	Outcome
	Intervals []Interval // the times behind TwoMasters, TwoWritable and NoMaster, by start
	// Silences are the times in which a data node answered nobody's PING: it was stopped, paused, busy
	// or could not save. Only a simulated run has them.
	Silences      []Interval
	RedundantFrom time.Duration // until the end; Never if it is not redundant then. Real servers give 0
}

// Writes counts a client's ticks by how they ended.
type Writes struct {
	Acked int64 `result:"acked"`
	// Lost were acknowledged, and Master does not hold them at the end. If it is not running, or no
	// sentinel names one, they are those that no data node holds, in memory or on disk.
	Lost     int64 `result:"lost"`
	Unserved int64 `result:"unserved,omitempty"` // with no such master, the acknowledged writes that some node still holds
	Failed   int64 `result:"failed"`
	// Repeated were sent again after their reply was lost, and Master holds both. Only a real application has them.
	Repeated int64 `result:"repeated,omitempty"`
}

// Count adds a span's writes.
func (w *Writes) Count(span WriteSpan) {
	switch span.Fate {
	case Failed:
		w.Failed += span.Count
		return
	case Lost:
		w.Lost += span.Count
	case Unserved:
		w.Unserved += span.Count
	}
	w.Acked += span.Count
}

// Failover says where a failover's time went. The phases follow each other from Start, in whole milliseconds.
type Failover struct {
	Start   time.Duration `result:"start_ms"`   // when the master stopped answering those who replaced it, or the operator's command
	Detect  time.Duration `result:"detect_ms"`  // to the first +sdown of the master
	Agree   time.Duration `result:"agree_ms"`   // to the first +odown
	Elect   time.Duration `result:"elect_ms"`   // to +elected-leader of the attempt that succeeded
	Promote time.Duration `result:"promote_ms"` // to +promoted-slave
	// Recover runs until the last client that follows the sentinels had a write acknowledged by the
	// new master. It is 0 without such clients, and runs to the end of the run if Unrecovered.
	Recover     time.Duration `result:"recover_ms"`
	Unrecovered bool          `result:"stranded,omitempty"` // some such client never did

	From   string `result:"from"`
	To     string `result:"to"`
	Leader string `result:"leader"`
	Epoch  int64  `result:"epoch"`
	Forced bool   `result:"forced,omitempty"`
}

// Time is the failover time: from the fault to the promotion.
func (f *Failover) Time() time.Duration { return f.Detect + f.Agree + f.Elect + f.Promote }

// IntervalKind is what was wrong with a group's masters.
type IntervalKind string

// The kinds of interval.
const (
	TwoMasters  IntervalKind = "two-masters"
	TwoWritable IntervalKind = "two-writable"
	NoMaster    IntervalKind = "no-master"
)

// Interval is a time in which a group did not have exactly one master.
type Interval struct {
	Kind     IntervalKind
	From, To time.Duration
	Nodes    []string // the masters when it began
}

// ClientResult is what one client saw.
type ClientResult struct {
	Name   string `result:"name"`
	Group  string `result:"group"`
	Kind   string `result:"kind"`
	Pinned bool   `result:"pinned,omitempty"`
	Writes Writes `result:"writes"`
	// Outage is its longest wait for an acknowledgement, from when the next write was due.
	Outage     time.Duration `result:"write_outage_ms"`
	OutageFrom time.Duration `result:"outage_from_ms"`
	OutageOpen bool          `result:"outage_open,omitempty"` // it was still waiting at the end
	Waiting    time.Duration // how long the wait at the end had lasted, be it the longest or not
	Spans      []WriteSpan   // in order

	// The rest is of a real application only.
	StaleReads int64     `result:"stale_reads,omitempty"`
	Commands   []Command `result:"commands,omitempty"` // those that came to harm, in order: at most MaxCommands for each Harm
}

// Outcome holds the measures that a client has of its own.
func (c *ClientResult) Outcome() *Outcome {
	return &Outcome{Writes: c.Writes, Outage: c.Outage, StaleReads: c.StaleReads}
}

// Fate is how a write ended.
type Fate string

// The fates.
const (
	Kept     Fate = "acked"
	Lost     Fate = "lost"
	Unserved Fate = "unserved"
	Failed   Fate = "failed"
)

// WriteSpan is a run of one client's writes with the same fate. Where a span was divided into kept
// and lost writes, the time of the division is interpolated.
type WriteSpan struct {
	Fate     Fate
	From, To time.Duration // when the first and the last of them ended
	Count    int64
	Node     string // who answered, or was tried
	Cause    string // of a failure: an error's first word such as READONLY, "timeout", "refused", "reset" or "no master"
}

// FiredStep is one firing of a step, with its names looked up.
type FiredStep struct {
	At     time.Duration    `result:"t_ms"`
	Until  time.Duration    `result:"until_ms"` // the end of a pause, script or disk fault; otherwise At
	Index  int              `result:"index"`    // in Scenario.Steps; -1 for a step applied from code
	Action scenarios.Action `result:"action"`
	Nodes  []string         `result:"nodes,omitempty"` // those affected
	Sides  [][]string       `result:"sides,omitempty"` // of a partition or cut
	By     time.Duration    // of a clock jump
	Text   string           `result:"text"` // such as "pause s1, s2 for 3s". It holds no password
	// The rest is for a step that Kubernetes, Docker or a script in a pod took: who, why, and the step itself.
	Actor  Actor  `result:"actor,omitempty"`
	Reason string `result:"reason,omitempty"`
	Taken  *scenarios.Step
}

// SkippedStep is a step of the scenario that never fired, or only when it named nobody.
type SkippedStep struct {
	Index int    `result:"index"` // in Scenario.Steps
	Text  string `result:"text"`
	Why   string `result:"why"`
}

func (s SkippedStep) String() string {
	return fmt.Sprintf("step %d (%s) never fired: %s", s.Index+1, s.Text, s.Why)
}

// Event is one event of one sentinel.
type Event struct {
	At      time.Duration      `result:"t_ms"`
	Node    string             `result:"node"`
	Kind    sentinel.EventKind `result:"event"`
	Subject string             `result:"subject,omitempty"` // the node that it is about, if any; an address if no node ever had that
	Group   string             `result:"group,omitempty"`
	Raw     *sentinel.Event    // with its text and reason; nil for real servers
}

// Reply is what a command step was answered.
type Reply struct {
	At      time.Duration `result:"t_ms"`
	Node    string        `result:"node"`
	Command string        `result:"command"` // with passwords masked
	Lines   []string      `result:"lines"`   // arrays flattened to one element a line; an error without its leading dash
	Error   bool          `result:"error,omitempty"`
}

// ScriptCall is a script that a sentinel would have run.
type ScriptCall struct {
	At   time.Duration `result:"t_ms"`
	Node string        `result:"node"`
	Path string        `result:"path"`
	Args []string      `result:"args"`
}

// Failure is an expectation or invariant that did not hold.
type Failure struct {
	Check     string        `result:"check"`     // such as "failovers", "no-dual-master" or "I4"
	Invariant bool          `result:"invariant"` // one of I1 to I12, or one added from code
	Expected  string        `result:"expected"`
	Seen      string        `result:"seen"`
	At        time.Duration `result:"t_ms"` // when it broke; the end of the run for a bound
	Group     string        `result:"group,omitempty"`
	Nodes     []string      `result:"nodes,omitempty"`
	Leading   []Event       `result:"leading,omitempty"` // the events that led to it
}
