package scenarios

import "time"

// ClientConfig is how a client finds the master and writes to it. Every kind of client is a preset
// of these fields, whose zero values describe the plain sentinel kind.
type ClientConfig struct {
	Kind       string
	Pinned     bool   // it always writes to PinnedTo, and asks no sentinel
	PinnedTo   string // a data node of its group; the first master unless set
	WriteEvery time.Duration
	ValueSize  int64
	Pipeline   int64 // writes sent together at each tick. They succeed or fail together
	// WaitReplicas, if above 0, follows each write with WAIT, and the write fails unless that many have it.
	WaitReplicas int
	WaitTimeout  time.Duration // 0 is for ever
	// WaitBlocks says that a write with WAIT has no time-out, and is not cut short by a switch.
	WaitBlocks bool

	Sentinels          []string // its own list; none: every sentinel present at the start
	User, SentinelUser string   // empty: default
	Password           string   // for data nodes. Unless set, the master's requirepass
	SentinelPassword   string   // unless set, the first sentinel's requirepass

	Timeout         time.Duration // for a reply; 0 is none
	SentinelTimeout time.Duration // for a sentinel's reply. 0: Timeout
	ConnectTimeout  time.Duration // 0: Timeout
	KeepOnTimeout   bool          // a time-out leaves the connection open
	KeepOnReadOnly  bool
	NoticesClose    bool // a connection that the server closed is replaced without costing a write
	CheckRole       bool // it reads INFO on a new connection, and looks further if that is no master
	Handshake       int  // round trips on each new connection, such as HELLO's. A password takes at least one
	AuthAlone       bool // a password takes one more
	ClosesByReset   bool
	Keepalive       Keepalive
	Oversleep       time.Duration // each wait between two tries lasts a uniform 0..Oversleep longer

	// Reconnects says that it connects again by itself, after Backoff, while its write waits in a queue.
	Reconnects bool
	// ConnectsFirst says that it Reconnects only once it has been connected: until then, writes fail.
	ConnectsFirst bool
	// Retries is how often a write is tried again or, if it Reconnects, how many reconnects it sits out.
	Retries int
	Retried []string // the error replies after which a write is tried again
	Backoff Backoff
	// RetriesAtOnce says that Backoff follows only a connection that could not be made.
	RetriesAtOnce bool

	Proxy        Proxy
	Dialing      Dialing
	Lookup       Lookup
	Subscription Subscription
}

// Unlimited is a number of retries that is never used up.
const Unlimited = 1<<31 - 2

// Keepalive is TCP keepalive: a probe after Idle, then one every Interval, until Count are missed.
// The zero value is off.
type Keepalive struct {
	Idle, Interval time.Duration
	Count          int
}

// Backoff is the wait before retry n, counted from 1.
type Backoff struct {
	Base, Max time.Duration
	Shape     BackoffShape
	Jitter    time.Duration // a uniform 0..Jitter more, on top of Max
	Grain     time.Duration // the library's timers fire only this often
}

// BackoffShape is how a Backoff grows up to its Max.
type BackoffShape uint8

// The shapes.
const (
	Doubling        BackoffShape = iota // Base × 2^(n-1)
	RandomFromZero                      // a uniform 0..Base × 2^n
	RandomAboveBase                     // Base more than that
	RandomFromHalf                      // a uniform half to all of what Doubling gives
)

// Dialing describes a connection pool that tries several times to make one connection.
type Dialing struct {
	Retries         int
	Pause           time.Duration // between two attempts
	CoversLookup    bool          // asking the sentinels counts against the connect time-out
	CoversHandshake bool          // and so does the handshake
	Paced           bool          // a connection has as long as the next Backoff, which runs meanwhile
	// PoolSize, if above 0, is the number of failed dials after which writes fail at once, while a
	// probe tries every second.
	PoolSize int
}

// Lookup is how a client asks the sentinels for the master's address.
type Lookup struct {
	AtStart         bool          // it asks once, and not before each new connection
	Every           time.Duration // if above 0, it also asks this long after each answer
	Order           AskOrder
	Reads           Reading
	Learns          bool // it adds the sentinels that the one it asks knows
	Forgets         bool // it does not ask those that the last one saw failing
	KeepsConnection bool
	HoldsWrites     bool          // no write is sent during a look-up, whose further rounds are the write's Retries
	Persists        bool          // it goes round the sentinels until one answers
	RoundPause      time.Duration // between two rounds. 0: 10 ms more each time, up to 1 s
	Retries         int           // of one sentinel
	Backoff         Backoff       // zero: the writes' Backoff
	// ExtraTrips are round trips besides the question. With AllAtOnce, only a sentinel that is new to it takes them.
	ExtraTrips int
	Survey     Survey
	// Connections is how many a Survey opens to each node, one after another.
	Connections int
}

// Reading is what a client asks a sentinel, and which answers it takes.
type Reading uint8

// The readings.
const (
	Address            Reading = iota // GET-MASTER-ADDR-BY-NAME
	Listing                           // SENTINEL MASTER or MASTERS, which on the leader change later
	ListingUnlessDown                 // it passes over a sentinel that marks the master down
	ListingOnceSettled                // it ends the round while the master is down, disconnected or being failed over
)

// Survey says to which nodes a client connects before it believes a sentinel.
type Survey uint8

// The surveys.
const (
	NoSurvey        Survey = iota
	SurveyNewMaster        // it stays with the old one if that fails
	SurveyAll              // the master and the sound replicas. It then uses only those that answered
)

// Proxy is an HAProxy beside the client. It gives each new connection to the next data node whose
// INFO says that it is a master.
type Proxy struct {
	On           bool
	Every        time.Duration // from the end of one check of a node to the start of the next
	CheckTimeout time.Duration // for a reply. 0: the whole check has Every
	Rise, Fall   int           // checks in a row that change a node's state
	ShutsDown    bool          // it closes the connections to a node that it marks down
	// Votes, if above 0, has it prefer a master that so many sentinels name.
	Votes int
}

// AskOrder is the order in which sentinels are asked.
type AskOrder uint8

// The orders.
const (
	FromLastAnswer AskOrder = iota // round the list, from the one that last answered
	InTurn                         // from the one after that; from that one itself if it subscribes and got its connection
	AsListed
	AnswerMovesFirst // the one that answers swaps places with the first
	AllAtOnce        // the first to answer is then asked alone, until it fails twice in a row
	Shuffled         // anew each time. One that cannot be reached is not tried again, and a silent one is followed by a wait of Every
)

// Subscription is how a client listens for +switch-master.
type Subscription struct {
	To        SubscribeTo
	AsksFirst bool          // it asks for the address, and adopts it, each time that it subscribes
	RetryIn   time.Duration // after a subscription is lost or fails
	PingEvery time.Duration // 0 is never
	// AwaitsPong says that a PING has the sentinels' time-out. With no PingEvery, one is sent at half of that.
	AwaitsPong bool
	Awaited    bool // a look-up ends only once it has subscribed
	OnLoss     OnLoss
	Heeds      Heeds
	Delay      time.Duration // from an event to the look-up that it prompts. Events meanwhile are ignored
	// Grace is how long a write in flight is then left to finish on the old master.
	Grace time.Duration
	// Always says that it reconnects even if the message names the address that it has.
	Always bool
}

// OnLoss is what a client does when a subscription ends.
type OnLoss uint8

// The choices.
const (
	Resubscribe OnLoss = iota // after RetryIn
	AskAgain                  // it looks the master up, and subscribes where it gets the answer
	AskAnother                // likewise, without that sentinel
)

// Heeds says which of a sentinel's events a client acts on.
type Heeds uint8

// The choices. With all but the first, an event only prompts a look-up.
const (
	SwitchOnly     Heeds = iota // it takes the address from +switch-master
	TopologyEvents              // of its group: an election, a switch, a reset, and changes to a replica or sentinel
	HealthEvents                // of any group: SDOWN, ODOWN, a new replica or sentinel, +slave-reconf-done. Not +switch-master
)

// SubscribeTo says at which sentinels a client listens.
type SubscribeTo uint8

// The choices.
const (
	NoSentinel  SubscribeTo = iota
	OneSentinel             // the one that last answered
	EverySentinel
)
