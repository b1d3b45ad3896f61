package conf

import (
	"errors"
	"maps"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
)

// A directory often holds, beside the files of running servers, the template that they were made from.

// listsPeers reports whether the file is that of a sentinel that has met others.
func (c *config) listsPeers() bool {
	return slices.ContainsFunc(c.monitors, func(m *monitor) bool { return len(m.peers) > 0 })
}

// withoutUnfilled passes over files with placeholders, and their problems, if the running servers have others.
func (r *reader) withoutUnfilled(configs []*config) []*config {
	dataFiles, dataNodes := 0, 0
	for _, c := range configs {
		if !c.isSentinel && !r.unfilled[c.path] {
			dataFiles++
		}
		if c.listsPeers() && !r.unfilled[c.path] {
			listed := 0
			for _, m := range c.monitors {
				listed += 1 + len(m.replicas)
			}
			dataNodes = max(dataNodes, listed)
		}
	}
	return slices.DeleteFunc(configs, func(c *config) bool {
		if !r.unfilled[c.path] || dataNodes == 0 || c.listsPeers() || !c.isSentinel && dataFiles < dataNodes {
			return false
		}
		r.warn(position{file: c.path}, "passed over as a template: it is not filled in, and the running servers have other files")
		r.problems = slices.DeleteFunc(r.problems, func(problem error) bool {
			located, ok := errors.AsType[*scenarios.Error](problem)
			return ok && located.File == c.path
		})
		return true
	})
}

// withoutTemplates passes over the sentinels' files that no running sentinel has. One that runs has
// rewritten its file, and its peers list it.
func (d *deployment) withoutTemplates(files []*config) []*config {
	var live []*config
	var listed []peer
	monitored := map[string]bool{}
	for _, c := range files {
		if !c.listsPeers() {
			continue
		}
		live = append(live, c)
		for _, m := range c.monitors {
			listed, monitored[m.name] = append(listed, m.peers...), true
		}
	}
	return slices.DeleteFunc(files, func(c *config) bool {
		mayBe := func(p peer) bool { // a listed sentinel that has no other file
			taken := slices.ContainsFunc(live, func(other *config) bool { return other.id == p.id })
			return !taken && (p.id == c.id || p.port == c.publicPort() && (slices.Contains(c.hosts(), p.host) || len(c.hosts()) == 0 && len(live) < usualSentinels))
		}
		if c.known != nil || c.rewritten || slices.Contains(live, c) || slices.ContainsFunc(listed, mayBe) || slices.ContainsFunc(c.monitors, func(m *monitor) bool { return !monitored[m.name] }) {
			return false
		}
		d.warn(position{file: c.path}, "passed over as a template: it has never run, and the sentinels that have do not list it")
		return true
	})
}

// passOver is for a file that is left when every server that the sentinels list has one.
func (d *deployment) passOver(c *config, g *group) {
	d.warn(position{file: c.path}, "passed over as a template: each data node that the sentinels list has another file")
	same := slices.ContainsFunc(g.servers, func(s *server) bool { return maps.Equal(s.config.settings, c.settings) })
	if !same && slices.ContainsFunc(g.servers, func(s *server) bool { return s.guessed }) {
		d.unknown("name only the files that are in use", "there are more files than data nodes, and %s is taken to be the one that is not in use", c.path)
	}
}
