package sentinel

// EventKind is Redis's name for an event, which is also the channel that it is published on.
type EventKind string

// The events.
const (
	Monitor               EventKind = "+monitor"
	Unmonitor             EventKind = "-monitor"
	ResetMaster           EventKind = "+reset-master"
	OptionSet             EventKind = "+set"
	SDown                 EventKind = "+sdown"
	SDownOver             EventKind = "-sdown"
	ODown                 EventKind = "+odown"
	ODownOver             EventKind = "-odown"
	NewEpoch              EventKind = "+new-epoch"
	VoteForLeader         EventKind = "+vote-for-leader"
	TryFailover           EventKind = "+try-failover"
	ElectedLeader         EventKind = "+elected-leader"
	StateSelect           EventKind = "+failover-state-select-slave"
	SelectedReplica       EventKind = "+selected-slave"
	StateSendPromotion    EventKind = "+failover-state-send-slaveof-noone"
	StateWaitPromotion    EventKind = "+failover-state-wait-promotion"
	PromotedReplica       EventKind = "+promoted-slave"
	StateReconf           EventKind = "+failover-state-reconf-slaves"
	ReconfSent            EventKind = "+slave-reconf-sent"
	ReconfInProgress      EventKind = "+slave-reconf-inprog"
	ReconfDone            EventKind = "+slave-reconf-done"
	ReconfSentBestEffort  EventKind = "+slave-reconf-sent-be"
	ReconfTimeout         EventKind = "-slave-reconf-sent-timeout"
	FailoverEnd           EventKind = "+failover-end"
	FailoverEndForTimeout EventKind = "+failover-end-for-timeout"
	AbortNotElected       EventKind = "-failover-abort-not-elected"
	AbortNoGoodReplica    EventKind = "-failover-abort-no-good-slave"
	AbortReplicaTimeout   EventKind = "-failover-abort-slave-timeout"
	AbortMasterTimeout    EventKind = "-failover-abort-master-timeout"
	ConfigUpdateFrom      EventKind = "+config-update-from"
	SwitchMaster          EventKind = "+switch-master"
	Tilt                  EventKind = "+tilt"
	TiltOver              EventKind = "-tilt"
	NewReplica            EventKind = "+slave"
	ConvertToReplica      EventKind = "+convert-to-slave"
	FixReplicaConfig      EventKind = "+fix-slave-config"
	Reboot                EventKind = "+reboot"
	NewPeer               EventKind = "+sentinel"
	PeerInvalidAddr       EventKind = "+sentinel-invalid-addr"
	PeerAddressSwitch     EventKind = "+sentinel-address-switch"
	PeerAddressUpdate     EventKind = "+sentinel-address-update"
	RoleChange            EventKind = "+role-change"
	RoleMismatch          EventKind = "-role-change"
)

// Log lines that Redis does not publish as events.
const (
	PeerVoted       EventKind = "voted-for"           // a peer's answer held a new vote
	FailoverDelayed EventKind = "next-failover-delay" // the master is ODOWN, but it is too early to try again
)

// EventKinds lists the events that Redis logs at its default level.
var EventKinds = []EventKind{
	Monitor, Unmonitor, ResetMaster, OptionSet, SDown, SDownOver, ODown, ODownOver, NewEpoch,
	VoteForLeader, TryFailover, ElectedLeader, StateSelect, SelectedReplica, StateSendPromotion,
	StateWaitPromotion, PromotedReplica, StateReconf, ReconfSent, ReconfInProgress,
	ReconfDone, ReconfSentBestEffort, ReconfTimeout, FailoverEnd, FailoverEndForTimeout,
	AbortNotElected, AbortNoGoodReplica, AbortReplicaTimeout, AbortMasterTimeout, ConfigUpdateFrom,
	SwitchMaster, Tilt, TiltOver, NewReplica, ConvertToReplica, FixReplicaConfig, Reboot, NewPeer,
	PeerInvalidAddr, PeerAddressSwitch, PeerAddressUpdate,
}

// Level is a log level, as the mark that Redis puts in the line.
type Level byte

// The levels.
const (
	Verbose Level = '-'
	Notice  Level = '*'
	Warning Level = '#'
)

// Level gives the level at which Redis logs the event.
func (k EventKind) Level() Level {
	switch k {
	case RoleChange, RoleMismatch:
		return Verbose
	case StateSendPromotion, StateWaitPromotion, ReconfSent, ReconfInProgress,
		ReconfDone, ReconfSentBestEffort, ReconfTimeout, NewReplica, ConvertToReplica, FixReplicaConfig,
		Reboot, NewPeer, PeerInvalidAddr, PeerAddressSwitch, PeerAddressUpdate, PeerVoted, FailoverDelayed:
		return Notice
	}
	return Warning
}

// Published reports whether the kind is an event proper, and not just a log line.
func (k EventKind) Published() bool { return k[0] == '+' || k[0] == '-' }

// Event is something that a sentinel logs, with the reason for it.
type Event struct {
	Kind   EventKind
	At     Millis // by the sentinel's wall clock
	Group  string // empty for NewEpoch, Tilt and TiltOver
	Master Addr   // the group's master instance; the old master for SwitchMaster
	// Subject is whom the event is about: the new master for SwitchMaster, the candidate (by ID
	// alone) for VoteForLeader, the voter for PeerVoted.
	Subject Instance
	// Epoch is the new epoch, the epoch of the vote, the config epoch for SwitchMaster and
	// ConfigUpdateFrom, or else that of the running attempt.
	Epoch int64
	// Detail is the end of the text for OptionSet, RoleChange, RoleMismatch, PeerAddressSwitch and
	// PeerAddressUpdate.
	Detail string
	Why    *Reason // nil where the event follows from the one before
}

// Reason holds the numbers behind a decision. Each event fills those that name it.
type Reason struct {
	Cause  DownCause // SDown
	Status Status    // SDown: of the last error that answered a PING during the wait; OK for pure silence
	// Waited went past Limit: for SDown, the aborts, FailoverEndForTimeout, ConvertToReplica and
	// FixReplicaConfig. For Tilt it is the gap between two ticks, which may be negative.
	Waited, Limit Millis
	Agreeing      int         // ODown, ODownOver: sentinels that see the master as down, this one included
	Quorum        int         // Monitor, ODown, ODownOver, TryFailover, ElectedLeader, AbortNotElected
	Voters        int         // TryFailover, ElectedLeader, AbortNotElected: all known sentinels, dead or alive
	Votes         int         // ElectedLeader, AbortNotElected: those counted for this sentinel
	CountedEpoch  int64       // likewise: the epoch whose votes were counted
	Ballots       []Ballot    // likewise: every peer's stored vote
	Forced        bool        // TryFailover, ElectedLeader: by SENTINEL FAILOVER
	Coordinated   bool        // likewise, with COORDINATED, which holds a real election
	RetryAt       Millis      // TryFailover, VoteForLeader, FailoverDelayed, the aborts: no attempt starts earlier
	Candidate     ID          // PeerVoted
	Ranking       []Contender // SelectedReplica, AbortNoGoodReplica: the eligible, best first, then the rest
}

// DownCause is the rule by which an instance is SDOWN.
type DownCause uint8

// The causes.
const (
	Silent            DownCause = iota + 1 // no valid reply to PING for down-after-milliseconds
	ClaimsToBeReplica                      // the master has reported role slave for too long
	Rebooted                               // master-reboot-down-after-period passed with no PONG
)

// Ballot is a peer's vote as the candidate last heard it. For is zero if it heard none.
type Ballot struct {
	Voter Instance
	For   ID
	Epoch int64
}

// Contender is a replica as the leader saw it when choosing.
type Contender struct {
	Addr          Addr
	Priority      int
	Offset        int64
	RunID         ID
	Excluded      Exclusion
	Waited, Limit Millis // behind an exclusion for age
}

// Exclusion is why a replica cannot be promoted.
type Exclusion uint8

// The exclusions, in the order in which they are tested.
const (
	Eligible Exclusion = iota
	IsDown
	IsDisconnected
	PingTooOld
	PriorityZero
	InfoTooOld
	LinkDownTooLong
)
