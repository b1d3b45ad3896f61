package sim

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func runWith(t *testing.T, sets ...string) *record.History {
	t.Helper()
	return New(load(t, "testdata/standard.yaml", sets...), 1, Options{Journal: true}).History()
}

func firings(r *record.History) string {
	var all []string
	for _, step := range r.Steps {
		all = append(all, fmt.Sprint(step.At, " ", step.Action, step.Nodes, step.Sides))
	}
	return strings.Join(all, "; ")
}

func TestStepsNameAndRepeat(t *testing.T) {
	for steps, want := range map[string]string{
		"[{at: 1s, every: 2s, times: 2, crash: c1}, {at: 3s, restart: c1}]": "1s crash[c1] []; 3s crash[c1] []; 3s restart[c1] []",
		"[{at: 1s, crash: s1}, {at: 2s, power-off: s1}]":                    "1s crash[s1] []; 2s power-off[m1 s1] []",
		"[{at: 1s, partition: [[east], [others]]}]":                         "1s partition[] [[m1 r1 s1] [r2 s2 s3 c1]]",
		"[{at: 1s, crash: leader}, {at: 2s, crash: current-replicas}]":      "1s crash[] []; 2s crash[r1 r2] []",
	} {
		if got := firings(runWith(t, "hosts={box: [m1, s1]}", "zones={east: [box, r1]}", "steps="+steps)); got != want {
			t.Errorf("%s\n got %s\nwant %s", steps, got, want)
		}
	}
}

func TestAnEventSetsOffAStepOnce(t *testing.T) {
	r := runWith(t, "steps=[{at: 1s, crash: m1}, {when: {event: +elected-leader, after: 10ms}, crash: leader}]")
	elected := r.Events[slices.IndexFunc(r.Events, func(e record.Event) bool { return e.Kind == sentinel.ElectedLeader })]
	if want := fmt.Sprintf("1s crash[m1] []; %v crash[%s] []", elected.At+10*time.Millisecond, elected.Node); firings(r) != want {
		t.Errorf("got %s, want %s", firings(r), want)
	}
	if f := r.Failover; f == nil || f.Leader == elected.Node || f.Elect < 40*time.Second {
		t.Errorf("another sentinel should have won two failover-timeouts later: %+v", f)
	}
}

func TestAHostHasOneClock(t *testing.T) {
	r := runWith(t, "hosts={box: [s1, s2]}", "steps=[{at: 1s, clock-jump: s1, by: 1h}]")
	s1, s2, s3 := r.Final[3], r.Final[4], r.Final[5]
	if s1.Wall != s2.Wall || s1.Wall-s3.Wall != 3_600_000 {
		t.Errorf("the clocks read %d, %d and %d", s1.Wall, s2.Wall, s3.Wall)
	}
}

func TestFailoverTimeRunsFromTheFaultThatCausedIt(t *testing.T) {
	for steps, want := range map[string]time.Duration{
		"[{at: 1s, cut: [m1, s1]}, {at: 30s, crash: m1}, {at: 31s, cut: [m1, c1]}]":      30 * time.Second,
		"[{at: 4s, cut: [m1, s1]}, {at: 4500ms, partition: [[m1], [others]]}]":           4500 * time.Millisecond,
		"[{at: 1s, pause: m1, for: 1s}, {at: 9s, partition: [[m1], [others]]}]":          9 * time.Second,
		"[{at: 1s, crash: m1}, {at: 2s, restart: m1}, {at: 20s, pause: m1, for: 20s}]":   20 * time.Second,
		"[{at: 1s, crash: r2}, {at: 7s, command: SENTINEL FAILOVER mymaster, node: s2}]": 7 * time.Second,
	} {
		r := runWith(t, "steps="+steps)
		promoted := r.Events[slices.IndexFunc(r.Events, func(e record.Event) bool { return e.Kind == sentinel.PromotedReplica })]
		if f := r.Failover; f.Start != want || f.Start+f.Time() != promoted.At.Truncate(time.Millisecond) || min(f.Detect, f.Agree, f.Elect, f.Promote) < 0 {
			t.Errorf("%s: %+v, want from %v to %v", steps, f, want, promoted.At)
		}
	}
}

func TestTheClusterIsSettledAtTimeZero(t *testing.T) {
	for _, set := range []string{"network.latency=200us", "network.latency=1s", "network.loss=1", "redis.repl-diskless-sync-delay=60", "redis.data-size=100gb"} {
		for _, state := range New(load(t, "testdata/standard.yaml", set), 1, Options{}).State() {
			if s := state.Sentinel; s != nil && (len(s.Groups[0].Peers) != 2 || len(s.Groups[0].Replicas) != 2) {
				t.Errorf("%s: %s knows %+v", set, state.Name, s.Groups[0])
			}
			if d := state.Data; d != nil && d.Role == sentinel.Replica && !d.LinkUp {
				t.Errorf("%s: %s is not in sync", set, state.Name)
			}
		}
	}
}

// The tick that blocks goes on to find INFO overdue, and the reply takes another look-up of the dead name.
func TestSlowLookUpsFollowEachOtherBeforeTheNextTick(t *testing.T) {
	r := runWith(t, "dns={failure-time: 10s}", "steps=[{at: 1s, leave: m1}]")
	if e := r.Events[0]; e.Kind != sentinel.Tilt || e.At < 21*time.Second {
		t.Errorf("first came %s at %v, want +tilt after two look-ups", e.Kind, e.At)
	}
}

// Redis 7.0 and 8.8 go on answering PING.
func TestAFailedForegroundSaveStopsNothing(t *testing.T) {
	r := runWith(t, "redis.save=3600 1", "steps=[{at: 1s, fail-disk: m1, for: 100s}, {at: 2s, command: SAVE, node: m1}, {at: 3s, stop: m1}]")
	if !r.Replies[0].Error || r.Final[0].Data == nil || r.Final[0].Data.Refusal != "" || r.Elections > 0 {
		t.Errorf("SAVE gave %v, and then there were %d elections", r.Replies[0].Lines, r.Elections)
	}
}
