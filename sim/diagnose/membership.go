package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// tellSharedIDs tells of sentinels that were started from copies of one config file.
func (r *run) tellSharedIDs() {
	var clones tally
	for _, s := range r.sentinels {
		if id := r.idOf(s, never); id != "" {
			clones.add(s.Name, id)
		}
	}
	for _, id := range clones.reasons {
		names := clones.names[id]
		if len(names) < 2 {
			continue
		}
		f := Finding{
			Kind: Membership, Cause: SharedID, Nodes: names, Numbers: Numbers{Count: int64(len(names))},
			Text: list(names) + " have the same id. Each takes the others' hellos for its own, so they never meet.",
		}
		for _, name := range names {
			if n := r.node(name); n.initial.Sentinel == nil || n.initial.Sentinel.ID.String() != id {
				if started := n.last(never, record.Started); started != nil {
					f.At = max(f.At, started.At)
				}
			}
		}
		if len(names) < len(r.sentinels) {
			f.Details = []string{"the other sentinels count them as one peer, whose address keeps changing"}
		}
		why, _ := r.sharedID(r.node(names[0]), r.node(names[1]), never)
		f.because(why)
		r.add(f)
	}
}

// tellStaleSentinels tells of a sentinel that, at the end, needs more votes for counting peers that are gone.
func (r *run) tellStaleSentinels(g *group) {
	var counts tally
	f := Finding{Kind: Membership, Cause: StaleSentinels, Group: g.name}
	present := r.present(g, r.history.Duration)
	for _, s := range g.watchers {
		if view := s.finalView(g.name); view != nil && majority(len(view.Peers)+1) > max(view.Quorum, majority(present)) {
			voters := len(view.Peers) + 1
			counts.add(s.Name, fmt.Sprintf("%d known, so %d votes needed", voters, max(view.Quorum, majority(voters))))
			f.Nodes, f.Voters = append(f.Nodes, s.Name), max(f.Voters, voters)
		}
	}
	if len(f.Nodes) == 0 {
		return
	}
	if met := g.events[sentinel.NewPeer]; len(met) > 0 {
		f.At = met[len(met)-1].At
	}
	for _, s := range g.watchers {
		if stop := s.last(never, record.Stopped); stop != nil && stop.Text == "leave" {
			f.At = max(f.At, stop.At)
		}
	}
	f.Count = int64(f.Voters - present)
	f.Text = fmt.Sprintf("%s up to %d sentinels, where the real number is %d. A peer that has gone is never forgotten, and the majority is of all that are known.",
		act(f.Nodes, "count"), f.Voters, present)
	f.Details = counts.lines("%s: %s")
	f.because(reason{cause: StaleSentinels, fix: staleFix, Evidence: r.blameStale(g, never)})
	r.add(f)
}

// tellResets tells of commands that emptied a sentinel's lists.
func (r *run) tellResets(g *group) {
	resets := slices.Concat(g.events[sentinel.ResetMaster], g.events[sentinel.Unmonitor])
	slices.SortStableFunc(resets, func(a, b *record.Event) int { return cmp.Compare(a.At, b.At) })
	for len(resets) > 0 {
		together := 1
		for together < len(resets) && resets[together].At-resets[0].At < time.Second {
			together++
		}
		names := loggers(resets[:together])
		f := Finding{
			At: resets[together-1].At, Kind: Membership, Cause: Forgot, Group: g.name, Nodes: names,
			Text: fmt.Sprintf("%s all replicas and peers. Peers return with their next hello, in about %s; replicas only with the master's next INFO, in up to %s.",
				act(names, "forget"), moment(millis(periods.Hello)), moment(millis(periods.Info))),
		}
		if resets[together-1].Kind == sentinel.Unmonitor {
			f.Text = act(names, "drop") + " the group, with all replicas and peers."
		} else {
			f.suggest(resetFix)
		}
		for _, e := range resets[:together] {
			f.merge(r.blameStep(r.node(e.Node), e.At, scenarios.Command, "RESET", "REMOVE"))
		}
		r.add(f)
		resets = resets[together:]
	}
}

// tellDisagreement tells of sentinels that, at the end, name another master than the rest.
func (r *run) tellDisagreement(g *group) {
	if r.history.Duration-g.terms[len(g.terms)-1].from < grace {
		return
	}
	f := Finding{At: r.history.Duration, Kind: Membership, Cause: Uninformed, Group: g.name}
	var named tally
	for _, s := range g.watchers {
		if view := s.finalView(g.name); view != nil {
			named.add(s.Name, fmt.Sprintf("%s, with config epoch %d", r.nameAt(view.Announced), view.ConfigEpoch))
			f.Epoch = max(f.Epoch, view.ConfigEpoch)
		}
	}
	for _, s := range g.watchers {
		if view := s.finalView(g.name); view != nil && r.nameAt(view.Announced) != g.outcome.Master {
			if f.Nodes = append(f.Nodes, s.Name); view.ConfigEpoch == f.Epoch {
				f.Cause = EpochTie
			}
		}
	}
	if f.Nodes == nil || len(named.reasons) == 1 {
		return
	}
	f.Text, f.Details = "At the end the sentinels name different masters", named.lines("%s: %s")
	if f.Cause == EpochTie {
		f.Text += ", under one config epoch. Only a higher one is adopted, so they stay apart."
		f.suggest(fix{"SENTINEL MONITOR", "Remove the group on the sentinels that are wrong, and monitor the right master. A failover also ends it, with a higher epoch."})
	} else {
		f.Text += fmt.Sprintf(": no hello has told %s of the last failover.", list(f.Nodes))
	}
	r.add(f)
}

// forgot tells of the last command, or restart from its original config file, that emptied a sentinel's lists.
func (r *run) forgot(g *group, name string, before time.Duration) (why reason, ok bool) {
	s := r.node(name)
	for _, kind := range []sentinel.EventKind{sentinel.ResetMaster, sentinel.Unmonitor} {
		if e := g.latest(kind, name, before); e != nil && e.At >= why.from {
			why, ok = reason{interval: interval{e.At, never}, cause: Forgot, fix: resetFix, Evidence: r.blameStep(s, e.At, scenarios.Command, "RESET", "REMOVE")}, true
		}
	}
	if started := s.last(before, record.Started); started != nil && started.At >= why.from {
		if lost := r.lostConfig(s, started, nil); lost.cause != "" {
			return lost, true
		}
	}
	return why, ok
}

// blameStale blames what left the sentinels with peers that are gone.
func (r *run) blameStale(g *group, at time.Duration) (blamed Evidence) {
	for _, s := range g.watchers {
		if s.Sentinel.StaleSentinels > 0 {
			blamed.merge(blameSetting("stale-sentinels"))
		}
		for _, i := range r.stepsOn(s, interval{0, at}) {
			if step := r.step(r.history.Steps[i]); step.Action == scenarios.Leave || changesID(step.Boot) {
				blamed.Steps = append(blamed.Steps, i)
			}
		}
	}
	blamed.Steps = union(nil, blamed.Steps)
	return blamed
}

func changesID(boot scenarios.Boot) bool {
	return boot.MyID != "" || boot.WipeDisk || boot.OriginalConfig
}

// idOf gives a sentinel's id at a moment, which is known before its first change and after its last.
func (r *run) idOf(s *node, at time.Duration) string {
	changedIn := func(window interval) bool {
		return slices.ContainsFunc(r.stepsOn(s, window), func(i int) bool { return changesID(r.step(r.history.Steps[i]).Boot) })
	}
	switch first, last := s.initial.Sentinel, s.final.Sentinel; {
	case last != nil && (at == never || first != nil && first.ID == last.ID || !changedIn(interval{at + 1, never})):
		return last.ID.String()
	case changedIn(interval{0, at}):
		return ""
	case first != nil:
		return first.ID.String()
	}
	return s.Sentinel.MyID
}

// sharedID tells of two sentinels that had the same id at that moment.
func (r *run) sharedID(asker, peer *node, at time.Duration) (reason, bool) {
	if id := r.idOf(asker, at); asker == peer || id == "" || id != r.idOf(peer, at) {
		return reason{}, false
	}
	why := reason{cause: SharedID, text: "ignored by " + asker.Name + ", which has the same id", fix: myIDFix, Evidence: blameSetting(myIDFix.setting)}
	for _, i := range slices.Concat(r.stepsOn(asker, interval{0, at}), r.stepsOn(peer, interval{0, at})) {
		if r.nodes[r.step(r.history.Steps[i]).Boot.MyID] != nil {
			why.merge(Evidence{Steps: []int{i}})
		}
	}
	return why, true
}

// tellTrap tells of a group that will not settle by itself, once it has had the time to.
func (r *run) tellTrap(g *group) {
	const quiet = time.Minute
	end, steps := r.history.Duration, r.history.Acts()
	lasting := slices.ContainsFunc(g.outcome.Intervals, func(i record.Interval) bool { return i.To == end })
	if !lasting && !g.outcome.Unrecovered || len(steps) > 0 && end-steps[len(steps)-1].Until < quiet || len(r.groups) > mostGroups {
		return
	}
	if f := TrapOf(r.history, g.name); f != nil {
		r.add(*f)
	}
}
