// Package scenarios describes what to simulate. A Scenario mirrors a scenario file and can be read
// from one, built in code, changed and written back. Resolve checks it, fills in the defaults and
// gives the Plan that a simulator, or a set of real servers, runs.
package scenarios

import "time"

// Scenario is a cluster, what happens to it, and what should come of that. Only Duration is required.
type Scenario struct {
	Name        string
	Description string
	Seed        *uint64 // nil: 1
	Duration    time.Duration
	Version     string // redis-8 (the default), redis-7, redis-6.2 or valkey
	ColdStart   bool   // start: cold. Every process starts at time 0 and knows only the master's address

	Cluster Cluster
	Groups  []Group // none: one group, mymaster, made from Cluster
	Hosts   []Place // a node on no host has one to itself
	Zones   []Place // of hosts or nodes

	Workloads []Workload // a node in none is started and stopped by steps alone

	Sentinel Settings            // for every sentinel
	Redis    Settings            // for every data node
	Client   Settings            // for every client
	Nodes    map[string]Settings // overrides, by node

	Network Network
	DNS     *DNS // if set, nodes know each other by name, not by IP address

	Steps  []Step
	Expect Expect
	Replay *Replay

	source *source // where each part stood in the file, if there was one
}

// Settings are directives or client settings by name. A value is spelled as in a Redis config file.
type Settings map[string]string

// Cluster lists the nodes. With Groups, its Replicas and Clients are each group's default.
type Cluster struct {
	Master    string // m1
	Replicas  *Nodes // 2
	Sentinels *Nodes // 3
	Clients   *Nodes // none
}

// Nodes is a number of nodes with default names, or a list of names.
type Nodes struct {
	Count int
	Names []string
}

// Count is n nodes with default names.
func Count(n int) *Nodes { return &Nodes{Count: n} }

// Named is nodes with these names.
func Named(names ...string) *Nodes { return &Nodes{Names: names} }

// Group is one monitored master with its replicas and clients. Their default names are NAME-m1,
// NAME-r1.. and NAME-c1...
type Group struct {
	Name     string
	Count    int // if above 0: that many alike groups, NAME1, NAME2...
	Master   string
	Replicas *Nodes
	Clients  *Nodes
	// MasterName is the name in the monitor line, if that is not Name. Groups with no sentinel in common may share one.
	MasterName string

	Sentinel  Settings            // for this group on every sentinel
	Redis     Settings            // for this group's data nodes
	Client    Settings            // for this group's clients
	Overrides map[string]Settings // for this group, by sentinel
	WatchedBy []string            // none: every sentinel
}

// Place is a host or a zone, and what is in it.
type Place struct {
	Name    string
	Members []string
}

// Network is the quality of the paths between nodes. Later parts override earlier ones.
type Network struct {
	Quality
	CrossZone Quality // between nodes in different zones
	Links     []Link
	// SynLinearTimeouts is Linux's tcp_syn_linear_timeouts: 4 unless set, 0 before kernel 6.5.
	SynLinearTimeouts *int
}

// Quality describes a path. What is nil stays as it was.
type Quality struct {
	Latency *time.Duration // one way
	Jitter  *time.Duration // a uniform 0..Jitter more for each packet
	Loss    *float64       // the chance that a packet is dropped
}

// Link sets the quality, both ways, between two nodes, hosts or zones.
type Link struct {
	Between [2]string
	Quality
}

// DNS is how host names resolve. A look-up blocks the process that makes it. What is nil stays as
// it was; at first, look-ups take no time and all succeed.
type DNS struct {
	Lookup       *time.Duration // lookup-time
	FailedLookup *time.Duration // failure-time
	Fail         *[]string      // the nodes whose names do not resolve, besides those that have left
}

// Replay marks a saved run, so that a later one can tell whether it is the same.
type Replay struct {
	Model  int
	Digest string
}
