package sentinel

// View is a copy of all that a sentinel believes. Times are readings of its wall clock.
type View struct {
	ID           ID
	CurrentEpoch int64
	Tilt         bool
	TiltSince    Millis
	Periods      Periods
	Groups       []GroupView
}

// GroupView is what a sentinel believes about one group.
type GroupView struct {
	Name string
	GroupOptions
	// Announced is the address given to clients and peers. On a leader it changes at the promotion,
	// while Master.Addr changes only when the failover ends.
	Announced   Addr
	ConfigEpoch int64
	Vote        ID // zero after a restart or a switch
	VoteEpoch   int64
	ODown       bool
	ODownSince  Millis
	RetryAt     Millis // no unforced attempt starts earlier; 0 if nothing holds one back

	Failover      FailoverState
	FailoverSince Millis // when that state began
	AttemptEpoch  int64
	Forced        bool
	Coordinated   bool

	Master   InstanceView
	Replicas []InstanceView
	Peers    []InstanceView
}

// InstanceView is what a sentinel knows of one master, replica or peer.
type InstanceView struct {
	Instance
	SDown          bool
	SDownSince     Millis
	Disconnected   bool
	Pending        int // commands not yet answered
	WaitingSince   Millis
	LastValidReply Millis
	LastReply      Millis
	LastStatus     Status // of the last reply to PING
	// Jammed: the link is full of commands, and no PING waits. Until a reply comes, it is not pinged,
	// replaced or marked down.
	Jammed bool

	// Data nodes.
	RunID        ID
	LastInfo     Millis
	ReportedRole Role
	RoleSince    Millis
	Rebooted     bool

	// Replicas.
	Follows     Addr
	LinkUp      bool
	LinkDownFor Millis
	Priority    int
	Offset      int64
	Announced   bool
	Promoted    bool
	Reconf      ReconfMarks

	// Peers.
	LastHello Millis
	SaysDown  bool
	Vote      ID
	VoteEpoch int64
}

// FailoverState is how far a sentinel's own failover attempt has come.
type FailoverState uint8

// The states, in order.
const (
	NoFailover FailoverState = iota
	WaitStart
	SelectReplica
	SendPromotion
	WaitPromotion
	ReconfReplicas
	UpdateConfig
)

func (f FailoverState) String() string {
	return [...]string{
		"none", "wait_start", "select_slave", "send_slaveof_noone", "wait_promotion", "reconf_slaves", "update_config",
	}[f]
}

// ReconfMarks say how far a replica is in following the promoted one. After a time-out it can be
// both Done and Sent.
type ReconfMarks struct {
	Sent, InProgress, Done bool
}
