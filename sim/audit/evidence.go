package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
)

// evidence is the runs of a failure, with the stories of a typical one. A story costs another run,
// so it is told only when asked for.
type evidence struct {
	*outcome
	ctx       context.Context
	d         *deployment
	typical   run
	usualWait time.Duration // the longest that clients have with no failure, as on a network that drops packets

	duringStory, wholeStory, startStory *diagnose.Story
	err                                 error
}

func (e *evidence) focusOn(r run) { e.typical, e.duringStory, e.wholeStory = r, nil, nil }

// during is the story while the failure lasted.
func (e *evidence) during() *diagnose.Story {
	return e.tell(&e.duringStory, func() *scenarios.Scenario { return e.scenario(e.typical.duration, e.typical.forGood) })
}

// whole is the story with the repair, and what followed it.
func (e *evidence) whole() *diagnose.Story {
	if !e.typical.forGood {
		return e.during()
	}
	return e.tell(&e.wholeStory, func() *scenarios.Scenario { return e.scenario(e.over()+e.d.patience, false) })
}

// start is the story of the nodes' first meeting. What goes wrong then is over by time 0 of the other runs.
func (e *evidence) start() *diagnose.Story {
	return e.tell(&e.startStory, func() *scenarios.Scenario {
		healthy := failure{in: e.d, fault: None}
		s := healthy.scenario(healthy.over()+e.d.downAfter, false)
		s.ColdStart = true
		return s
	})
}

func (e *evidence) tell(story **diagnose.Story, scenario func() *scenarios.Scenario) *diagnose.Story {
	if *story != nil {
		return *story
	}
	told, err := explore.Guard(e.typical.seed, func() (*diagnose.Story, error) {
		plan, err := scenario().Resolve()
		if err != nil {
			return nil, err
		}
		return diagnose.Explain(sim.New(plan, e.typical.seed, sim.Options{Journal: true, Context: e.ctx}).History()), nil
	})
	*story, e.err = cmp.Or(told, &diagnose.Story{}), cmp.Or(e.err, err)
	return *story
}

// find gives the first finding that passes a test, or nil.
func find(story *diagnose.Story, test func(*diagnose.Finding) bool) *diagnose.Finding {
	for i := range story.Findings {
		if test(&story.Findings[i]) {
			return &story.Findings[i]
		}
	}
	return nil
}

// standing are the causes that come of how nodes are set up, and not of a failure. One that is listed
// early can lead to those after it.
var standing = []diagnose.Cause{
	diagnose.SharedID, diagnose.Exited, diagnose.NotListening, diagnose.TLSMismatch, diagnose.ProtectedMode, diagnose.UserOff,
	diagnose.WrongPassword, diagnose.NoPermission, diagnose.WrongAddress, diagnose.ErrorReplies, diagnose.OrderRefused,
	diagnose.ChainedReplica, diagnose.OutOfMemory,
}

// standingFault finds the first sign that one node cannot reach, follow or command another. A server's
// troubles come before a client's, and those with the setting that blocked a failover before all.
func (e *evidence) standingFault() *diagnosis {
	stories, blocker := []*diagnose.Story{e.start(), e.during()}, e.during().Blocker
	for _, wanted := range []func(*diagnose.Finding) bool{
		func(f *diagnose.Finding) bool {
			return blocker != nil && f.Setting == blocker.Setting && f.Kind != diagnose.Refusal
		},
		func(f *diagnose.Finding) bool { return f.Kind != diagnose.Refusal && f.Kind != diagnose.Outage },
		func(f *diagnose.Finding) bool { return f.Kind == diagnose.Refusal && !e.WritesReturn() },
		func(*diagnose.Finding) bool { return !e.WritesReturn() },
	} {
		for _, cause := range standing {
			for _, story := range stories {
				if f := find(story, func(f *diagnose.Finding) bool {
					return f.Cause == cause && (f.Setting != "" || cause == diagnose.Exited) && wanted(f)
				}); f != nil {
					return from(f)
				}
			}
		}
	}
	return from(find(e.start(), func(f *diagnose.Finding) bool { return f.Cause == diagnose.ReplicationLoop }))
}

// syncFault finds what keeps a replica from ever finishing a sync.
func (e *evidence) syncFault() *diagnosis {
	is := func(f *diagnose.Finding) bool {
		return f.Kind == diagnose.Sync && (f.Cause == diagnose.BufferOverflow || slices.Contains(standing, f.Cause) && f.Setting != "")
	}
	f := cmp.Or(find(e.during(), is), find(e.whole(), is))
	if f != nil && f.Cause == diagnose.BufferOverflow {
		return Weakness.because(f.Cause, "a full sync never ends, as the writes made meanwhile overflow client-output-buffer-limit")
	}
	return from(f)
}

// refusesWrites reports whether a master that lacks replicas is what the clients met last.
func (e *evidence) refusesWrites() bool {
	return find(e.during(), func(f *diagnose.Finding) bool {
		return f.Cause == diagnose.TooFewReplicas && f.Until >= e.typical.duration && !slices.Contains(e.nodes.names(), f.Nodes[0])
	}) != nil || e.typical.refused > 0 && (e.typical.failovers > 0 || !e.hitsMaster() || e.fault == Restart)
}
