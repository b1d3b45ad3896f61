package conf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// describe makes the scenario and its comments.
func (d *deployment) describe(configs []*config) (*Import, error) {
	d.checkPasswords()
	defaults := d.stateTimings()
	downAfter, _ := strconv.Atoi(d.watches(d.groups[0])[0]["down-after-milliseconds"])
	s := d.scenario()
	const crashAt, afterwards = 5 * time.Second, 25 * time.Second
	s.Duration = (crashAt + time.Duration(downAfter)*time.Millisecond + afterwards).Round(time.Second)
	s.Cluster.Clients = scenarios.Count(1)
	s.Steps = []scenarios.Step{{At: crashAt, Action: scenarios.Crash, Targets: []string{d.groups[0].servers[0].name}}}
	plan, err := s.Resolve()
	if err != nil {
		return nil, err
	}
	d.guessClientLogins(s, plan)
	imported := &Import{Scenario: s, Assumed: d.assumed, Unknowns: d.unknowns, Files: slices.Compact(slices.Sorted(slices.Values(d.usedACLFiles))), Warnings: d.warnings, DataAssumed: d.template == nil, SentinelsAssumed: d.unwatched, comments: d.comments(s, defaults)}
	for _, c := range configs {
		imported.Files = append(imported.Files, c.path)
	}
	maps.DeleteFunc(d.public, func(_ string, public bool) bool { return !public })
	imported.PublicVariables = slices.Sorted(maps.Keys(d.public))
	imported.whoIsWho = d.whoIsWho(imported)
	return imported, nil
}

// stateTimings writes out the timings that files leave at their defaults, and returns those that all do.
func (d *deployment) stateTimings() (unstated []string) {
	defaults := sentinel.Section{Group: &sentinel.GroupConfig{GroupOptions: sentinel.DefaultGroupOptions(1)}}
	for _, name := range []string{"down-after-milliseconds", "failover-timeout", "parallel-syncs"} {
		stated := false
		for _, watch := range d.watches(d.groups...) {
			stated = stated || watch[name] != ""
			watch[name] = cmp.Or(watch[name], sentinel.FindDirective(name).Lines(defaults)[0][0])
		}
		if !stated {
			unstated = append(unstated, name)
		}
	}
	return unstated
}

func (d *deployment) comments(s *scenarios.Scenario, unstated []string) map[string]string {
	comments := map[string]string{
		"cluster.clients": "assumed: it asks the sentinels, and writes 10 times a second",
		"steps":           "An example. sentsim audit tries every failure.",
	}
	for _, name := range unstated {
		comments["sentinel."+name] = "not set: Redis's default"
	}
	if !slices.ContainsFunc(d.dataServers(), func(s *server) bool { return s.config != nil && s.config.settings["save"] != "" }) && s.Redis["save"] == defaultSave {
		comments["redis.save"] = "not set: Redis's default"
	}
	if d.sentinels[0].config == nil {
		comments["sentinel.quorum"] = "assumed"
	}
	if s.Version != d.Version {
		comments["version"] = "assumed, from the files"
	}
	for _, server := range d.sentinels {
		if server.config != nil {
			comments["nodes."+server.name] = server.config.path
		}
	}
	return comments
}

func (d *deployment) whoIsWho(imported *Import) string {
	var out strings.Builder
	out.WriteString("Imported by sentsim from " + cmp.Or(d.Source, text.Count(len(imported.Files), "file")) + ".\n")
	table := terminal.Table{Indent: "  "}
	for _, s := range d.servers() {
		table.Add(s.name, s.where(), s.origin())
	}
	out.WriteString(table.String())
	if c := d.sentinels[0].config; c != nil && c.epoch > 0 {
		fmt.Fprintf(&out, "s1 is in epoch %d (%s: config epoch %d, leader epoch %d). A run counts from 0.\n",
			c.epoch, d.groupNamed[c.monitors[0].name].name, c.monitors[0].epoch, c.monitors[0].voted)
	}
	return out.String()
}

// heading says who is who, and what was assumed.
func (i *Import) heading() string {
	var out strings.Builder
	out.WriteString(i.whoIsWho)
	always := cmp.Or(i.Scenario.Version, "redis-8") + ", a fast network and a small data set"
	if i.Scenario.Redis["data-size"] != "" {
		always = "a fast network"
	}
	if len(i.Scenario.Zones) == 0 {
		always += "; no zones"
	}
	var unknowns []string
	for _, u := range i.Unknowns {
		unknowns = append(unknowns, u.Text+" ("+u.Fix+")")
	}
	for _, list := range []struct {
		title string
		items []string
	}{{"Warnings:", i.Warnings}, {"Not known, and it matters:", unknowns}, {"Assumed:", append(slices.Clip(i.Assumed), always)}} {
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
	case s.host != "" && !strings.HasPrefix(s.host, unassigned):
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
func (i *Import) Marshal() []byte {
	if i.comments[""] = i.heading(); i.Scenario.Client["kind"] != "" {
		i.comments["cluster.clients"] = "assumed: it writes 10 times a second"
	}
	return i.Scenario.Marshal(i.comments)
}
