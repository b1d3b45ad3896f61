// Package diagnose tells the story of a run in plain sentences. It reads what the nodes recorded when
// they decided, and the plan for their settings, but never a scenario's name or text.
package diagnose

import "time"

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
	Until time.Duration // the end of a stretch of time, or the last repeat; otherwise At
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

	Numbers
}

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
	Repair     Kind = "repair"      // a stray master or replica is put back
	Restart    Kind = "restart"     // a sentinel notices that a data node has restarted
	Tilt       Kind = "tilt"        // a sentinel distrusts its clock
	Membership Kind = "membership"  // what sentinels know of each other and of replicas
	Sync       Kind = "sync"        // a replica cannot follow its master
	Refusal    Kind = "refusal"     // a master takes no writes
	Masters    Kind = "masters"     // two masters at once
	Outage     Kind = "outage"      // a client's longest wait
	Loss       Kind = "loss"        // acknowledged writes are lost
	Timing     Kind = "timing"      // where a failover's time went
	Groups     Kind = "groups"      // groups that are not told, since they fared like one that is
	NoFailover Kind = "no-failover" // the Blocker
)

// Cause is the rule or circumstance behind a finding.
type Cause string

// Why a node was held down.
const (
	Crashed         Cause = "crashed"     // its port refuses connections
	Unreachable     Cause = "unreachable" // silence: no power, or no path
	Stalled         Cause = "stalled"     // paused or busy
	SlowNetwork     Cause = "slow-network"
	WrongPassword   Cause = "wrong-password"
	WrongAddress    Cause = "wrong-address" // the announced address leads nowhere
	Exited          Cause = "exited"        // the process ended itself
	Moved           Cause = "moved"         // it restarted at another address
	ErrorReplies    Cause = "error-replies" // such as MISCONF
	ClaimsReplica   Cause = "claims-to-be-replica"
	LoadingTooLong  Cause = "loading-too-long"
	ReplicationLoop Cause = "replication-loop"
)

// Why there was no failover, or an attempt failed.
const (
	NotNeeded        Cause = "not-needed"         // the master worked throughout
	BackInTime       Cause = "back-in-time"       // it answered again before it was held down
	StillLoading     Cause = "still-loading"      // LOADING counts as an answer
	StillAnswers     Cause = "still-answers"      // it takes no writes, but answers PING
	Overtaken        Cause = "overtaken"          // another sentinel's failover came first
	RunEnded         Cause = "run-ended"          // a wait was still running
	NoSentinel       Cause = "no-sentinel"        // none runs, or none watches the group
	Tilted           Cause = "tilt"               // TILT stops a sentinel from judging
	JammedLink       Cause = "jammed-link"        // a link full of commands is not pinged
	QuorumTooHigh    Cause = "quorum-too-high"    // above the number of sentinels
	NoQuorum         Cause = "no-quorum"          // too few agree that the master is down
	SharedID         Cause = "shared-id"          // sentinels with one id ignore each other
	Strangers        Cause = "strangers"          // the sentinels have not met, or were reset
	NoMajority       Cause = "no-majority"        // too few voters could be reached
	GhostVoters      Cause = "ghost-voters"       // sentinels that are gone still count
	SplitVote        Cause = "split-vote"         // several candidates shared the votes
	VotesVoided      Cause = "votes-voided"       // the epoch moved on during the count
	HeldOff          Cause = "held-off"           // twice failover-timeout had not passed
	LeaderLost       Cause = "leader-lost"        // the leader stopped during its attempt
	LeaderStuck      Cause = "leader-stuck"       // it waits for a promoted replica that is down
	NoKnownReplica   Cause = "no-known-replica"   // the leader's list is empty
	NoGoodReplica    Cause = "no-good-replica"    // all are excluded
	PromotionRefused Cause = "promotion-refused"  // the replica discarded the order
	PromotionUnseen  Cause = "promotion-unseen"   // the order or the report of it never arrived
	CommandRefused   Cause = "command-refused"    // SENTINEL FAILOVER was answered with an error
	HandOverTimedOut Cause = "hand-over-time-out" // a coordinated failover
)

// Why a sentinel entered TILT.
const (
	WasPaused   Cause = "was-paused"
	ClockJumped Cause = "clock-jumped"
	SlowLookups Cause = "slow-look-ups"
	SlowDisk    Cause = "slow-disk"
)

// Why there were two masters, or writes were lost.
const (
	Partitioned  Cause = "partitioned"   // the old master was cut off
	Forced       Cause = "forced"        // SENTINEL FAILOVER does not tell the old master
	StaleMaster  Cause = "stale-master"  // it woke or restarted after it had been replaced
	StrayMaster  Cause = "stray-master"  // the sentinels never named it
	Unlisted     Cause = "unlisted"      // no sentinel knows its address
	EmptyRestart Cause = "empty-restart" // a node restarted without its data and was, or became, the master
	ReplicaLag   Cause = "replica-lag"   // the promoted replica had not received them
	MasterGone   Cause = "master-gone"   // no master runs at the end
)

// Why a client waited, or a master took no writes.
const (
	FailedWrites   Cause = "failed-writes"
	NoTimeout      Cause = "no-time-out"   // it waited for one reply all along
	SlowToLearn    Cause = "slow-to-learn" // it took long to hear of the new master
	MissedSwitch   Cause = "missed-switch" // it stays with a node that has become a replica
	TooFewReplicas Cause = "too-few-replicas"
)

// What changed in the sentinels' lists.
const (
	Forgot     Cause = "forgot"     // SENTINEL RESET or REMOVE
	EpochTie   Cause = "epoch-tie"  // two masters under one config epoch
	Uninformed Cause = "uninformed" // no hello has told some of the last failover
)
