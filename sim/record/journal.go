package record

import (
	"strings"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// Entry is something that a node noted. The journal holds them in order, sentinels' events included.
type Entry struct {
	At      time.Duration
	Wall    sentinel.Millis // the node's own clock
	Node    string
	Kind    EntryKind
	Role    sentinel.Role // the node's, afterwards; 0 for a client
	Peer    string        // the other node concerned, if any
	Addr    sentinel.Addr // the address by which this node knows Peer
	Text    string
	Count   int64
	Event   *sentinel.Event // for SentinelEvent
	Refusal *Refusal        // for TurnedAway and RefusalEnded
	// Inferred: no node recorded it, but it follows from a step or from other entries.
	Inferred bool
	Line     *Line `json:",omitempty"` // that it was read or inferred from, in a History from logs
}

// EntryKind says what an Entry notes, and so what its Peer, Text and Count mean.
type EntryKind string

// Notes of any process.
const (
	Started EntryKind = "started" // Addr is its own; Peer is the master of a data node that starts as a replica
	Stopped EntryKind = "stopped" // Text: crash, stop, power-off, leave or exit
	Paused  EntryKind = "paused"
	Resumed EntryKind = "resumed"
	Blocked EntryKind = "blocked" // by name look-ups. Text: a name that failed, or else the first; Count: milliseconds

	// TurnedAway: a server refused Peer. It is noted once until the reason changes, and at time 0 for one from before.
	TurnedAway EntryKind = "turned-away"
	// RefusalEnded: that Refusal no longer holds, as Peer was let through, was refused for another reason, or has stopped.
	RefusalEnded EntryKind = "refusal-ended"

	ClockStepped EntryKind = "clock-stepped" // by Count milliseconds
	DiskFailing  EntryKind = "disk-failing"  // for Count milliseconds
	TookAddress  EntryKind = "took-address"  // of Peer, which leaves
)

// Notes of a sentinel.
const (
	SentinelEvent EntryKind = "event" // of any level, and the log lines that are no events
	// Unresolved: the host name in Text did not resolve, for the first time since it last did. Count is 1
	// if the sentinel did not try, as resolve-hostnames is off.
	Unresolved    EntryKind = "unresolved"
	Resolved      EntryKind = "resolved" // Text does again
	ConfigSaved   EntryKind = "config-saved"
	ConfigUnsaved EntryKind = "config-unsaved" // the rewrite failed, on a sentinel or a data node
)

// Notes of a data node.
const (
	BecameMaster    EntryKind = "became-master"  // Text: who ordered it
	BecameReplica   EntryKind = "became-replica" // of Peer, also if it followed another. Text: who ordered it
	OrderRefused    EntryKind = "order-refused"  // Peer's role change was discarded. Text: the error
	LinkUp          EntryKind = "link-up"        // to Peer. Text: partial or full
	LinkDown        EntryKind = "link-down"      // to Peer. Text: why
	SyncRefused     EntryKind = "sync-refused"   // by Peer, once until the reason changes. Text: the error
	FullSyncStarted EntryKind = "full-sync"      // from Peer. Count: the snapshot's offset
	LoadingStarted  EntryKind = "loading"        // Count: bytes
	LoadingEnded    EntryKind = "loaded"
	DataDiscarded   EntryKind = "data-discarded" // Count clients' writes. Text: "full sync" (from Peer) or "restart"
	ReplicaOnline   EntryKind = "replica-online" // Peer
	ReplicaLost     EntryKind = "replica-lost"   // Peer. Text: why
	WritesRefused   EntryKind = "writes-refused" // a master stops taking writes. Text: NOREPLICAS, MISCONF, OOM, BUSY or paused
	ScriptStarted   EntryKind = "script-started" // it runs for Count milliseconds, unless it is killed
	WritesAccepted  EntryKind = "writes-accepted"
	ClientsKilled   EntryKind = "clients-killed" // by Peer
)

// Notes of a client.
const (
	LookedUp     EntryKind = "looked-up"    // the master's address changed to Peer's. Text: the sentinel that said so
	Connected    EntryKind = "connected"    // to Peer
	Disconnected EntryKind = "disconnected" // from Peer. Text: why
)

// Message is one message, reported when it reaches its process. With a lossy network that can be
// long after it was sent.
type Message struct {
	Sent, At time.Duration
	From, To string
	Group    string // empty for what concerns no one group, such as a PING between sentinels
	Kind     string // such as PING, PONG, INFO, hello, ask, answer, vote-request, vote, SLAVEOF, SET, stream
	Text     string // as a person would want to read it. It holds no password
}

// Directory tells which node an address or a sentinel id belongs to, or last did.
type Directory struct {
	Addrs map[sentinel.Addr]string
	IDs   map[sentinel.ID][]string // several if the id was cloned
}

// Name gives the node at an address, or the address as text.
func (d *Directory) Name(addr sentinel.Addr) string {
	if name, ok := d.Addrs[addr]; ok {
		return name
	}
	return addr.String()
}

// Owner gives the sentinel with an id, or the id as text.
func (d *Directory) Owner(id sentinel.ID) string {
	if owners := d.IDs[id]; len(owners) > 0 {
		return strings.Join(owners, " or ")
	}
	return id.String()
}

// FailoverInProgress is the Text of an OrderRefused entry from a node whose FAILOVER command has not ended.
const FailoverInProgress = "FAILOVER in progress"

// BadConfig begins the Text of a Stopped entry for a server that refused its config file. The reason follows.
const BadConfig = "bad config: "

// Operator is who ordered a change of role that came from a command step.
const Operator = "an operator"
