package scenarios

import (
	"sort"
	"strings"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// Plan is a checked scenario with every default filled in. Nothing changes it, so runs may share it.
type Plan struct {
	Scenario *Scenario // what it was made from; steps, expectations and the network are read there
	Seed     uint64
	Version  sentinel.Version
	Quality  PathQuality // of a path that nothing overrides
	Groups   []GroupPlan
	Nodes    []Node // group by group the master and its replicas, then sentinels, then clients
	// Members gives the indexes in Nodes that the name of a node, pod, workload, host or zone stands for.
	Members   map[string][]int
	Workloads []WorkloadPlan

	hasMasterNames bool // some group has a master-name
}

// MarshalText gives the plan's scenario, in which labels stand for the passwords.
func (p *Plan) MarshalText() ([]byte, error) { return p.Scenario.Marshal(nil), nil }

// UnmarshalText reads a scenario and resolves it.
func (p *Plan) UnmarshalText(text []byte) error {
	scenario, err := Parse("its scenario", text)
	if err != nil {
		return err
	}
	plan, err := scenario.Resolve()
	if err == nil {
		*p = *plan
	}
	return err
}

// GroupPlan lists a group's nodes, as indexes in Plan.Nodes.
type GroupPlan struct {
	Name       string
	MasterName string // what its sentinels and clients call it. Two groups may share one
	Master     int
	Replicas   []int
	Clients    []int
}

// Node is one process, with an address of its own. Exactly one of Data, Sentinel and Client is set.
type Node struct {
	Name   string
	Pod    string // empty if it is in no workload
	Host   string // its pod's name, or else its own, if it was put on none
	Zone   string
	Group  int  // index in Plan.Groups; -1 for a sentinel
	Absent bool // until a join step
	// Settings are those given for this node, merged and under their current names. For a sentinel,
	// those of one group are in its Watch.
	Settings Settings

	Data     *DataConfig
	Sentinel *SentinelConfig
	Client   *ClientConfig
}

// SentinelConfig is a sentinel's config file before its first start. AnnounceIP is the name of a
// node, which stands for that node's address, or any other text, which leads nowhere.
type SentinelConfig struct {
	sentinel.Options
	MyID           string        // myid. Any word: sentinels with the same one share an id. Empty: one is drawn
	StaleSentinels int           // stale-sentinels: known-sentinel lines, in each group, for peers that are gone
	SaveTime       time.Duration // save-time: how long a config rewrite blocks the process
	Watches        []Watch       // in the order of the groups
}

// Watch is a sentinel's settings for one group.
type Watch struct {
	Group int // index in Plan.Groups
	sentinel.GroupOptions
	SavedState
	Settings Settings
}

// DataConfig is a data node's config file, less its replicaof line. Fields are named for their
// directives. Copies may share the slice and the map: Set replaces them.
type DataConfig struct {
	sentinel.Access
	Hz                    int
	ReplTimeout           time.Duration
	ReplPingPeriod        int // seconds
	BacklogSize           int64
	BacklogTTL            time.Duration // 0: never
	DisklessSync          bool
	DisklessSyncDelay     time.Duration
	DisklessMaxReplicas   int
	ReplicaPriority       int
	ReplicaReadOnly       bool
	ServeStaleData        bool
	ReplicaAnnounced      bool
	AnnounceIP            string // replica-announce-ip, read as in SentinelConfig
	AnnouncePort          int
	MinReplicasToWrite    int
	MinReplicasMaxLag     time.Duration
	Save                  []SavePoint
	AppendOnly            bool
	AppendFsync           Fsync
	StopWritesOnSaveError bool
	TCPKeepalive          time.Duration // 0: off
	BusyReplyThreshold    time.Duration // 0: off
	ShutdownTimeout       time.Duration
	ReplicaBufferLimit    BufferLimit // client-output-buffer-limit replica
	RequirePass           string
	MaxMemory             int64 // 0: no limit
	MaxMemoryPolicy       string
	DisklessLoad          DisklessLoad
	RDBChannel            bool // repl-rdb-channel, or Valkey's dual-channel-replication-enabled
	MasterUser            string
	MasterAuth            string
	Renames               sentinel.Renames // rename-command; to "" removes the command

	// The rest describe the machine and the data, and are no directives of Redis.
	ReplicaOf      string // replicaof in the original file: a node or "no one". Empty: as the cluster says
	ReplicaOfPort  int    // 0: the master's port that suits this node
	ConfigWritable bool   // config-writable: whether CONFIG REWRITE works. Yes unless set
	DataSize       int64  // data-size: bytes held at time 0, besides the clients' writes
	LoadRate       int64  // load-rate: bytes a second, loading a snapshot
	SyncRate       int64  // sync-rate: bytes a second, writing and sending a snapshot
}

// MaxMemoryEvicts reports whether a full node makes room for a write. The clients' keys never expire,
// so a volatile policy finds nothing to evict.
func (c *DataConfig) MaxMemoryEvicts() bool { return strings.HasPrefix(c.MaxMemoryPolicy, "allkeys-") }

// DisklessLoad is a value of repl-diskless-load.
type DisklessLoad uint8

// The values of repl-diskless-load.
const (
	LoadDisabled DisklessLoad = iota
	LoadOnEmptyDB
	LoadSwapDB
	LoadFlushFirst // flushdb, or Valkey's flush-before-load
)

// SavePoint is one pair of the save directive.
type SavePoint struct {
	After   time.Duration
	Changes int64
}

// Fsync is a value of appendfsync.
type Fsync uint8

// The values of appendfsync.
const (
	FsyncEverySecond Fsync = iota
	FsyncAlways
	FsyncNever
)

// BufferLimit is one class of client-output-buffer-limit. A size of 0 is no limit.
type BufferLimit struct {
	Hard, Soft int64
	SoftFor    time.Duration
}

// Watch gives a sentinel's settings for a group. It is nil if the node is no sentinel, or does not watch the group.
func (n *Node) Watch(group int) *Watch {
	if n.Sentinel == nil {
		return nil
	}
	watches := n.Sentinel.Watches
	i, found := sort.Find(len(watches), func(i int) int { return group - watches[i].Group })
	if !found {
		return nil
	}
	return &watches[i]
}
