package node

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
)

// sentinelDisk is a sentinel's config file.
type sentinelDisk struct {
	original  *sentinel.Config
	config    *sentinel.Config // the running sentinel's own copy, once it has saved
	lastSaved bool             // it is what the sentinel last wrote
}

// Reset puts the original config file in place. That does not depend on the seed.
func (s *Sentinel) Reset() {
	if s.original == nil {
		s.original = s.Names.SentinelConfig(s.Index)
	}
	s.state, s.config, s.lastSaved = nil, s.original, false
}

// SentinelConfig is a sentinel's config file before its first start.
func (n *Names) SentinelConfig(node int) *sentinel.Config {
	planned := n.plan.Nodes[node].Sentinel
	config := &sentinel.Config{Options: planned.Options}
	config.AnnounceIP = n.Announced(node, config.AnnounceIP)
	if planned.MyID != "" {
		config.ID = idCalled(planned.MyID)
	}
	var stale []sentinel.Instance
	for i := range planned.StaleSentinels {
		// This block of addresses is reserved for examples, and no node is given one.
		addr := sentinel.Addr{Host: n.Host(fmt.Sprintf("192.0.2.%d", i%250+1)), Port: SentinelPort + i/250}
		stale = append(stale, sentinel.Instance{Role: sentinel.Peer, Addr: addr, ID: idCalled(addr.String())})
	}
	for _, watch := range planned.Watches {
		group := &n.plan.Groups[watch.Group]
		saved := sentinel.GroupConfig{Name: group.MasterName, GroupOptions: watch.GroupOptions, Peers: slices.Clip(stale)}
		watch.Monitor.Host = cmp.Or(watch.Monitor.Host, n.plan.Nodes[group.Master].Name)
		n.addLines(&saved, &watch.SavedState, planned.TLSReplication)
		config.Groups = append(config.Groups, saved)
	}
	return config
}

// addLines writes monitor, known-replica and known-sentinel lines. Like a script, it leaves out what is there already.
func (n *Names) addLines(saved *sentinel.GroupConfig, lines *scenarios.SavedState, tls bool) {
	listed := *saved
	if lines.Monitor.Host != "" {
		saved.Master = n.Endpoint(lines.Monitor, tls, DataPort)
	}
	for _, known := range lines.KnownReplicas {
		if addr := n.Endpoint(known, tls, DataPort); !slices.Contains(listed.Replicas, addr) {
			saved.Replicas = append(saved.Replicas, addr)
		}
	}
	for _, known := range lines.KnownSentinels {
		addr := n.Endpoint(known, tls, SentinelPort)
		id := idCalled(cmp.Or(known.ID, addr.String()))
		if !slices.ContainsFunc(listed.Peers, func(peer sentinel.Instance) bool { return peer.ID == id }) {
			saved.Peers = append(saved.Peers, sentinel.Instance{Role: sentinel.Peer, Addr: addr, ID: id})
		}
	}
}

// SavedMaster is the address in a group's monitor line; zero if there is none.
func (s *Sentinel) SavedMaster(group string) sentinel.Addr {
	for i := range s.config.Groups {
		if saved := &s.config.Groups[i]; saved.Name == group {
			return saved.Master
		}
	}
	return sentinel.Addr{}
}

// Endpoint reads an address as a scenario gives it, for a caller who speaks TLS or does not. The usual
// port is for a host that is no server.
func (n *Names) Endpoint(e scenarios.Endpoint, tls bool, usualPort int) sentinel.Addr {
	if i, ok := n.Index(e.Host); ok && n.plan.Nodes[i].Access() != nil {
		e.Port = cmp.Or(e.Port, n.plan.Nodes[i].Access().PortFor(tls))
	}
	return sentinel.Addr{Host: n.Host(e.Host), Port: cmp.Or(e.Port, usualPort)}
}

func idCalled(label string) sentinel.ID {
	if id, ok := sentinel.ParseID(label); ok && !id.IsZero() {
		return id
	}
	stream := random.New(0, label)
	return sentinel.NewID(stream.Uint64)
}

// SavedID is the myid line of the config file; zero before the first start.
func (s *Sentinel) SavedID() sentinel.ID { return s.config.ID }

// Prepare changes the config file before a start. copied is the sentinel whose id to take, or nil.
func (s *Sentinel) Prepare(boot *scenarios.Boot, copied *Sentinel) {
	if boot.WipeDisk || boot.OriginalConfig {
		s.config, s.lastSaved = s.original, false
	}
	s.lastSaved = s.lastSaved && (boot.Watch == nil || boot.Watch.Monitor.Host == "")
	config := s.config.Clone()
	if copied != nil {
		config.ID = copied.SavedID()
	}
	s.Names.EditSentinel(s.Index, &config, boot)
	s.config = &config
}

// EditSentinel changes a sentinel's config file as a step says, but for copying another's id.
func (n *Names) EditSentinel(node int, config *sentinel.Config, boot *scenarios.Boot) {
	if boot.MyID == scenarios.Fresh {
		config.ID = sentinel.ID{}
	}
	for i := range config.Groups {
		if boot.Watch != nil && boot.Watch.Group == config.Groups[i].Name {
			n.addLines(&config.Groups[i], &boot.Watch.SavedState, config.TLSReplication)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(boot.Set)) {
		// A step for a whole host also holds the data nodes' edits.
		if scenarios.EditSentinel(config, name, boot.Set[name]) == nil && name == "announce-ip" {
			config.AnnounceIP = n.Announced(node, config.AnnounceIP)
		}
	}
}

// FailDisk makes saves fail for a while.
func (s *Sentinel) FailDisk(length clock.Time) {
	// The sentinel goes on changing its own copy, which from now on is not what the disk holds.
	config := s.config.Clone()
	s.config = &config
	s.Machine.FailDisk(length)
}

// Save implements sentinel.Host.
func (s *Sentinel) Save(config *sentinel.Config) bool {
	ok := s.diskWorks()
	s.Checker.Saved(s.Index, s.Now().Duration(), ok)
	if !ok {
		s.Note(record.Entry{Kind: record.ConfigUnsaved})
		return false
	}
	s.config, s.lastSaved = config, true
	s.Note(record.Entry{Kind: record.ConfigSaved})
	if s.Now() >= 0 {
		s.blockedFor += clock.Of(s.Node.Sentinel.SaveTime)
	}
	return true
}
