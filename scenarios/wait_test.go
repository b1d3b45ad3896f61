package scenarios_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
)

const quickCluster = `
duration: 90s
cluster: {clients: 1}
hosts: {a: [m1, s1], b: [r1, s2], c: [r2, s3]}
sentinel: {down-after-milliseconds: 2000, failover-timeout: 5000}
`

func runText(t *testing.T, text string) *sim.Result {
	t.Helper()
	scenario, err := scenarios.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	again, err := scenarios.Parse("written", scenario.Marshal(nil))
	if err != nil {
		t.Fatal(err)
	}
	result, saved := sim.New(resolve(t, scenario), 1, sim.Options{}).Finish(), sim.New(resolve(t, again), 1, sim.Options{}).Finish()
	check(t, "the digest of the scenario as written back", saved.Digest, result.Digest)
	return result
}

func TestStepsWaitForEachOther(t *testing.T) {
	r := runText(t, quickCluster+`
redis: {data-size: 1gb}
steps:
  - {at: 5s, power-off: current-master-host}
  - {wait-for: new-master, restart: taken-down}
  - {wait-for: in-sync m1, pause: s2, for: 1s}
  - {after: 2s, command: PING, node: s2}
  - {wait-for: settled}
`)
	if !r.Passed() || len(r.Steps) != 5 {
		t.Fatalf("fired %v, failed %v", r.Steps, r.Failures)
	}
	check(t, "who came back", strings.Join(r.Steps[1].Nodes, " "), "m1 s1")
	check(t, "the restart follows the promotion", r.Steps[1].At >= r.Failover.Start+r.Failover.Time(), true)
	check(t, "a gigabyte takes 20 s to copy and load", r.Steps[2].At-r.Steps[1].At > 20*time.Second, true)
	check(t, "after counts from the end of the pause", (r.Steps[3].At - r.Steps[2].At).Round(10*time.Millisecond), 3*time.Second)
}

func TestAStepThatFollowsRepeatsWithTheOneBefore(t *testing.T) {
	r := runText(t, quickCluster+`
steps:
  - {at: 5s, every: 40s, times: 2, crash: current-master}
  - {wait-for: [new-master, agreed], restart: taken-down}
`)
	check(t, "firings", len(r.Steps), 4)
	for i := 0; i+1 < len(r.Steps); i += 2 {
		check(t, "the same node", slices.Equal(r.Steps[i].Nodes, r.Steps[i+1].Nodes), true)
	}
}

func TestCaughtUpWaitsForAReplicaThatLags(t *testing.T) {
	r := runText(t, quickCluster+`
steps:
  - {at: 5s, wait-for: caught-up}
  - {at: 10s, cut: [m1, r1]}
  - {after: 1s, wait-for: in-sync}
  - {wait-for: caught-up}
  - {at: 20s, heal: all}
`)
	check(t, "no lag, no wait", r.Steps[0].At < 5100*time.Millisecond, true)
	check(t, "a silent link counts as up", r.Steps[2].At < 12*time.Second, true)
	check(t, "the last to fire", r.Steps[4].Index, 3)
}

func TestAStepThatNeverFiresFailsTheRun(t *testing.T) {
	r := runText(t, quickCluster+`
steps:
  - {at: 5s, stop: r1}
  - {after: 5s, wait-for: in-sync, stop: s1}
  - {after: 0s, restart: taken-down}
  - {at: 6s, crash: r2}
`)
	if r.Passed() || len(r.Skipped) != 2 {
		t.Fatalf("skipped %v, failed %v", r.Skipped, r.Failures)
	}
	check(t, "why", r.Failures[0].Seen, "step 2 (stop s1) never fired: it still waited at the end (not in-sync: r2 is not running)")
	check(t, "the next", r.Skipped[1].Why, "it follows step 2, which never fired")
}

func TestPasswordsChangeAtRunTime(t *testing.T) {
	r := runText(t, quickCluster+`
redis: {requirepass: old-secret, masterauth: old-secret}
nodes: {s1: {auth-pass: old-secret}, s2: {auth-pass: old-secret}, s3: {auth-pass: old-secret}}
steps:
  - {at: 5s, command: ACL SETUSER default >new-secret, node: m1}
  - {at: 6s, restart: c1, set: {password: new-secret}}
  - {at: 7s, command: ACL SETUSER default <never-set, node: m1}
  - {at: 10s, command: ACL SETUSER default <new-secret, node: m1}
  - {at: 80s, restart: c1}
expect:
  write-outage: {min: 9s, max: 11s} # only a new connection needs the password
  replies: [{after: 7s, before: 8s, contains: ERR}]
`)
	check(t, "failures", len(r.Failures), 0)
	for _, step := range r.Steps {
		check(t, step.Text+" shows a password", strings.Contains(step.Text, "secret") || strings.Contains(step.Text, "never-set"), false)
	}
}

func TestBadWaitsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"steps: [{wait-for: insync}]":                          "in-sync",
		"steps: [{wait-for: is-master}]":                       "needs a node",
		"steps: [{wait-for: in-sync s1}]":                      "s1 is a sentinel",
		"steps: [{wait-for: agreed settled}]":                  "as a list",
		"steps: [{at: 1s, after: 1s, crash: m1}]":              "not both",
		"steps: [{every: 1s, wait-for: agreed}]":               "neither every nor when",
		"steps: [{at: 1s, command: ACL SETUSER >a, node: m1}]": "name comes first",
		"groups: {a: {master-name: x}, b: {master-name: x}}":   "watched-by",
	} {
		scenario, err := scenarios.Parse("test", []byte("duration: 9s\n"+text))
		if err == nil {
			_, err = scenario.Resolve()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestMergedClustersAreExplained(t *testing.T) {
	var kinds []diagnose.Kind
	for _, f := range diagnose.Explain(sim.Record(resolve(t, edited(t, "clusters-merge", "")), 1)).Findings {
		if f.Cause == diagnose.SharedName && f.Group == "blog" && slices.Contains(f.Steps, 1) {
			kinds = append(kinds, f.Kind)
		}
		check(t, f.Text, f.Certainty == diagnose.Unknown, false)
	}
	check(t, "what the shared name and the reused address explain", slices.Equal(kinds, []diagnose.Kind{diagnose.Membership, diagnose.Reconfig, diagnose.Loss}), true)
}
