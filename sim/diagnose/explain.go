package diagnose

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/sim/record"
)

// Explain tells the story of a run. Repeats are folded, so
// that the story stays short however long the run.
func Explain(history *record.History) *Story {
	r := newRun(history)
	return newStory(r.foldGroups(r.tell()), r.blocker(r.groups))
}

// Blocker gives the story's Blocker, without the work of telling the rest.
func Blocker(history *record.History) *Finding {
	r := newRun(history)
	return r.blocker(r.groups)
}

// ByGroup tells each group's own story, with what concerns all groups in each.
func ByGroup(history *record.History) map[string]*Story {
	r := newRun(history)
	findings, steps := map[string][]Finding{}, joinSignals(history.Steps)
	for _, told := range r.tell() {
		for _, f := range r.share(told, steps) {
			findings[f.Group] = append(findings[f.Group], f)
		}
	}
	shared := findings[""]
	if len(r.groups) > 1 { // so that each group's share of the work stays small
		shared = fold(shared)
	}
	stories := map[string]*Story{}
	for _, g := range r.groups {
		own := slices.Concat(shared, findings[g.name])
		slices.SortStableFunc(own, byTime)
		stories[g.name] = newStory(own, r.blocker([]*group{g}))
	}
	return stories
}

func newStory(findings []Finding, blocker *Finding) *Story {
	story := &Story{Findings: fold(findings), Blocker: blocker}
	if blocker != nil {
		story.Findings = append(story.Findings, *blocker)
	}
	return story
}

func byTime(a, b Finding) int { return cmp.Compare(a.At, b.At) }

// tell gives every finding but the blocker, in order of time. Those of one moment stay in the order
// in which they are told here, cause before effect.
func (r *run) tell() []Finding {
	if r.fromLogs() {
		return r.tellLogged(r.groups[0])
	}
	r.tellSteps()
	r.tellExits()
	r.tellHeldPods()
	r.tellTurnedAway()
	r.tellSharedIDs()
	r.tellTilts()
	clients := map[string][]record.ClientResult{}
	for _, client := range r.history.Clients {
		clients[client.Group] = append(clients[client.Group], client)
	}
	toldDown := map[string]bool{}
	for _, g := range r.groups {
		r.tellResets(g)
		r.tellStaleSentinels(g)
		r.tellMisannounced(g, toldDown)
		r.tellWrongMonitors(g)
		r.tellMerged(g)
		r.tellChains(g)
		r.tellLostConfigs(g)
		r.tellWronglyDown(g, toldDown)
		r.tellRestarts(g)
		r.tellShortFaults(g)
		r.tellSuspicions(g)
		r.tellRounds(g)
		r.tellFailedSwitches(g)
		r.tellTiming(g)
		r.tellTwoMasters(g)
		r.tellRepairs(g)
		r.tellRefusals(g)
		r.tellSyncTrouble(g)
		for _, client := range clients[g.name] {
			r.tellOutage(g, client)
			r.tellHarms(g, client)
		}
		r.tellDisagreement(g)
		r.tellTrap(g)
		r.tellLosses(g, clients[g.name])
		r.tellUnserved(g)
	}
	slices.SortStableFunc(r.findings, byTime)
	return r.findings
}
