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

	Sentinels          []string // its own list; none: every sentinel present at the start
	User, SentinelUser string   // empty: default
	Password           string   // for data nodes. Unless set, the master's requirepass
	SentinelPassword   string   // unless set, the first sentinel's requirepass

	Timeout        time.Duration // for a reply; 0 is none
	ConnectTimeout time.Duration // 0: Timeout
	KeepOnTimeout  bool          // a time-out leaves the connection open
	KeepOnReadOnly bool
	NoticesClose   bool // a connection that the server closed is replaced without costing a write
	CheckRole      bool // it reads INFO on a new connection, and looks further if that is no master
	Handshake      bool // it waits for a reply, such as HELLO's, on each new connection
	ClosesByReset  bool
	Keepalive      Keepalive
	Oversleep      time.Duration // each wait between two tries lasts a uniform 0..Oversleep longer

	// Reconnects says that it connects again by itself, after Backoff, while its write waits in a queue.
	Reconnects bool
	// Retries is how often a write is tried again or, if it Reconnects, how many reconnects it sits out.
	Retries int
	Backoff Backoff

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
)

// Dialing describes a connection pool that tries several times to make one connection.
type Dialing struct {
	Retries      int
	Pause        time.Duration // between two attempts
	CoversLookup bool          // asking the sentinels counts against the connect time-out
	// PoolSize, if above 0, is the number of failed dials after which writes fail at once, while a
	// probe tries every second.
	PoolSize int
}

// Lookup is how a client asks the sentinels for the master's address.
type Lookup struct {
	AtStart bool // it asks once, and not before each new connection
	Order   AskOrder
	// SkipsDown says that it reads SENTINEL MASTERS, and passes over a sentinel that marks the master down.
	SkipsDown       bool
	Learns          bool // it adds the sentinels that the one it asks knows
	KeepsConnection bool
	Persists        bool // it goes round the sentinels until one answers
	Retries         int  // of one sentinel
	Backoff         Backoff
}

// AskOrder is the order in which sentinels are asked.
type AskOrder uint8

// The orders.
const (
	FromLastAnswer AskOrder = iota // round the list, from the one that last answered
	InTurn                         // round the list, from the one after that; from that one itself if it subscribes
	AsListed
	AnswerMovesFirst // the one that answers swaps places with the first
	AllAtOnce        // the first to answer is then asked alone, until it fails twice in a row
)

// Subscription is how a client listens for +switch-master.
type Subscription struct {
	To        SubscribeTo
	AsksFirst bool          // it asks for the address, and adopts it, each time that it subscribes
	RetryIn   time.Duration // after a subscription is lost or fails
	PingEvery time.Duration // 0 is never. It does not wait for the reply
	// Grace is how long a write in flight is then left to finish on the old master.
	Grace time.Duration
	// AnyGroup says that it reconnects on each message, whatever group and address that names.
	AnyGroup bool
}

// SubscribeTo says at which sentinels a client listens.
type SubscribeTo uint8

// The choices.
const (
	NoSentinel  SubscribeTo = iota
	OneSentinel             // the one that last answered
	EverySentinel
)
