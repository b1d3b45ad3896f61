package audit

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

func planOf(t *testing.T, text string) *scenarios.Plan {
	t.Helper()
	s, err := scenarios.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := s.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func auditRunbook(t *testing.T, text string, runbook Runbook, options Options) *RunbookReport {
	t.Helper()
	report, err := RunRunbook(t.Context(), planOf(t, text), runbook, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const threeHosts = `
duration: 60s
hosts: {a: [m1, s1], b: [r1, s2], c: [r2, s3]}
sentinel: {quorum: 2, down-after-milliseconds: 2000, failover-timeout: 5000, auth-pass: old}
redis: {appendonly: yes, requirepass: old, masterauth: old}
`

func TestBuiltinRunbooksAreThoseThatAreWritten(t *testing.T) {
	t.Parallel()
	describe := func(s *scenarios.Scenario) (lines []string) {
		for _, step := range s.Steps {
			if lines = append(lines, step.Describe()); step.Waits() {
				lines = append(lines, scenarios.Step{Action: scenarios.WaitFor, WaitFor: step.WaitFor}.Describe())
			}
		}
		return lines
	}
	for name := range builtinRunbooks {
		shipped, err := scenarios.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		written := auditRunbook(t, threeHosts, Runbook{Builtin: name}, Options{PlainOnly: true})
		if diff := cmp.Diff(describe(shipped), describe(written.Scenario)); diff != "" {
			t.Errorf("%s (-shipped +written):\n%s", name, diff)
		}
	}
}

func TestBuiltinRunbooksSuitOtherDeployments(t *testing.T) {
	t.Parallel()
	const login = "duration: 1m\nsentinel: {down-after-milliseconds: 3000, auth-pass: old}\n"
	for _, deployment := range []string{
		"version: valkey\ncluster: {replicas: 1, sentinels: 5}\nredis: {requirepass: old, masterauth: old}\nclient: {kind: lettuce}",
		"version: redis-6.2\ndns: {}\nredis: {requirepass: old, masterauth: old, port: 7000, min-replicas-to-write: 1, data-size: 1gb}",
		"groups: {cache: {replicas: 3}, other: {}}\nnetwork: {latency: 20ms}\nclient: {kind: jedis, username: app, password: a}\n" +
			"redis: {requirepass: old, masteruser: sync, masterauth: b, user: [app on >a ~* +@all, sync on >b +@all]}",
	} {
		for name := range builtinRunbooks {
			if report := auditRunbook(t, login+deployment, Runbook{Builtin: name}, Options{PlainOnly: true}); report.Faults != nil {
				t.Errorf("%s on\n%s\n%v", name, deployment, report.Faults)
			}
		}
	}
}

const newSentinels = `
duration: 60s
cluster: {sentinels: 6}
steps:
  - {at: 5s, join: [s4, s5, s6]}
  - {wait-for: settled, restart: all-clients, set: {sentinels: s4 s5 s6}}
  - {after: 1s, stop: [s1, s2, s3]}
  - {after: 1s, command: SENTINEL RESET mymaster, node: [s4, s5, s6]}
  - {wait-for: settled}
`

func TestAClientLeftWithRetiredSentinelsIsCaught(t *testing.T) {
	t.Parallel()
	options := Options{Faults: []Fault{Crash}, Load: Load{Client: "jedis"}}
	whole := planOf(t, "cluster: {sentinels: 6, clients: 1}"+strings.Replace(newSentinels, "cluster: {sentinels: 6}", "", 1)).Scenario
	good := auditRunbook(t, threeHosts, Runbook{From: whole}, options)
	if !good.Passed() || !slices.ContainsFunc(good.During, func(e *Exposure) bool { return e.Harm == DownUntilRepair && slices.Contains(e.Steps, 3) }) {
		t.Errorf("it should pass, and be exposed while the retired sentinels count as voters: %+v", good)
	}
	whole.Steps[1].Boot.Set = nil
	bad := auditRunbook(t, threeHosts, Runbook{From: whole}, options)
	if bad.Faults != nil || bad.Passed() || !bad.LessSafe() || bad.Afterwards[0].Failures[0] != "the master crashes" || !strings.Contains(bad.Afterwards[0].Why, "only s1, s2 and s3") {
		t.Fatalf("it should work, and leave the cluster less safe: %+v", bad)
	}
	replayed, err := sim.Run(bad.Afterwards[0].Scenario)
	if err != nil || replayed.Failovers != 1 || !replayed.Unrecovered || replayed.Writes.Acked != bad.Afterwards[0].worst.outcome.acked {
		t.Errorf("the row's scenario is not its run: %v, %+v", err, replayed)
	}
}

func TestAChangeThatIsNotSavedLeavesTheClusterLessSafe(t *testing.T) {
	t.Parallel()
	report := auditRunbook(t, threeHosts+`
cluster: {clients: 1}
steps:
  - {at: 5s, command: CONFIG SET requirepass new masterauth new, node: [m1, r1, r2]}
  - {after: 0s, command: SENTINEL SET mymaster auth-pass new, node: all-sentinels}
  - {after: 0s, restart: c1, set: {password: new}}
`, Runbook{}, Options{Faults: []Fault{Restart}})
	if report.Faults != nil || !report.LessSafe() {
		t.Errorf("got %+v", report)
	}
}

func TestARunbookThatCannotEndNeverPasses(t *testing.T) {
	t.Parallel()
	report := auditRunbook(t, threeHosts+"steps: [{at: 5s, stop: s3}, {wait-for: new-master, restart: taken-down}]", Runbook{}, Options{})
	if report.Passed() || report.Tried || !strings.Contains(report.Faults[0], "not new-master: s1 names m1") {
		t.Errorf("got %+v", report)
	}
}

func TestARunbookDoesNotWaitForAReseed(t *testing.T) {
	t.Parallel()
	const steps = "steps:\n  - {at: 1s, restart: r1}\n"
	plain := auditRunbook(t, threeHosts+steps, Runbook{}, Options{PlainOnly: true})
	reseeded := auditRunbook(t, threeHosts+steps+"  - {at: 59s, reseed: 1}\n", Runbook{}, Options{PlainOnly: true})
	if reseeded.Plain.Digest != plain.Plain.Digest {
		t.Errorf("the steps were %v", reseeded.Plain.Steps)
	}
}
