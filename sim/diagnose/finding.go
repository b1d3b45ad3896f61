// Package diagnose turns a History into findings: what happened, and why. It says only what the
// History shows or implies, and never reads a scenario's name or description.
package diagnose

import (
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// Story is the explanation of one run.
type Story struct {
	Findings []Finding // in order of time
	// Blocker says why a master was not replaced: why there was no failover at all, be it that none
	// was needed, or why none followed the last master's failure. It is nil otherwise. It is also
	// the last of Findings, and its Text is one line that stands alone.
	Blocker *Finding
}

// Finding is one thing that happened, with its reason. Its strings may hold names that a user chose.
type Finding struct {
	At    time.Duration // when it happened; the first time, if it was repeated
	Until time.Duration // the end of an interval, or the last repeat; otherwise At
	Times int           // how many like findings this one stands for, at least 1. The rest describes the first

	Kind  Kind
	Cause Cause  // empty where there is only one
	Group string // empty if it concerns no one group
	// Nodes are those concerned, the one that acted or decided first.
	Nodes []string
	// Others are the nodes that come first in the repeats, if they are not the same.
	Others []string

	Text    string   // what happened and why, in a sentence or two
	Details []string // one line each: candidates, replicas, clients
	Setting string   // the directive, client setting or scenario key that would change it; may be empty
	Advice  string   // how it would, in a sentence; may be empty

	Evidence
	Numbers

	action scenarios.Action // of a Step
	fired  int              // which of the joined steps it tells, from 1; 0 for any other finding
	// atClock and untilClock are At and the last repeat as times of day, in a History from logs.
	atClock, untilClock string
}

// Evidence is how well a finding is known, and what it blames. Without the blamed steps and settings,
// it would not have happened.
type Evidence struct {
	Certainty Certainty
	Steps     []int    // in History.Steps, in order
	Settings  []string // by their names in a scenario
	// In a History from logs, Lines are where it shows, and Missing says what would settle what is not seen.
	Lines   []record.Line
	Missing string
}

// Certainty is how a finding is known. That of a whole is the highest of its parts.
type Certainty uint8

// The certainties.
const (
	Seen     Certainty = iota // the nodes recorded both the event and its cause
	Inferred                  // the cause follows from what they recorded, by the rules of Redis
	Unknown                   // the History cannot show the cause
)

func (c Certainty) String() string { return [...]string{"seen", "inferred", "unknown"}[c] }

// Numbers are the figures that a finding's sentences give. Those that do not apply are 0.
type Numbers struct {
	Waited, Limit time.Duration // a wait, and the limit that it had to pass
	Count, Needed int64         // votes, agreeing sentinels or writes, and how many were needed
	Quorum        int
	Voters        int // all sentinels that the deciding one knows, dead or alive
	Epoch         int64
	RetryAt       time.Duration // when the next attempt is allowed
}

// Kind is what a finding is about.
type Kind string

// The kinds of finding.
const (
	Step       Kind = "step"        // a fault, a repair or a command
	Detection  Kind = "detection"   // +sdown
	Recovery   Kind = "recovery"    // -sdown of a master
	Agreement  Kind = "agreement"   // +odown
	Election   Kind = "election"    // one epoch's candidates and votes
	Selection  Kind = "selection"   // the choice of a replica
	Promotion  Kind = "promotion"   // the replica's change of role, or its failure
	Reconfig   Kind = "reconfig"    // the other sentinels and replicas follow
	Repair     Kind = "repair"      // a node that does not follow the master is ordered to
	Restart    Kind = "restart"     // a node starts from an outdated config, or a sentinel notices a restart
	Tilt       Kind = "tilt"        // a sentinel distrusts its clock
	Membership Kind = "membership"  // what sentinels know of each other and of replicas
	Sync       Kind = "sync"        // a replica cannot follow its master
	Refusal    Kind = "refusal"     // a master takes no writes
	Masters    Kind = "masters"     // two masters at once
	Outage     Kind = "outage"      // a client's longest wait
	Loss       Kind = "loss"        // acknowledged writes are lost
	Unserved   Kind = "unserved"    // acknowledged writes exist, but no master has them to serve
	Twice      Kind = "twice"       // a real application's write is applied twice
	Stale      Kind = "stale"       // its reads miss acknowledged writes
	Stuck      Kind = "stuck"       // a group ends in a trap
	Timing     Kind = "timing"      // where a failover's time went
	Repeat     Kind = "repeat"      // why a failover followed another, in a History from logs
	Groups     Kind = "groups"      // groups that are not told, since they fared like one that is
	NoFailover Kind = "no-failover" // the Blocker
)
