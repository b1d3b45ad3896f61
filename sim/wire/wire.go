// Package wire is what simulated processes say to each other: typed values in place of RESP bytes.
package wire

import (
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
)

// Message is a command, a reply, a piece of the replication stream or news of the connection itself.
// With four fields it travels in registers, so whatever is rare goes in the Body.
type Message struct {
	Kind  Kind
	N     int64 // as the Kind says
	Hello *sentinel.Hello
	Body  *Body
}

// Kind says what a Message is.
type Kind uint8

// A sentinel's requests, with their arguments in Body.Args. Replicas and clients send Greet (as
// AUTH), Ping and GetInfo too. Each gets a Reply.
const (
	Greet       = Kind(sentinel.Greet)
	Ping        = Kind(sentinel.Ping)
	GetInfo     = Kind(sentinel.GetInfo)
	Publish     = Kind(sentinel.Publish)
	Subscribe   = Kind(sentinel.Subscribe)
	AskPeer     = Kind(sentinel.AskPeer)
	ChangeRole  = Kind(sentinel.ChangeRole)
	KillScript  = Kind(sentinel.KillScript)
	HandOver    = Kind(sentinel.HandOver)
	DropClients = Kind(sentinel.DropClients)
)

// The other kinds.
const (
	Reply      Kind = DropClients + 1 + iota // N: a Status
	HelloHeard                               // a message on __sentinel__:hello

	Write     // N: a WriteID. Gets a Reply
	Wait      // N: how many replicas; Body.Timeout. Gets a WaitReply, or a Reply with an error
	WaitReply // N: how many have the write

	FindMaster      // to a sentinel, Body.Group. Gets a Reply with Body.Found, which is nil for an unknown group
	SubscribeEvents // to a sentinel. Gets a Reply, and from then on every EventHeard
	EventHeard      // Body.Event

	ReplConf     // AUTH and REPLCONF together: Body.Args.Auth and Body.Addr. Gets a Reply
	PSync        // Body.Sync. Gets Continue, FullResync, OpenChannel, or a Reply with an error
	OpenChannel  // N: round trips made so far in opening a second connection, for a snapshot
	Continue     // Body.Sync
	FullResync   // Body.Sync
	Snapshot     // Body.Data: all of it has arrived
	Keepalive    // a bare newline, or part of a snapshot
	Ack          // N: the replica's offset
	StreamWrite  // N: a WriteID
	StreamHello  // N: its size
	StreamFiller // N: the size of something that changes no data, such as PING or SELECT
	StreamGetAck // N: its size

	Connected // to the dialler, once the connection is established
	Closed    // N: an Ending. The receiver still has to close its own end

	OldSync // SYNC, for which a replica asks if it may not send PSYNC. Answered like that

	Call   // a real application's command. N: its connection, at which the gateway keeps the words
	Output // bytes for a real application, which the gateway keeps too
	Kinds  // how many there are
)

// ByListing is the N of a FindMaster that is SENTINEL MASTERS.
const ByListing = 1

// Body holds the rarer parts of a message.
type Body struct {
	Args    *sentinel.Args
	Info    *sentinel.Info
	Answer  *sentinel.Answer
	Event   *sentinel.Event
	Found   *Found
	Sync    *Sync
	Data    *Dataset
	Addr    sentinel.Addr
	Group   string
	Timeout clock.Time // 0 is for ever
}

// Found is what a sentinel tells a client about a group.
type Found = sentinel.Directions

// Sync is a position in a replication history.
type Sync struct {
	ID       sentinel.ID // zero: no history
	Offset   int64
	Failover bool  // PSYNC ... FAILOVER: the receiver is to become the master
	Channel  bool  // PSYNC: the replica can take a snapshot over a second connection
	Diskless bool  // FULLRESYNC: the snapshot is sent as it is made
	Size     int64 // FULLRESYNC: of the snapshot
}

// Status is how a command was answered.
type Status int64

// The statuses.
const (
	OK Status = iota
	Loading
	MasterDown
	Busy
	NoAuth
	WrongPass
	Misconf
	NoReplicas
	ReadOnly
	NoMasterLink
	ExecAbort
	Unblocked
	NoPerm
	Denied
	OutOfMemory
	Err // any other error, such as an unknown command
)

// String is the first word of the reply.
func (s Status) String() string {
	return [...]string{
		"OK", "LOADING", "MASTERDOWN", "BUSY", "NOAUTH", "WRONGPASS", "MISCONF", "NOREPLICAS", "READONLY",
		"NOMASTERLINK", "EXECABORT", "UNBLOCKED", "NOPERM", "DENIED", "OOM", "ERR",
	}[s]
}

// Text is the whole error, for the statuses that always have the same.
func (s Status) Text() string { return s.String() + " " + statusTexts[s] }

var statusTexts = [Err + 1]string{
	Loading:     "Redis is loading the dataset in memory",
	MasterDown:  "Link with MASTER is down and replica-serve-stale-data is set to 'no'.",
	Busy:        "Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.",
	NoAuth:      "Authentication required.",
	WrongPass:   "invalid username-password pair or user is disabled.",
	Misconf:     "Redis is unable to persist to disk.",
	NoReplicas:  "Not enough good replicas to write.",
	ReadOnly:    "You can't write against a read only replica.",
	ExecAbort:   "Transaction discarded because of previous errors.",
	Unblocked:   "force unblock from blocking operation, instance state changed (master -> replica?)",
	Denied:      "Redis is running in protected mode.",
	OutOfMemory: "command not allowed when used memory > 'maxmemory'.",
}

// Ending is why a connection ended.
type Ending int64

// The endings.
const (
	EndOfStream Ending = iota
	Reset
	Refused
	TimedOut
)

func (e Ending) String() string { return [...]string{"closed", "reset", "refused", "timeout"}[e] }

// ReplyWith is a reply that holds only a status.
func ReplyWith(status Status) Message { return Message{Kind: Reply, N: int64(status)} }

// Pong is the reply to Ping. Its body only tells it from any other OK.
var Pong = Message{Kind: Reply, Body: &Body{}}

// Args are a request's arguments, or nil.
func (m Message) Args() *sentinel.Args {
	if m.Body == nil {
		return nil
	}
	return m.Body.Args
}
