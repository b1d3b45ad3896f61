package audit

import (
	"fmt"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
)

func addSentinels(d *deployment, total int) remedy {
	if last := d.sentinels[len(d.sentinels)-1]; last.Pod != "" && total > len(d.sentinels) {
		return addPods(d, last, total-len(d.sentinels))
	}
	var changes []Change
	for all, like := d.all, d.sentinels[0]; len(all.where(isSentinel)) < total; {
		node, where := placed(all, scenarios.Node{Name: all.freeName("s"), Group: -1, Sentinel: like.Sentinel})
		changes = append(changes, Change{Text: fmt.Sprintf("add sentinel %s on %s", node.Name, where), edits: []edit{add(node, like)}})
		all = append(slices.Clone(all), node)
	}
	if d.quorum != majorityOf(total) {
		changes = append(changes, setQuorum(d, majorityOf(total)))
	}
	return asOne(changes...)
}

func addReplica(d *deployment) remedy {
	like := d.all.where(isData)[len(d.replicas)]
	if like.Pod != "" {
		return addPods(d, like, 1)
	}
	node, where := placed(d.all, scenarios.Node{Name: d.all.freeName(prefix(d.Scenario, 0) + "r"), Data: like.Data})
	return remedy{{Text: fmt.Sprintf("add replica %s on %s", d.shortNames(node)[0], where), edits: []edit{add(node, like)}}}
}

// spreadSentinels moves sentinels until no host or zone holds so many that the rest have no majority.
func spreadSentinels(d *deployment) remedy {
	return thinOut(d, isSentinel, max(1, len(d.sentinels)-majorityOf(len(d.sentinels))))
}

// moveReplicas gives each data node a host of its own, and a zone of its own if there are zones.
func moveReplicas(d *deployment) remedy { return thinOut(d, isData, 1) }

// thinOut moves the nodes of a kind that are beyond the most that one place may hold.
func thinOut(d *deployment, kind func(*scenarios.Node) bool, most int) remedy {
	if hasPods(d.Plan) || d.isOneMachine() {
		return keepApart(d)
	}
	var changes []Change
	all := slices.Clone(d.all)
	for i, node := range all {
		if kind(node) && len(all[:i].where(kind).where(sharesPlaceWith(node))) >= most {
			moved, where := placed(all.without(node), *node)
			changes = append(changes, Change{Text: fmt.Sprintf("move %s to %s", d.shortNames(node)[0], where), edits: []edit{move(moved)}})
			all[i] = moved
		}
	}
	return asOne(changes...)
}

func sharesPlaceWith(a *scenarios.Node) func(*scenarios.Node) bool {
	return func(b *scenarios.Node) bool { return a.Host == b.Host || a.Zone != "" && a.Zone == b.Zone }
}

// placed puts a node where there is no other of its kind: on a host that is there already if one
// will do, and otherwise on a new one. It says where.
func placed(all nodes, node scenarios.Node) (*scenarios.Node, string) {
	others := all.where(isServer)
	rivals := others.where(func(n *scenarios.Node) bool { return isData(n) == isData(&node) })
	free := others.where(func(n *scenarios.Node) bool { return !slices.ContainsFunc(rivals, sharesPlaceWith(n)) })
	if len(free) > 0 && free[0].Host != free[0].Name {
		node.Host, node.Zone = free[0].Host, free[0].Zone
		return &node, "host " + node.Host
	}
	node.Host, node.Zone = all.freeName("new"), ""
	where := "a new host (" + node.Host + ")"
	switch {
	case len(free) > 0 && free[0].Zone != "":
		node.Zone = free[0].Zone
		where += " in zone " + node.Zone
	case len(others.zones()) > 0:
		node.Zone = all.freeName("new-zone")
		where += " in a new zone"
	}
	return &node, where
}
