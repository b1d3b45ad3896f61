package playground

import (
	"strings"
	"sync"

	"github.com/sentsim/sentsim/scenarios"
)

type action struct {
	Action scenarios.Action `json:"action"`
	Doc    string           `json:"doc"`
	Takes  string           `json:"takes"`
	Needs  string           `json:"needs"`
	Effect string           `json:"effect"`
}

var actions = sync.OnceValue(func() (all []action) {
	for _, info := range scenarios.Actions() {
		a := action{Action: info.Action, Doc: info.Doc, Takes: info.Takes, Needs: info.Needs}
		switch {
		case a.Action.Is(scenarios.EndsProcess):
			a.Effect = "ends"
		case a.Action.Is(scenarios.StartsProcess):
			a.Effect = "starts"
		case a.Action.Is(scenarios.Freezes):
			a.Effect = "freezes"
		}
		all = append(all, a)
	}
	return all
})

type node struct {
	Name     string             `json:"name"`
	Kind     string             `json:"kind"`
	Actions  []scenarios.Action `json:"actions"`
	Commands []string           `json:"commands"`
}

func kindOf(n *scenarios.Node) string {
	switch {
	case n.Data != nil:
		return "data"
	case n.Sentinel != nil:
		return "sentinel"
	}
	return "client"
}

func nodesOf(plan *scenarios.Plan) []node {
	type sort struct {
		kind, group   string
		inPod, absent bool
	}
	nodes, known := make([]node, len(plan.Nodes)), map[sort]node{}
	for i := range plan.Nodes {
		n := &plan.Nodes[i]
		key := sort{kindOf(n), "", n.Pod != "", n.Absent}
		if n.Sentinel != nil && len(n.Sentinel.Watches) > 0 {
			key.group = plan.Groups[n.Sentinel.Watches[0].Group].MasterName
		}
		like, seen := known[key]
		if !seen {
			like = node{Kind: key.kind, Actions: plan.ActionsOn(n), Commands: commandsOn(plan, n, key.group)}
			known[key] = like
		}
		like.Name = n.Name
		nodes[i] = like
	}
	return nodes
}

// commandsOn gives each command with its usage, in which the group's name is filled in.
func commandsOn(plan *scenarios.Plan, n *scenarios.Node, group string) []string {
	lines := []string{}
	for _, c := range plan.CommandsOn(n) {
		usage := c.Usage
		if rest, found := strings.CutPrefix(usage, "GROUP"); found && group != "" {
			usage = group + rest
		}
		required, _, _ := strings.Cut(usage, "[")
		lines = append(lines, strings.TrimSpace(c.Name+" "+required))
	}
	return lines
}
