package explore

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// mistake is a directive that a restart can set wrong, and that healing then sets right.
type mistake struct {
	name, unset string
	wrong       []string // "" stands for the name of another node
}

var (
	wrongPassword = []string{"wrong", `""`}
	wrongAddress  = []string{"192.0.2.254", ""} // a block that is reserved for examples
	wrongRename   = mistake{"rename-command", "CONFIG CONFIG SLAVEOF SLAVEOF", []string{"CONFIG OTHER", "SLAVEOF OTHER"}}

	dataMistakes = []mistake{
		{"requirepass", `""`, wrongPassword}, {"masterauth", `""`, wrongPassword}, wrongRename,
		{"replica-announce-ip", `""`, wrongAddress}, {"replica-announce-port", "0", []string{"6380"}},
	}
	sentinelMistakes = []mistake{
		{"requirepass", `""`, wrongPassword}, {"auth-pass", `""`, wrongPassword}, wrongRename,
		{"announce-ip", `""`, wrongAddress}, {"announce-port", "0", []string{"26380"}},
	}
)

// mistakesFor leaves out the directives that differ between a sentinel's groups, as an edit goes to all.
func mistakesFor(node *scenarios.Node) []mistake {
	if node.Sentinel == nil {
		return dataMistakes
	}
	shared := groupSettings(node)
	return slices.DeleteFunc(slices.Clone(sentinelMistakes), func(m mistake) bool {
		return slices.ContainsFunc(node.Sentinel.Watches, func(w scenarios.Watch) bool { return w.Settings[m.name] != shared[m.name] })
	})
}

// groupSettings are those that a sentinel has for each of its groups alike.
func groupSettings(node *scenarios.Node) (shared scenarios.Settings) {
	for i, watch := range node.Sentinel.Watches {
		if i == 0 {
			shared = maps.Clone(watch.Settings)
		}
		maps.DeleteFunc(shared, func(name, value string) bool { return watch.Settings[name] != value })
	}
	return shared
}

func (m mistake) undo(node *scenarios.Node) string {
	planned := node.Settings[m.name]
	if node.Sentinel != nil {
		planned = cmp.Or(groupSettings(node)[m.name], planned)
	}
	if m.name == wrongRename.name { // each use adds to the earlier ones
		return strings.TrimSpace(m.unset + " " + planned)
	}
	return cmp.Or(planned, m.unset)
}
