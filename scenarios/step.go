package scenarios

import "time"

// Words that a step may use in place of a node, host or zone. They are looked up when it fires, in
// the step's Group, and may then name nobody.
const (
	CurrentMaster   = "current-master"   // named by the running sentinel with the highest config epoch
	CurrentReplicas = "current-replicas" // the group's other data nodes
	Leader          = "leader"           // the sentinel that last logged +elected-leader
	AllSentinels    = "all-sentinels"
	AllClients      = "all-clients"         // of the group
	MasterHost      = "current-master-host" // every node on the host of the current master
	TakenDown       = "taken-down"          // those that the steps above have taken down, and not started again
	EventNode       = "event-node"          // who logged the event that set the step off
	EventSubject    = "event-subject"       // whom that event was about
	Others          = "others"              // in a partition or cut: every node not named elsewhere in it
)

// Step is one thing that happens. It fires At a time, and again Every so often; or When an event
// is logged, from At on; or After the step before it. With WaitFor it then waits until all of that holds.
type Step struct {
	At    time.Duration
	Every time.Duration
	When  *Trigger
	Times int // how often at most. 0: once with When, without end with Every

	After   *time.Duration // from the end of the step before it, each time that fires
	WaitFor []Condition

	Action  Action
	Targets []string   // nodes, hosts, zones or the words above
	Sides   [][]string // likewise
	Group   string     // the first group unless set

	For     time.Duration
	By      time.Duration
	Network Network
	DNS     DNS
	Command string
	Boot    Boot
	Future  uint64 `json:",omitempty"` // the number that Reseed takes
}

// Ends gives the sides of a step that SplitsNetwork: those of a partition, or the two ends of a cut.
func (s *Step) Ends() [][]string {
	if len(s.Targets) == 2 {
		return [][]string{s.Targets[:1], s.Targets[1:]}
	}
	return s.Sides
}

// Trigger sets a step off After an event that matches. Empty fields match anything.
type Trigger struct {
	Event   string
	Node    string
	Subject string
	After   time.Duration
}

// Boot says what differs when a process starts again.
type Boot struct {
	WipeDisk       bool     // disk: wiped. The data and the rewritten config are gone
	OriginalConfig bool     // config: original. The data stays
	Set            Settings // edits to the config. replicaof takes a node, current-master or "no one"
	MyID           string   // "new", or the sentinel whose id to copy
	Address        string   // "new", or the node whose address to take; that node leaves
	// Watch is what a start script writes into a sentinel's file. No scenario file can give it.
	Watch *WatchEdit
}

// WatchEdit replaces a group's monitor line, if it gives one, and adds to the nodes that the group lists.
type WatchEdit struct {
	Group string
	SavedState
}

// Fresh is the value of Boot.MyID and Boot.Address that asks for one never used before.
const Fresh = "new"
