package container

import (
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// Setting is a directive that some servers of one kind are to have.
type Setting struct {
	Nodes    []string
	Sentinel bool
	Group    string // if a sentinel has it for each group
	Name     string
	Value    string // empty if it is to go
}

// Line writes the setting as a config file has it.
func (s Setting) Line() string {
	value := s.Value
	if scenarios.IsSecret(s.Name) {
		value = "YOUR-PASSWORD"
	}
	if d := sentinel.FindDirective(s.Name); s.Sentinel && d != nil && !d.Is(sentinel.OfRedis) {
		if s.Group != "" {
			value = redistext.Quote(s.Group) + " " + value
		}
		return "sentinel " + s.Name + " " + value
	}
	return s.Name + " " + value
}

// isPlain reports whether the values of a setting mean the same in a scenario and in a config file.
func isPlain(name string) bool {
	return !slices.Contains(strings.Fields("user rename-command monitor replicaof known-replica known-sentinel bind myid stale-sentinels "+
		"announce-ip replica-announce-ip port tls-port config-writable"), name)
}

// ChangedSettings lists the directives that differ in the servers which both plans have. It reports
// whether that is all, and each can be written as it stands.
func ChangedSettings(before, after *scenarios.Plan) (changed []Setting, plain bool) {
	plain = true
	note := func(node *scenarios.Node, group string, was, now scenarios.Settings) {
		names := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(now)))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if was[name] == now[name] {
				continue
			}
			plain = plain && isPlain(name) && now[name] != "" && now[name] != `""`
			i := slices.IndexFunc(changed, func(s Setting) bool {
				return s.Name == name && s.Value == now[name] && s.Sentinel == (node.Sentinel != nil)
			})
			if i < 0 {
				i, changed = len(changed), append(changed, Setting{Sentinel: node.Sentinel != nil, Group: group, Name: name, Value: now[name]})
			}
			changed[i].Nodes = append(changed[i].Nodes, node.Name)
		}
	}
	for i := range after.Nodes {
		now := &after.Nodes[i]
		if at := before.Members[now.Name]; now.Client == nil && len(at) > 0 {
			was := &before.Nodes[at[0]]
			if note(now, "", was.Settings, now.Settings); now.Sentinel != nil {
				note(now, after.Groups[0].MasterName, was.Sentinel.Watches[0].Settings, now.Sentinel.Watches[0].Settings)
			}
		}
	}
	return changed, plain
}
