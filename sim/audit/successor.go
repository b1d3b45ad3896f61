package audit

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// A replica is the next master, so a setting that only it has, or lacks, matters one failover later.

// successorFailures lists the failures of each replica that may be promoted and is set up unlike the
// master, in the deployment in which it has become the master.
func successorFailures(d *deployment) (all []failure) {
	seen := []scenarios.Settings{asMaster(d.master)}
	for _, replica := range d.replicas {
		settings := asMaster(replica)
		if replica.Data.ReplicaPriority == 0 || slices.ContainsFunc(seen, func(other scenarios.Settings) bool { return maps.Equal(other, settings) }) {
			continue
		}
		seen = append(seen, settings)
		next, err := d.with(set(isData, "data-size", strconv.FormatInt(d.master.Data.DataSize, 10)),
			set(isData, "replicaof", unset), set(isSentinel, "monitor", unset), set(isSentinel, "known-replica", unset), promote(replica.Name))
		if err != nil {
			continue // it only leaves out settings, so this does not happen
		}
		for _, fault := range []Fault{Crash, Restart, Cut} {
			all = append(all, failure{in: next, fault: fault, targets: []string{replica.Name}, nodes: next.masters, successor: true})
		}
	}
	return all
}

// asMaster leaves out of a node's settings those that only say where it is, or count only for a replica.
func asMaster(n *scenarios.Node) scenarios.Settings {
	settings := maps.Clone(n.Settings)
	maps.DeleteFunc(settings, func(name, _ string) bool {
		return strings.HasPrefix(name, "replica") || slices.Contains([]string{"bind", "port", "tls-port", "masterauth", "masteruser", "data-size"}, name)
	})
	return settings
}

func promote(name string) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		if len(s.Groups) > 0 {
			s.Groups[0].Master = name
		} else {
			s.Cluster.Master = name
		}
		master := d.all[slices.Index(d.all.names(), name)]
		arrange(s, slices.Insert(d.all.without(master), 0, master))
	}
}

// outcomeOf finds a failure of another study in this one, or nil. A successor that is now like the master fares as that does.
func (s *study) outcomeOf(f failure) *outcome {
	if o := s.byKey[f.key()]; o != nil || !f.successor && !f.slowLookups {
		return o
	}
	return s.byKey[failure{fault: f.fault, targets: []string{s.master.Name}}.key()]
}
