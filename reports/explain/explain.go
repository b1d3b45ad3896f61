package explain

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// Explain tells the story of a run, which must have been made with a journal. Repeats are folded, so
// that the story stays short however long the run.
func Explain(plan *scenarios.Plan, result *record.Result) *Story {
	r := newRun(plan, result)
	story := &Story{Findings: fold(r.foldGroups(r.tell())), Blocker: r.blocker()}
	if story.Blocker != nil {
		story.Findings = append(story.Findings, *story.Blocker)
	}
	return story
}

// tell gives every finding but the blocker, in order of time. Those of one moment stay in the order
// in which they are told here, cause before effect.
func (r *run) tell() []Finding {
	r.tellSteps()
	r.tellSharedIDs()
	r.tellTilts()
	clients := map[string][]record.ClientResult{}
	for _, client := range r.result.Clients {
		clients[client.Group] = append(clients[client.Group], client)
	}
	misjudged := map[string]bool{}
	for _, g := range r.groups {
		r.tellResets(g)
		r.tellGhosts(g)
		r.tellMisjudged(g, misjudged)
		r.tellRestarts(g)
		r.tellBlips(g)
		r.tellSuspicions(g)
		r.tellRounds(g)
		r.tellTiming(g)
		r.tellTwoMasters(g)
		r.tellRepairs(g)
		r.tellRefusals(g)
		r.tellSyncTrouble(g)
		for _, client := range clients[g.name] {
			r.tellOutage(g, client)
		}
		r.tellLosses(g, clients[g.name])
	}
	slices.SortStableFunc(r.findings, func(a, b Finding) int { return cmp.Compare(a.At, b.At) })
	return r.findings
}
