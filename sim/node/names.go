package node

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
)

// Names hands out addresses, and is the DNS in which each node's name stands for its address.
type Names struct {
	// Replace, if set, gives the host to use in place of one that is no node's.
	Replace func(host string) string

	plan      *scenarios.Plan
	byName    map[string]int
	lastFound int
	pool      []string // addresses, in the order in which they are handed out
	used      int
	nodes     []listing
	lastOwner map[string]int // by IP address
	services  map[string]func() string

	lookupTime, failureTime clock.Time
}

type listing struct {
	ip      string
	listed  bool // the node is present
	failing bool

	service         string // in front of it
	unnamed, closed bool   // by a Service that follows its readiness
}

// NewNames returns the names of a plan's nodes.
func NewNames(plan *scenarios.Plan) *Names {
	n := &Names{plan: plan, byName: map[string]int{}, lastOwner: map[string]int{}}
	for i := range plan.Nodes {
		n.byName[plan.Nodes[i].Name] = i
	}
	n.nodes = make([]listing, len(plan.Nodes))
	return n
}

// Reset gives each node its first address.
func (n *Names) Reset() {
	n.used, n.lookupTime, n.failureTime = 0, 0, 0
	clear(n.lastOwner)
	for i := range n.nodes {
		n.nodes[i] = listing{listed: !n.plan.Nodes[i].Absent}
		n.Move(i, n.Unused())
	}
}

// Unused returns an address that no node has had in this run.
func (n *Names) Unused() string {
	if n.used == len(n.pool) {
		n.pool = append(n.pool, fmt.Sprintf("10.%d.%d.%d", n.used/250/256, n.used/250%256, n.used%250+1))
	}
	n.used++
	return n.pool[n.used-1]
}

// Move gives a node another address.
func (n *Names) Move(node int, ip string) { n.nodes[node].ip, n.lastOwner[ip] = ip, node }

// SetListed says whether a node is present, so that its name resolves.
func (n *Names) SetListed(node int, listed bool) { n.nodes[node].listed = listed }

// Listed reports whether a node is present.
func (n *Names) Listed(node int) bool { return n.nodes[node].listed }

// Configure changes how look-ups go.
func (n *Names) Configure(dns scenarios.DNS) {
	if dns.Lookup != nil {
		n.lookupTime = clock.Of(*dns.Lookup)
	}
	if dns.FailedLookup != nil {
		n.failureTime = clock.Of(*dns.FailedLookup)
	}
	if dns.Fail == nil {
		return
	}
	for i := range n.nodes {
		n.nodes[i].failing = false
	}
	for _, name := range *dns.Fail {
		for _, i := range n.plan.Members[name] {
			n.nodes[i].failing = true
		}
	}
}

// Index finds a node by name.
func (n *Names) Index(name string) (int, bool) {
	i, ok := n.byName[name]
	return i, ok
}

// indexAgain is Index for a name that is often the last one: all who hear a hello look up its sender.
func (n *Names) indexAgain(name string) (i int, ok bool) {
	if n.plan.Nodes[n.lastFound].Name == name {
		return n.lastFound, true
	} else if i, ok = n.byName[name]; ok {
		n.lastFound = i
	}
	return i, ok
}

// IP is a node's current address.
func (n *Names) IP(node int) string { return n.nodes[node].ip }

// InUse reports whether nodes know each other by name.
func (n *Names) InUse() bool { return n.plan.Scenario.DNS != nil }

// Addr is how a config file written now would refer to a node.
func (n *Names) Addr(node int) sentinel.Addr {
	addr := sentinel.Addr{Host: n.nodes[node].ip, Port: n.port(node)}
	if n.InUse() {
		addr.Host = n.plan.Nodes[node].Name
	}
	return addr
}

// port is the one that a node announces.
func (n *Names) port(node int) int {
	if access := n.plan.Nodes[node].Access(); access != nil {
		return cmp.Or(access.PortFor(access.TLSReplication), DataPort)
	}
	return DataPort
}

// Host reads a host as a scenario gives it, where a node's name stands for that node's address.
func (n *Names) Host(text string) string {
	if i, ok := n.byName[text]; ok {
		return n.Addr(i).Host
	}
	if n.Replace != nil && text != "" {
		return n.Replace(text)
	}
	return text
}

// Announced reads a node's announce-ip or replica-announce-ip. Empty stands for the address of each connection.
func (n *Names) Announced(node int, setting string) string {
	if setting == "" && n.InUse() {
		return n.plan.Nodes[node].Name
	}
	return n.Host(setting)
}

// IsName reports whether a host needs looking up.
func (n *Names) IsName(host string) bool {
	if _, ok := n.lastOwner[host]; ok {
		return false
	}
	if _, ok := n.byName[host]; ok {
		return true
	}
	_, err := netip.ParseAddr(host)
	return err != nil
}

// Resolve turns a host into an IP address, and tells how long that blocks the caller.
func (n *Names) Resolve(host string) (ip string, ok bool, took clock.Time) {
	if i, known := n.indexAgain(host); known && n.nodes[i].listed && !n.nodes[i].failing && !n.nodes[i].unnamed {
		return n.nodes[i].ip, true, n.lookupTime
	}
	if !n.IsName(host) {
		return host, true, 0
	}
	if pick := n.services[host]; pick != nil {
		return pick(), true, n.lookupTime
	}
	return "", false, n.failureTime
}

// Resolves reports whether a look-up of the host would succeed now.
func (n *Names) Resolves(host string) bool {
	_, ok, _ := n.Resolve(host)
	return ok
}

// Owner is the node that an address belongs to, or last did; network.Nobody if there is none.
func (n *Names) Owner(addr sentinel.Addr) int {
	i, ok := n.lastOwner[addr.Host]
	if !ok {
		i, ok = n.byName[addr.Host]
	}
	if !ok {
		return network.Nobody
	}
	return i
}

// Name is the name of an address's owner, or else the address as text.
func (n *Names) Name(addr sentinel.Addr) string {
	if i := n.Owner(addr); i != network.Nobody {
		return n.plan.Nodes[i].Name
	}
	return addr.String()
}

// All maps every address that a node has had, and every name, to the node.
func (n *Names) All() map[sentinel.Addr]string {
	all := map[sentinel.Addr]string{}
	for _, hosts := range []map[string]int{n.lastOwner, n.byName} {
		for host, i := range hosts {
			all[sentinel.Addr{Host: host, Port: n.port(i)}] = n.plan.Nodes[i].Name
			if access := n.plan.Nodes[i].Access(); access != nil && access.Port != 0 && access.TLSPort != 0 {
				all[sentinel.Addr{Host: host, Port: access.PortFor(!access.TLSReplication)}] = n.plan.Nodes[i].Name
			}
		}
	}
	return all
}
