package conf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/layout"
	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// describe makes the scenario and its comments.
func (d *deployment) describe(l *layout.Layout, configs []*config) (*Import, error) {
	for _, mismatch := range []string{l.DataPasswordMismatch(), l.PeerPasswordMismatch()} {
		if mismatch != "" {
			d.warn(position{}, "passwords do not match: %s", mismatch)
		}
	}
	defaults := d.stateTimings(l)
	s := l.Scenario()
	const crashAt, afterwards = 5 * time.Second, 25 * time.Second
	downAfter, _ := strconv.Atoi(d.watchers(d.groups[0])[0].node.Watches[d.groups[0].name]["down-after-milliseconds"])
	s.Duration = (crashAt + time.Duration(downAfter)*time.Millisecond + afterwards).Round(time.Second)
	s.Cluster.Clients = scenarios.Count(1)
	s.Steps = []scenarios.Step{{At: crashAt, Action: scenarios.Crash, Targets: []string{l.Nodes[0].Name}}}
	if _, err := s.Resolve(); err != nil {
		return nil, err
	}
	imported := &Import{Scenario: s, Assumed: d.assumed, Warnings: d.warnings, DataAssumed: d.template == nil, comments: d.comments(s, defaults)}
	for _, c := range configs {
		imported.Files = append(imported.Files, c.path)
	}
	maps.DeleteFunc(d.public, func(_ string, public bool) bool { return !public })
	imported.PublicVariables = slices.Sorted(maps.Keys(d.public))
	imported.comments[""] = d.heading(imported, l)
	return imported, nil
}

// stateTimings writes out the timings that files leave at their defaults, and returns those that all do.
func (d *deployment) stateTimings(l *layout.Layout) (unstated scenarios.Settings) {
	usual := sentinel.DefaultGroupOptions(1)
	defaults := scenarios.Settings{
		"down-after-milliseconds": strconv.FormatInt(int64(usual.DownAfter), 10),
		"failover-timeout":        strconv.FormatInt(int64(usual.FailoverTimeout), 10),
		"parallel-syncs":          strconv.Itoa(usual.ParallelSyncs),
	}
	unstated = maps.Clone(defaults)
	for _, node := range l.WithRole(layout.Sentinel) {
		for _, watch := range node.Watches {
			for name, value := range defaults {
				if _, stated := watch[name]; stated {
					delete(unstated, name)
				} else {
					watch[name] = value
				}
			}
		}
	}
	return unstated
}

func (d *deployment) comments(s *scenarios.Scenario, unstated scenarios.Settings) map[string]string {
	comments := map[string]string{
		"cluster.clients": "assumed: it asks the sentinels, and writes 10 times a second",
		"steps":           "An example. sentsim audit tries every failure.",
	}
	for name := range unstated {
		comments["sentinel."+name] = "not set: Redis's default"
	}
	if !slices.ContainsFunc(d.dataServers(), func(s *server) bool { return s.config != nil && s.config.settings["save"] != "" }) && s.Redis["save"] == defaultSave {
		comments["redis.save"] = "not set: Redis's default"
	}
	if d.sentinels[0].config == nil {
		comments["sentinel.quorum"] = "assumed"
	}
	if s.Version != "" {
		comments["version"] = "assumed, from the paths in the files"
	}
	for name := range s.Nodes {
		if i := slices.IndexFunc(d.sentinels, func(s *server) bool { return s.node.Name == name }); i >= 0 && d.sentinels[i].config != nil {
			comments["nodes."+name] = d.sentinels[i].config.path
		}
	}
	return comments
}

// heading says who is who, and what was assumed.
func (d *deployment) heading(imported *Import, l *layout.Layout) string {
	var out strings.Builder
	out.WriteString("Imported by sentsim from " + text.Count(len(imported.Files), "file") + ".\n")
	table := terminal.Table{Indent: "  "}
	for _, s := range slices.Concat(d.dataServers(), d.sentinels) {
		table.Add(s.node.Name, s.where(), s.origin())
	}
	out.WriteString(table.String())
	if c := d.sentinels[0].config; c != nil && c.epoch > 0 {
		fmt.Fprintf(&out, "s1 is in epoch %d (%s: config epoch %d, leader epoch %d). A run counts from 0.\n",
			c.epoch, d.groupNamed[c.monitors[0].name].name, c.monitors[0].epoch, c.monitors[0].voted)
	}
	always := cmp.Or(l.Version, "redis-8") + ", a fast network and a small data set"
	if len(d.Zones) == 0 {
		always += "; no zones"
	}
	for _, list := range []struct {
		title string
		items []string
	}{{"Warnings:", imported.Warnings}, {"Assumed:", append(slices.Clip(imported.Assumed), always)}} {
		if len(list.items) > 0 {
			out.WriteString(list.title + "\n")
		}
		for _, item := range list.items {
			out.WriteString("  -" + terminal.Wrap(item, "    ")[len("  -"):] + "\n")
		}
	}
	return out.String()
}

func (s *server) where() string {
	switch {
	case s.host != "":
		return s.String()
	case s.port > 0:
		return "port " + strconv.Itoa(s.port)
	}
	return "-"
}

func (s *server) origin() string {
	switch {
	case s.config != nil && s.guessed:
		return s.config.path + " (assumed)"
	case s.config != nil:
		return s.config.path
	case s.host != "":
		return "no file: its settings are assumed"
	}
	return "assumed"
}

// Marshal writes the scenario with its comments.
func (i *Import) Marshal() []byte { return i.Scenario.Marshal(i.comments) }
