package diagnose

// Cause is the rule or circumstance behind a finding. This is the one list, which the explanation,
// the audit and the fuzzer share. A name has one meaning wherever it is used.
type Cause string

// Why a node did not answer.
const (
	Crashed         Cause = "crashed" // its process has ended, and its port refuses connections
	Exited          Cause = "exited"  // the process ended itself
	PoweredOff      Cause = "powered-off"
	Gone            Cause = "gone"        // it has left, or has not joined yet
	Partitioned     Cause = "partitioned" // packets between the two are dropped
	SlowNetwork     Cause = "slow-network"
	Stalled         Cause = "stalled" // paused, or busy with a script
	SlowLookups     Cause = "slow-look-ups"
	RedialDelay     Cause = "redial-delay" // no PING was sent, as a sentinel reconnects at most once a second
	NoReply         Cause = "no-reply"     // for a reason that was not recorded
	SlowDisk        Cause = "slow-disk"
	ClockJumped     Cause = "clock-jumped"
	WrongPassword   Cause = "wrong-password"
	WrongAddress    Cause = "wrong-address"   // the announced address does not lead to the node
	UnresolvedName  Cause = "unresolved-name" // a host name has no address, or resolve-hostnames is off
	Moved           Cause = "moved"           // it restarted at another address
	ErrorReplies    Cause = "error-replies"   // such as MISCONF
	ClaimsReplica   Cause = "claims-to-be-replica"
	LoadingTooLong  Cause = "loading-too-long"
	ReplicationLoop Cause = "replication-loop"
	BufferOverflow  Cause = "buffer-overflow" // a replica is dropped for client-output-buffer-limit
)

// Why a server turned another node away, besides WrongPassword.
const (
	ProtectedMode Cause = "protected-mode"
	NotListening  Cause = "not-listening" // at that address or port
	TLSMismatch   Cause = "tls-mismatch"
	UserOff       Cause = "user-off"
	NoPermission  Cause = "no-permission" // for a command, a key or a channel
)

// Why there was no failover, or an attempt failed.
const (
	NotNeeded        Cause = "not-needed"         // the master worked throughout
	BackInTime       Cause = "back-in-time"       // it answered again before it was marked down
	StillLoading     Cause = "slow-loading"       // LOADING counts as an answer
	StillAnswers     Cause = "still-answers"      // it takes no writes, but answers PING
	Overtaken        Cause = "overtaken"          // another sentinel's failover came first
	RunEnded         Cause = "run-ended"          // a wait was still running
	NoSentinel       Cause = "unwatched"          // none runs, or none watches the group
	Tilted           Cause = "tilt"               // TILT stops a sentinel from judging
	SharedLink       Cause = "shared-link"        // another group has the link to a peer dialled at an old address
	JammedLink       Cause = "jammed-link"        // a link full of commands is not pinged
	QuorumTooHigh    Cause = "quorum-too-high"    // more than the sentinels that can agree
	NoQuorum         Cause = "no-quorum"          // too few agree that the master is down
	SharedID         Cause = "shared-id"          // sentinels with one id ignore each other
	Strangers        Cause = "strangers"          // the sentinels have not met, or were reset
	NoMajority       Cause = "no-majority"        // too few voters could be reached
	StaleSentinels   Cause = "stale-sentinels"    // sentinels that are gone still count as voters
	SplitVote        Cause = "split-vote"         // several candidates shared the votes
	VotesVoided      Cause = "votes-voided"       // the epoch moved on during the count
	RetryDelay       Cause = "retry-delay"        // twice failover-timeout had not passed
	LeaderLost       Cause = "leader-lost"        // the leader stopped during its attempt
	LeaderStuck      Cause = "stuck-leader"       // it waits for a promoted replica that is down
	NoKnownReplica   Cause = "no-known-replica"   // the leader's list is empty
	ChainedReplica   Cause = "chained-replica"    // the sentinels never learn of a replica's replica
	NoGoodReplica    Cause = "no-good-replica"    // all are excluded
	OrderRefused     Cause = "order-refused"      // a data node refused to change its role
	OrderUnanswered  Cause = "order-unanswered"   // it is not seen to obey or to refuse
	PromotionUnseen  Cause = "promotion-unseen"   // the order or the report of it never arrived
	CommandRefused   Cause = "command-refused"    // SENTINEL FAILOVER was answered with an error
	HandOverTimedOut Cause = "hand-over-time-out" // a coordinated failover
)

// Why there were two masters, or writes were lost.
const (
	Forced        Cause = "no-hand-over"   // SENTINEL FAILOVER does not tell the old master
	StaleMaster   Cause = "stale-master"   // it woke or restarted after it had been replaced
	StrayMaster   Cause = "stray-master"   // the sentinels never named it
	Unlisted      Cause = "forgotten-node" // no sentinel knows its address
	EmptyRestart  Cause = "empty-restart"  // a node restarted without its data and was, or became, the master
	ReplicaLag    Cause = "replica-lag"    // the promoted replica had not received them
	ManualChange  Cause = "manual-change"  // an operator changed a role, or the master that the sentinels name
	LostConfig    Cause = "lost-config"    // a node restarted from its original config file
	UnsavedConfig Cause = "unsaved-config" // a node restarted from a config file that lacks its last change
	MasterGone    Cause = "master-gone"    // no master runs at the end
)

// Why a client waited, or a master took no writes.
const (
	FailedWrites   Cause = "failed-writes"
	NoTimeout      Cause = "no-time-out"   // it waited for one reply all along
	SlowToLearn    Cause = "slow-to-learn" // it took long to hear of the new master
	MissedSwitch   Cause = "missed-switch" // it stays with a node that has become a replica
	OutOfMemory    Cause = "out-of-memory"
	TooFewReplicas Cause = "too-few-replicas"
)

// Why a real application's write was repeated or its read was stale, besides ReplicaLag.
const (
	LostReply Cause = "lost-reply" // the write had been applied, but the application could not know
	AfterLoss Cause = "after-loss" // the write that it missed is lost
)

// What Kubernetes, or a script in a pod, did.
const (
	StartScript Cause = "start-script" // it chose the node's master, or sent a command
	PreStopHook Cause = "pre-stop"
	FailedProbe Cause = "failed-probe" // a liveness or start-up probe, for which the container is stopped
	PodHeld     Cause = "pod-held"     // a pod cannot be replaced, evicted or started
)

// What changed in the sentinels' lists.
const (
	Forgot     Cause = "forgot"             // SENTINEL RESET or REMOVE
	EpochTie   Cause = "epoch-tie"          // two masters under one config epoch
	SharedName Cause = "shared-master-name" // the sentinels of two clusters with one master name have met
	Uninformed Cause = "uninformed"         // no hello has told some of the last failover
)

// What else is a trap, or leads to one.
const (
	Starved      Cause = "starved"       // a sentinel that could fail over keeps voting for others that cannot
	OwnReplica   Cause = "own-replica"   // a sentinel lists the master among its replicas
	StaleName    Cause = "stale-name"    // the links for a name lead to its old address
	FailedSave   Cause = "failed-save"   // a data node answers MISCONF after it could not save
	AddressTaken Cause = "address-taken" // another node started at its address
	NewID        Cause = "new-id"
	LateStart    Cause = "late-start"   // a cold start, or a node that joins
	Reconfigured Cause = "reconfigured" // by a command, or by an edit of its config file
)

// What in a deployment leads to the above. These show over several runs, so only the audit finds them.
const (
	FewSentinels        Cause = "few-sentinels"
	CrowdedSentinels    Cause = "crowded-sentinels" // one host or zone holds too many of them
	QuorumTooLow        Cause = "quorum-too-low"    // a cut-off minority can meet it
	NoReplica           Cause = "no-replica"
	CrowdedData         Cause = "crowded-data" // one host or zone holds every copy
	PriorityZero        Cause = "priority-zero"
	NoPersistence       Cause = "no-persistence"
	SnapshotsOnly       Cause = "snapshots-only"
	NoMinReplicas       Cause = "no-min-replicas"
	MinReplicasTooLow   Cause = "min-replicas-too-low"
	MinReplicasTooHigh  Cause = "min-replicas-too-high"
	ParallelSyncsTooLow Cause = "parallel-syncs-too-low"
	FalseAlarm          Cause = "false-alarm"           // a master that is well is replaced
	StuckClient         Cause = "stuck-client"          // it does not find a master that works
	TwoHosts            Cause = "two-hosts"             // too little is left when two fail together
	LagWindow           Cause = "lag-window"            // a cut-off master takes writes for min-replicas-max-lag
	DetectionTime       Cause = "detection"             // a failover waits for down-after-milliseconds
	Resync              Cause = "resync"                // a node must start, load or sync
	UnevenDownAfter     Cause = "uneven-down-after"     // the sentinels differ so much that a quorum comes late
	SlowResync          Cause = "slow-resync"           // writes are refused for as long as a full sync takes
	NotInSync           Cause = "not-in-sync"           // a replica never catches up, for no other cause in this list
	SharedEpoch         Cause = "shared-epoch"          // elections for several groups get in each other's way
	OneMachine          Cause = "one-machine"           // it runs every container
	NoClaim             Cause = "no-claim"              // the data goes with its pod
	NoBudget            Cause = "no-budget"             // a drain evicts several pods at once, or none
	NoPreStop           Cause = "no-pre-stop"           // a master that is deleted does not hand over
	HookLosesWrites     Cause = "pre-stop-loses-writes" // the hook fails over while the master takes writes
	FixedMaster         Cause = "fixed-master"          // a new pod does not ask who the master is
	ProbeKillsLoading   Cause = "probe-kills-loading"
	Harmless            Cause = "harmless"
)
