package check

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func splitBrain() *record.Result {
	outcome := record.Outcome{
		Master: "r1", Failovers: 1, Elections: 2, Writes: record.Writes{Lost: 7}, Outage: 6 * time.Second,
		Failover: &record.Failover{Detect: 5 * time.Second, Promote: time.Second}, TwoMasters: 9 * time.Second,
	}
	interval := record.Interval{Kind: record.TwoWritable, From: 11 * time.Second, To: 20 * time.Second, Nodes: []string{"m1", "r1"}}
	return &record.Result{
		Model: 1, Duration: time.Minute, Outcome: outcome,
		Groups:  []record.GroupResult{{Name: mymaster, Outcome: outcome, Intervals: []record.Interval{interval}}},
		Clients: []record.ClientResult{{Name: "c1", Writes: outcome.Writes}},
		Events:  []record.Event{{At: 10 * time.Second, Node: "s1", Kind: sentinel.SDown, Subject: "m1", Group: mymaster}},
		Replies: []record.Reply{{At: time.Second, Node: "s1", Command: "SENTINEL  ckquorum mymaster", Lines: []string{"OK 3", "usable"}}},
	}
}

func summary(failures []record.Failure) string {
	var lines []string
	for _, f := range failures {
		lines = append(lines, fmt.Sprintf("%s at %s: %s; %s", f.Check, f.At, f.Expected, f.Seen))
	}
	return strings.Join(lines, "\n")
}

func TestExpectations(t *testing.T) {
	for expect, want := range map[string]string{
		"master: [r1, r2], failovers: 1, lost-writes: {max: 7}": "",
		"master: [m1, r2]":                                            "master at 1m0s: m1 or r2; r1",
		"elections: 1":                                                "elections at 1m0s: 1; 2",
		"failover-time: {min: 1s, max: 5s}":                           "failover-time at 1m0s: 1s to 5s; 6s",
		"write-outage: {max: 5s}":                                     "write-outage at 1m0s: at most 5s; 6s",
		"no-master: {min: 1s}":                                        "no-master at 1m0s: at least 1s; 0s",
		"groups: {mymaster: {two-masters: {max: 1s}}}":                "two-masters at 1m0s: at most 1s; 9s",
		"clients: {c1: {lost-writes: 0}}":                             "lost-writes at 1m0s: 0; 7",
		"no-dual-master: true":                                        "no-dual-master at 11s: never two nodes that accept writes; m1 and r1 would accept writes at once, for 9s",
		"events: [{event: +sdown, node: s1, subject: m1}]":            "",
		"events: [{event: +sdown, node: s2}]":                         "events at 1m0s: at least 1 of +sdown on s2; 0",
		"events: [{event: +sdown, before: 9s}]":                       "events at 1m0s: at least 1 of +sdown before 9s; 0",
		"events: [{event: +sdown, never: true}]":                      "events at 10s: 0 of +sdown; 1",
		"replies: [{command: sentinel CKQUORUM, contains: 3 usable}]": "",
		"replies: [{command: SENTINEL CKQUORUM, contains: NOQUORUM}]": `replies at 1s: "NOQUORUM" in the reply to SENTINEL CKQUORUM; "OK 3 usable"`,
		"replies: [{command: SENTINEL, after: 2s, contains: OK}]":     `replies at 1m0s: "OK" in the reply to SENTINEL after 2s; no such command was answered`,
	} {
		plan := resolve(t, "cluster: {clients: 1}\nsteps: [{at: 3s, command: SENTINEL CKQUORUM mymaster, node: s1}]\nexpect: {"+expect+"}")
		if got := summary(Expectations(plan, splitBrain())); got != want {
			t.Errorf("%s:\n got %s\nwant %s", expect, got, want)
		}
	}
}

// cluster gives the states of the default cluster, in which m1, r1 and r2 follow whom they are given,
// or are masters, and the sentinels name the rest.
func cluster(masters ...string) ([]record.NodeState, *record.Directory) {
	states := make([]record.NodeState, len(masters))
	directory := &record.Directory{Addrs: map[sentinel.Addr]string{}}
	for i, name := range []string{"m1", "r1", "r2", "s1", "s2", "s3"} {
		states[i] = record.NodeState{Name: name, Status: record.Running}
		directory.Addrs[sentinel.Addr{Host: name}] = name
		switch master := masters[i]; {
		case master == "down":
			states[i].Status = record.Down
		case i >= s1:
			states[i].Sentinel = &sentinel.View{Groups: []sentinel.GroupView{{Name: mymaster, Announced: sentinel.Addr{Host: master}}}}
		case master == "":
			states[i].Data = &record.DataState{Role: sentinel.Master}
		default:
			states[i].Data = &record.DataState{Role: sentinel.Replica, Master: master, LinkUp: true}
		}
	}
	return states, directory
}

func TestConverges(t *testing.T) {
	plan := resolve(t, "steps: [{at: 5s, pause: m1, for: 5s}]\nexpect: {converges: 20s}")
	for want, masters := range map[string][]string{
		"":                      {"down", "", "r1", "r1", "down", "r1"},
		"no master":             {"r1", "m1", "m1", "m1", "m1", "m1"},
		"m1 and r1 are masters": {"", "", "r1", "r1", "r1", "r1"},
		"r1 is the master, but r2 follows m1, s3 names m1": {"r1", "", "m1", "r1", "r1", "m1"},
	} {
		c := New(plan, nil)
		c.Fired(&plan.Scenario.Steps[0], 10*time.Second)
		deadline, _ := c.NextDeadline(5 * time.Second)
		if deadline != 30*time.Second || c.Due(deadline-1) || !c.Due(deadline) {
			t.Fatalf("the deadline is %s", deadline)
		}
		states, directory := cluster(masters...)
		c.Settled(deadline, states, directory)
		if want != "" {
			want = "converges at 30s: one master that all agree on, 20s after the last step; " + want
		}
		if got := summary(c.Finish(time.Minute, nil)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTheMastersOldAddressIsNotTheMaster(t *testing.T) {
	states, directory := cluster("", "m1", "m1", "m1", "down", "down")
	states[m1].Addr.Host = "elsewhere"
	if got := GroupStates(resolve(t, ""), states, directory)[0].Disagreement().Text; got != "m1 is the master, but s1 names m1:0" {
		t.Errorf("got %q", got)
	}
}

func TestADeadlinePastTheEndIsNotMet(t *testing.T) {
	plan := resolve(t, "steps: [{when: +sdown, crash: m1}]\nexpect: {converges: 20s}")
	c := New(plan, nil)
	c.Fired(&plan.Scenario.Steps[0], 50*time.Second)
	if got := summary(c.Finish(time.Minute, nil)); !strings.Contains(got, "the duration must be at least 1m10s") {
		t.Errorf("got %q", got)
	}
}
