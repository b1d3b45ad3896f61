package record

import (
	"slices"
	"strings"
)

// GroupsOfStep gives the groups that a step concerns. It gives nil if that is all of them, as when a sentinel crashes.
func (h *History) GroupsOfStep(step FiredStep) []string {
	isSentinel := func(name string) bool { return h.NodeGroup(name) == "" }
	names, sides := step.Nodes, slices.Clone(step.Sides)
	if len(sides) > 0 {
		// What stays with all the sentinels is not cut off from them.
		if i := slices.IndexFunc(sides, func(side []string) bool { return slices.ContainsFunc(side, isSentinel) }); i >= 0 {
			sides = slices.Delete(sides, i, i+1)
		}
		names = slices.Concat(sides...)
	}
	if slices.ContainsFunc(names, isSentinel) {
		return h.groupsOfCommand(step)
	}
	var groups []string
	for _, name := range names {
		groups = append(groups, h.NodeGroup(name))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// groupsOfCommand gives the group that a command such as SENTINEL RESET cache names, if it names one.
func (h *History) groupsOfCommand(step FiredStep) (groups []string) {
	words := strings.Fields(h.StepOf(step).Command)
	if len(words) < 3 || !strings.EqualFold(words[0], "SENTINEL") {
		return nil
	}
	for _, g := range h.Plan.Groups {
		if g.MasterName == words[2] || g.Name == words[2] {
			groups = append(groups, g.Name)
		}
	}
	return groups
}
