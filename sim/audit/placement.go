package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/layout"
)

// placing makes a remedy of a change that says what it did. It is tried on a copy to learn that.
func placing(d *deployment, change func(*layout.Layout) []string) remedy {
	return remedy{text: strings.Join(change(d.Clone()), ", "), apply: func(l *layout.Layout) { change(l) }}
}

func addSentinels(d *deployment, total int) remedy {
	added := placing(d, func(l *layout.Layout) []string {
		var done []string
		for len(l.WithRole(layout.Sentinel)) < total {
			node := add(l, newcomer(l.WithRole(layout.Sentinel)[0]), "s")
			done = append(done, fmt.Sprintf("add sentinel %s on %s", node.Name, place(l, node)))
		}
		return done
	})
	if d.quorum == majorityOf(total) {
		return added
	}
	return added.and(setQuorum(majorityOf(total)))
}

func addReplica(d *deployment) remedy {
	return placing(d, func(l *layout.Layout) []string {
		nodes := l.WithRole(layout.Master, layout.Replica)
		like := newcomer(nodes[len(nodes)-1])
		like.Role = layout.Replica
		node := add(l, like, "r")
		return []string{fmt.Sprintf("add replica %s on %s", shortNames(node)[0], place(l, node))}
	})
}

// newcomer is a node with the settings of another, less those that belong to that one alone.
func newcomer(like *layout.Node) layout.Node {
	node := like.Clone()
	maps.DeleteFunc(node.Settings, func(name, _ string) bool {
		return strings.Contains(name, "announce-ip") || slices.Contains([]string{"myid", "stale-sentinels", "replica-priority", "replicaof"}, name)
	})
	return *node
}

// spreadSentinels moves sentinels until no host or zone holds so many that the rest have no majority.
func spreadSentinels(d *deployment) remedy {
	most := max(1, len(d.sentinels)-majorityOf(len(d.sentinels)))
	return placing(d, func(l *layout.Layout) []string { return thinOut(l, l.WithRole(layout.Sentinel), most) })
}

// moveReplicas gives each data node a host of its own, and a zone of its own if there are zones.
func moveReplicas(d *deployment) remedy {
	return placing(d, func(l *layout.Layout) []string { return thinOut(l, l.WithRole(layout.Master, layout.Replica), 1) })
}

// thinOut moves those of the nodes that are beyond the most that one place may hold.
func thinOut(l *layout.Layout, nodes []*layout.Node, most int) []string {
	var done []string
	for i, node := range nodes {
		sharing := 0
		for _, earlier := range nodes[:i] {
			if together(earlier, node) {
				sharing++
			}
		}
		if sharing >= most {
			done = append(done, fmt.Sprintf("move %s to %s", shortNames(node)[0], place(l, node)))
		}
	}
	return done
}

func together(a, b *layout.Node) bool { return a.Host == b.Host || a.Zone != "" && a.Zone == b.Zone }

// place puts a node where there is no other of its kind: on a host that is there already if one
// will do, and otherwise on a new one. It says where.
func place(l *layout.Layout, node *layout.Node) string {
	others := slices.DeleteFunc(servers(l), func(n *layout.Node) bool { return n == node })
	rivals := slices.DeleteFunc(slices.Clone(others), func(n *layout.Node) bool { return n.HoldsData() != node.HoldsData() })
	free := slices.IndexFunc(others, func(n *layout.Node) bool {
		return !slices.ContainsFunc(rivals, func(rival *layout.Node) bool { return together(rival, n) })
	})
	if free >= 0 && others[free].Host != others[free].Name {
		node.Host, node.Zone = others[free].Host, others[free].Zone
		return "host " + node.Host
	}
	node.Host = freeName(l, "new")
	where := "a new host (" + node.Host + ")"
	switch {
	case free >= 0 && others[free].Zone != "":
		node.Zone = others[free].Zone
		where += " in zone " + node.Zone
	case len(layout.ByZone(others)) > 0:
		node.Zone = freeName(l, "new-zone")
		where += " in a new zone"
	}
	return where
}
