package sentinel

// Host does a sentinel's I/O. No method may call back into the sentinel: whatever comes of a Dial
// or a Send is reported later, through the Conn.
type Host interface {
	// Dial starts a connection and returns at once. Replies and its end are reported to conn.
	Dial(to Addr, conn *Conn) Socket
	// Resolve turns an IP address or, if names is set, a host name into an IP address. If it
	// blocks, it reports that to Sentinel.Blocked.
	Resolve(host string, names bool) (ip string, ok bool)
	// Save rewrites the config file and reports success. The sentinel owns config, and changes it
	// only just before a Save.
	Save(config *Config) bool
	// Emit logs and publishes an event. The host may keep it.
	Emit(event *Event)
	// RunScript is asked to run a notification or client-reconfig script.
	RunScript(path string, args []string)
	// Exit ends the process, for SENTINEL SIMULATE-FAILURE. The host drops whatever the sentinel
	// does in the rest of the current call, and what that call had queued.
	Exit()
	// Random returns 64 random bits.
	Random() uint64
}

// Socket is a connection that the host has dialled.
type Socket interface {
	// Send queues a request. It leaves once the sentinel has returned to the host and the connection
	// is established. Every request gets one Reply, in order.
	Send(request Request)
	// Close discards what has not left. Nothing more is reported for the connection.
	Close()
	// LocalIP is this end's address.
	LocalIP() string
}

// RequestKind says which commands a Request stands for.
type RequestKind uint8

// The requests.
const (
	Greet       RequestKind = iota + 1 // AUTH if there is a password, and CLIENT SETNAME
	Ping                               // PING
	GetInfo                            // INFO
	Publish                            // PUBLISH __sentinel__:hello
	Subscribe                          // SUBSCRIBE __sentinel__:hello; messages then go to Conn.Hello
	AskPeer                            // SENTINEL is-master-down-by-addr
	ChangeRole                         // MULTI, SLAVEOF, CONFIG REWRITE, CLIENT KILL twice, EXEC
	KillScript                         // SCRIPT KILL
	HandOver                           // Valkey: MULTI, CLIENT PAUSE WRITE, FAILOVER TO, EXEC
	DropClients                        // Valkey: MULTI, CONFIG REWRITE, CLIENT KILL twice, CLIENT UNPAUSE, EXEC
)

// Request is a command, or a pipeline that is answered as one. What it points to never changes.
type Request struct {
	Kind  RequestKind
	Hello *Hello // Publish
	Args  *Args  // nil if the request has no arguments and no command is renamed
}

// Args are a request's arguments.
type Args struct {
	Auth    Credentials // Greet
	Name    string      // Greet: "cmd" or "pubsub"
	Ask     Ask         // AskPeer
	Target  Addr        // ChangeRole: the master to follow, zero for NO ONE. HandOver: the replica
	Timeout Millis      // HandOver
	Renames Renames
}

// Status sorts replies as Sentinel does.
type Status uint8

// The statuses.
const (
	OK         Status = iota // any reply that is no error
	Loading                  // -LOADING
	MasterDown               // -MASTERDOWN
	Busy                     // -BUSY
	Failed                   // any other error
)

// Reply answers a Request. The sentinel keeps nothing that it points to.
type Reply struct {
	Status Status
	Info   *Info   // GetInfo
	Answer *Answer // AskPeer
}

// Hello is the message by which sentinels find each other and spread a configuration.
type Hello struct {
	From         Addr
	ID           ID
	CurrentEpoch int64
	Group        string
	Master       Addr
	ConfigEpoch  int64
}

// Ask asks a peer whether the master is down and, if Candidate is set, for its vote.
type Ask struct {
	Master    Addr
	Epoch     int64
	Candidate ID
}

// Answer is the reply to an Ask.
type Answer struct {
	Down      bool
	Vote      ID
	VoteEpoch int64
}

// Info holds the fields of an INFO reply that Sentinel reads.
type Info struct {
	RunID       ID
	Role        Role
	Replicas    []Addr
	HandingOver bool // master_failover_state is other than no-failover
	CanHandOver bool // there is a master_failover_state field

	// The rest is present on a replica only.
	Master          Addr
	LinkUp          bool
	LinkDownSeconds int64 // 0 while the link is up, -1 if it never was
	Offset          int64
	Priority        int
	Announced       bool
}
