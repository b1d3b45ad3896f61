package record

import "github.com/sentsim/sentsim/sentinel"

// Status is whether a node's process runs.
type Status string

// The statuses.
const (
	Running    Status = "running"
	Frozen     Status = "paused"
	Down       Status = "down" // its host is up and refuses connections
	PoweredOff Status = "powered-off"
	Absent     Status = "absent" // it has left, or has not joined yet
)

// NodeState is a copy of one node's state. While it has a process, one of the last three is set.
type NodeState struct {
	Name, Host, Zone string
	Group            string // empty for a sentinel
	Addr             sentinel.Addr
	Status           Status
	Wall             sentinel.Millis // its clock
	CutFrom          []string        // the nodes that its packets do not reach
	TurnsAway        []Refusal       // what it has refused, and has not let through since

	Data     *DataState
	Sentinel *sentinel.View
	Client   *ClientState
}

// DataState is the state of a master or replica.
type DataState struct {
	Role          sentinel.Role
	Master        string // whom it follows
	LinkUp        bool
	Loading       bool
	ReplicationID sentinel.ID
	Offset        int64
	Writes        int64           // the clients' writes that it holds
	Replicas      []string        // attached to it
	ListedAs      []sentinel.Addr // the address that it gives for each of those
	HandingOver   bool            // a FAILOVER command is under way
	GoodReplicas  int
	// Refusal is what a write would meet: READONLY, NOREPLICAS, LOADING, BUSY, MISCONF, OOM or "paused".
	// It is empty if a write would be accepted.
	Refusal string
}

// ClientState is the state of a client.
type ClientState struct {
	Master        string // whom it takes for master
	Connected     bool
	Acked, Failed int64
}
