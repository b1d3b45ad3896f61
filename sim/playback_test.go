package sim

import (
	"slices"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func inForce[T any](track []T, at func(T) time.Duration, now time.Duration) T {
	next := slices.IndexFunc(track, func(item T) bool { return at(item) > now })
	if next < 0 {
		next = len(track)
	}
	return track[next-1]
}

// A node is read only when it notes something, so this fails if one changes unnoted.
func TestTracksHoldTheStateAtAnyTime(t *testing.T) {
	eachPlan(t, func(name string, plan *scenarios.Plan) {
		if len(plan.Groups) > 10 {
			return
		}
		h, world := New(plan, 1, Options{Playback: true}).History(), New(plan, 1, Options{})
		for now := time.Duration(0); now < h.Duration && !t.Failed(); now += (h.Duration / 100).Truncate(time.Microsecond) {
			world.RunUntil(now)
			for i, node := range world.State() {
				shown := inForce(h.Tracks[i].States, func(s record.State) time.Duration { return s.At }, now)
				want := briefState(node, shown.IsMaster)
				if want.At = shown.At; shown != want {
					t.Errorf("%s at %v: the track of %s has %+v, want %+v", name, now, node.Name, shown, want)
				}
				checkBeliefs(t, h.Tracks[i], node, world)
			}
		}
	})
}

func checkBeliefs(t *testing.T, track record.Track, node record.NodeState, world *World) {
	t.Helper()
	now := world.Now()
	for _, watch := range track.Watches {
		var want record.Belief
		for i := 0; node.Sentinel != nil && i < len(node.Sentinel.Groups); i++ {
			if g := &node.Sentinel.Groups[i]; g.Name == world.plan.MasterName(watch.Group) {
				want = world.beliefOf(g, node.Wall)
			}
		}
		shown := inForce(watch.Beliefs, func(b record.Belief) time.Duration { return b.At }, now)
		// A hold-off runs out by itself, and a clock is read in whole milliseconds.
		if (max(shown.RetryAt, now) - max(want.RetryAt, now)).Abs() <= time.Millisecond {
			want.RetryAt = shown.RetryAt
		}
		if want.At = shown.At; shown != want {
			t.Errorf("%s at %v: the track has that %s believes %+v, want %+v", world.plan.Scenario.Name, now, node.Name, shown, want)
		}
	}
}

func TestTrafficIsWhatATraceShowsWithinItsWindows(t *testing.T) {
	for _, c := range []struct {
		duration     string
		leastWindows int
	}{{"1m", 1}, {"40m", 10}} {
		plan := load(t, "testdata/standard.yaml", "duration="+c.duration,
			"steps=[{at: 20s, every: 3m, crash: current-master}, {when: {event: +promoted-slave, after: 20s}, times: 100, restart: current-replicas}]")
		h := New(plan, 1, Options{Playback: true}).History()
		covers := func(at time.Duration) bool {
			return slices.ContainsFunc(h.Traffic.Complete, func(w [2]time.Duration) bool { return w[0] <= at && at <= w[1] })
		}
		var want []record.Message
		all := 0
		New(plan, 1, Options{Trace: func(m record.Message) {
			if all++; covers(m.At) || slices.Contains(votesAndOrders, m.Kind) {
				want = append(want, m)
			}
		}}).Finish()
		kept := len(h.Traffic.Messages)
		if !slices.Equal(h.Traffic.Messages, want) || len(h.Traffic.Complete) < c.leastWindows || kept < min(all, mostRoutine/2) || kept > mostRoutine+mostVotes {
			t.Errorf("%s: kept %d of %d messages in %d windows, and the trace has %d there", c.duration, kept, all, len(h.Traffic.Complete), len(want))
		}
		for _, e := range h.Events {
			if e.Kind == sentinel.TryFailover && (!covers(e.At-time.Second) || !covers(e.At+time.Second)) {
				t.Errorf("%s: no messages around the election at %v", c.duration, e.At)
			}
		}
	}
}
