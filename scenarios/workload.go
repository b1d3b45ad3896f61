package scenarios

import (
	"slices"
	"time"
)

// Workload is a set of alike pods, whose containers are nodes of the scenario. Fields are named as in
// Kubernetes where it has them. What is left empty comes from the chart, or else is the default.
type Workload struct {
	Name  string
	Kind  string
	Chart string
	Pods  [][]string // the containers of each, by ordinal. None: data nodes paired with sentinels

	PodManagementPolicy           string
	UpdateStrategy                string
	MinReadySeconds               *int
	TerminationGracePeriodSeconds *int
	MaxUnavailable                *int  // of its disruption budget
	PublishNotReadyAddresses      *bool // of its headless Service
	StableAddress                 *bool // each pod is known by the address of a Service of its own
	SpareHosts                    *bool // a pod whose host is drained or lost can go to another
	StartTime                     *time.Duration
	RestartPolicy                 string

	Redis, Sentinel Container
	Scripts         Scripts
}

// Container is how the data node, or the sentinel, of each pod is run.
type Container struct {
	Storage                                     string
	StartupProbe, LivenessProbe, ReadinessProbe Probe
	PreStop                                     string
	PreStopSeconds                              *int // how long the hook sleeps, or waits at most
}

// Probe is one of the kubelet's checks on a container.
type Probe struct {
	Check               string
	InitialDelaySeconds *int
	PeriodSeconds       int
	TimeoutSeconds      int
	SuccessThreshold    int
	FailureThreshold    int
}

// Scripts says what the scripts in a pod do.
type Scripts struct {
	Master               string // whom a starting pod takes for master
	Fallback             string // and whom if no sentinel answers
	InitContainer        *bool  // that is settled once for the pod, not at each start of a container
	SentinelID           string
	Peers                string // whom a starting sentinel knows
	ResetPeers           *bool  // a starting sentinel first sends SENTINEL RESET to the others
	PreStopAsks          string
	SplitBrainFixSeconds *int // how often a sidecar compares the data node's role with what the sentinels say
}

// The kinds of workload.
const (
	StatefulSet    = "StatefulSet"
	Deployment     = "Deployment"
	PlainContainer = "Container" // as in a compose file
)

// The values of podManagementPolicy, updateStrategy and restartPolicy.
const (
	OrderedReady = "OrderedReady"
	Parallel     = "Parallel"

	RollingUpdate = "RollingUpdate"
	OnDelete      = "OnDelete"
	Recreate      = "Recreate"

	RestartAlways    = "always"
	RestartOnFailure = "on-failure"
	RestartNever     = "no"
)

// None is the storage, probe, hook or list of peers that there is not.
const None = "none"

// The values of storage, besides None.
const (
	Claim    = "claim"    // outlives the pod
	EmptyDir = "emptyDir" // outlives the container
)

// The checks of a probe, besides None.
const (
	CheckTCP           = "tcp"             // the port is open
	CheckReply         = "reply"           // PING gets any reply
	CheckPing          = "ping"            // PONG
	CheckPingOrLoading = "ping-or-loading" // PONG or LOADING
	CheckAlive         = "alive"           // PONG, LOADING or MASTERDOWN
	CheckSynced        = "synced"          // PONG, from a master or from a replica whose link is up
)

// The values of preStop, besides None. All but PreStopSleep act only in the master's pod.
const (
	PreStopSleep                = "sleep"
	PreStopWait                 = "wait"                   // until a sentinel names another master
	PreStopFailover             = "failover"               // SENTINEL FAILOVER, then wait
	PreStopPauseAndFailover     = "pause-and-failover"     // CLIENT PAUSE WRITE first
	PreStopFailoverUntilReplica = "failover-until-replica" // SENTINEL FAILOVER, then wait until the data node is demoted
)

// The values of the settings in Scripts.
const (
	MasterFromConfig   = "config"       // its config file, as it was last rewritten if that is kept
	MasterFromOriginal = "original"     // its config file, copied anew
	MasterAsk          = "ask"          // whom a sentinel names
	MasterAskOrExit    = "ask-or-exit"  // and it exits if that one does not answer
	MasterAskAndPing   = "ask-and-ping" // and it forces a failover if that one does not answer

	FallbackFirstPod = "first-pod"
	FallbackSelf     = "self" // unless its sentinel has saved another

	Saved       = "saved"  // of sentinelId and peers: what its config file holds, if that is kept
	FixedID     = "fixed"  // an id that goes with the pod's name
	PeersListed = "listed" // every pod whose name resolves

	AskOwnSentinel = "own-sentinel"
	AskService     = "service"
)

// Asks reports whether a starting pod asks the sentinels who the master is.
func (s *Scripts) Asks() bool { return s.Master != MasterFromConfig && s.Master != MasterFromOriginal }

// WorkloadPlan is a workload with nothing left empty.
type WorkloadPlan struct {
	Workload
	Members []PodPlan
}

// PodPlan is one pod.
type PodPlan struct {
	Name       string
	Containers []int // indexes in Plan.Nodes
}

// ContainerOf gives the settings for a node that is in one of the workload's pods.
func (w *Workload) ContainerOf(node *Node) *Container {
	if node.Data != nil {
		return &w.Redis
	}
	return &w.Sentinel
}

// WorkloadOf gives the workload that runs a node, or nil.
func (p *Plan) WorkloadOf(node *Node) *WorkloadPlan {
	for i := range p.Workloads {
		if slices.ContainsFunc(p.Workloads[i].Members, func(pod PodPlan) bool { return pod.Name == node.Pod }) {
			return &p.Workloads[i]
		}
	}
	return nil
}
