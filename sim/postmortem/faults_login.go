package postmortem

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// These stand for the passwords, which are never read from the logs.
const rightPassword, wrongPassword = "the-right-one", "a-wrong-one"

// wrongLogins are the SENTINEL SET of a login at which a sentinel lost every data node, and those that
// brought them back. It also gives the gaps that they do not explain.
func (s *sight) wrongLogins() (faults []fault, left []*gap) {
	left = slices.Clone(s.gaps)
	unlogged := slices.DeleteFunc(slices.Clone(s.sentinels), s.h.HasLog)
	add := func(nodes []string, set line, password string) {
		command := redistext.Join("SENTINEL", "SET", s.h.Plan.Groups[0].Name, "auth-pass", password)
		faults = append(faults, fault{nodes: nodes, ways: []way{{action: scenarios.Command, command: command}}, fromIn: exactly(set.At), toIn: exactly(set.At), evidence: set})
	}
	sets := s.all.within(1, s.end).where(func(l line) bool { return diagnose.SetsLogin(l.Entry) })
	for _, set := range sets {
		near := window{set.At - pingPeriod, set.At + pingPeriod}
		begins := func(g *gap) bool {
			return g.observer == set.Node && slices.Contains(s.data, g.subject) && g.from.meets(near) && g.marked.At > set.At
		}
		lost := slices.DeleteFunc(slices.Clone(left), func(g *gap) bool { return !begins(g) })
		if len(lost) < len(s.data) {
			continue
		}
		left = slices.DeleteFunc(left, begins)
		nodes := []string{set.Node}
		if len(s.logOf[set.Node].within(set.At, lost[0].to.last).of(sentinel.ODown)) > 0 { // the others most likely had it too
			nodes, unlogged = append(nodes, unlogged...), nil
		}
		add(nodes, set, wrongPassword)
		if mends := sets.within(lost[0].marked.At, lost[0].to.last).where(func(l line) bool { return l.Node == set.Node }); len(mends) > 0 {
			add(nodes, mends.last(), rightPassword)
		}
	}
	return faults, left
}

// withWrongLogins keeps only the proposals that set a wrong password, if there are any, since that has lines
// to show for it. It gives their data nodes a password.
func withWrongLogins(all []*guess) []*guess {
	kept := slices.DeleteFunc(slices.Clone(all), func(g *guess) bool {
		return !slices.ContainsFunc(g.faults, func(f fault) bool { return strings.HasSuffix(f.ways[0].command, wrongPassword) })
	})
	for _, g := range kept {
		g.base.Redis = withSetting(withSetting(g.base.Redis, "requirepass", rightPassword), "masterauth", rightPassword)
		g.base.Sentinel = withSetting(g.base.Sentinel, "auth-pass", rightPassword)
	}
	if len(kept) == 0 {
		return all
	}
	return kept
}
