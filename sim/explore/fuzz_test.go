package explore

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/record"
)

// search runs cases until one fails.
func search(t testing.TB, job FuzzJob, cases uint64) (*Fuzzer, *FuzzTally) {
	t.Helper()
	fuzzer, err := NewFuzzer(job)
	if err != nil {
		t.Fatal(err)
	}
	tally := &FuzzTally{}
	for number := uint64(1); number <= cases && tally.Failed == 0; number++ {
		outcome, err := fuzzer.Case(number)
		if err != nil {
			t.Fatal(err)
		}
		tally.Add(number, outcome)
	}
	return fuzzer, tally
}

// minimize also makes sure that the saved file gives the run that it claims to.
func minimize(t *testing.T, fuzzer *Fuzzer, number uint64) *FuzzFinding {
	t.Helper()
	if number == 0 {
		t.Fatal("nothing was found")
	}
	found, err := fuzzer.Minimize(t.Context(), number)
	if err != nil {
		t.Fatal(err)
	}
	saved := parse(t, string(found.Text))
	result, err := sim.Run(saved)
	if err != nil {
		t.Fatal(err)
	}
	fails := slices.ContainsFunc(result.Failures, func(f record.Failure) bool { return f.Check == found.Failed })
	if *saved.Replay != (scenarios.Replay{Model: sim.ModelVersion, Digest: result.Digest}) || fails != (found.Failed != "") {
		t.Fatalf("the replay has digest %s and the failures %v:\n%s", result.Digest, result.Failures, found.Text)
	}
	return found
}

func TestDrawnCasesBreakNothingAndReachFar(t *testing.T) {
	fuzzer, tally := search(t, FuzzJob{Seed: 1}, 600)
	if tally.Failed != 0 {
		t.Fatalf("%s", minimize(t, fuzzer, tally.Failed).Text)
	}
	var never []string
	for i, count := range tally.Reached {
		if count == 0 {
			never = append(never, CoveragePoints[i])
		}
	}
	if len(never) > len(CoveragePoints)/6 || len(tally.Traps) == 0 || len(tally.Exemptions) == 0 {
		t.Errorf("traps %v; never reached: %q", tally.Traps, never)
	}
}

func TestSplitBrainIsFoundAndShrunkToTwoSteps(t *testing.T) {
	for seed := range uint64(5) {
		fuzzer, tally := search(t, FuzzJob{Seed: seed, Scenario: "duration: 60s\nexpect: {no-dual-master: true}"}, 100)
		if found := minimize(t, fuzzer, tally.Failed); found.Failed != check.NoDualMaster || len(found.Scenario.Steps) > 2 {
			t.Errorf("seed %d:\n%s", seed, found.Text)
		}
	}
}

const quickCluster = "duration: 60s\ncluster: {clients: 1}\nsentinel: {down-after-milliseconds: 2000, failover-timeout: 5000}\n"

func TestTheUsersClusterIsKeptAndTheirStepsAreNot(t *testing.T) {
	job := FuzzJob{Seed: 1, Scenario: quickCluster + `
redis: {hz: 20}
steps: [{at: 50s, command: SENTINEL MYID, node: s1}]
expect: {failovers: 1, master: r1, failover-time: {max: 1h}, lost-writes: {max: 20}, events: [{event: +tilt}]}`}
	fuzzer, tally := search(t, job, 200)
	found := minimize(t, fuzzer, tally.Failed)
	kept := slices.ContainsFunc(found.Scenario.Steps, func(step scenarios.Step) bool { return step.Action == scenarios.Command })
	if found.Failed != "lost-writes" || found.Scenario.Redis["hz"] != "20" || kept {
		t.Errorf("got\n%s", found.Text)
	}
}

func TestATrapFailsOnlyThoseWhoAsk(t *testing.T) {
	job := FuzzJob{Seed: 1, Scenario: quickCluster, Faults: []scenarios.Action{Rebuild}, MaxSteps: 2}
	const trap = "forgotten-node"
	if _, tally := search(t, job, 60); tally.Failed != 0 || tally.Traps[trap].Count == 0 {
		t.Fatalf("case %d failed; traps: %v", tally.Failed, tally.Traps)
	}
	byName, byExpectation := job, job
	byName.Trap = trap
	byExpectation.Scenario += "expect: {converges: 3m}"
	for _, job := range []FuzzJob{byName, byExpectation} {
		fuzzer, tally := search(t, job, 60)
		if found := minimize(t, fuzzer, tally.Failed); found.Failed != check.Converges || found.Trap == "" {
			t.Errorf("got\n%s", found.Text)
		}
	}
}

func TestTheWorstCaseStaysAsBadWhenShrunk(t *testing.T) {
	for _, goal := range []Goal{MostLostWrites, LongestOutage} {
		fuzzer, tally := search(t, FuzzJob{Seed: 1, Scenario: quickCluster, Maximize: goal}, 30)
		if found := minimize(t, fuzzer, tally.Worst); goal.score(found.Result) < tally.WorstScore || goal.score(found.Result) != found.Score {
			t.Errorf("%s of %d became %d:\n%s", goal, tally.WorstScore, goal.score(found.Result), found.Text)
		}
	}
}

func TestJobsAndOutcomesSurviveJSON(t *testing.T) {
	job := FuzzJob{Seed: 1 << 63, Scenario: quickCluster, Faults: Accidents[:3], MaxSteps: 3, Maximize: LongestOutage}
	here, _ := search(t, job, 0)
	there, _ := search(t, throughJSON(t, job), 0)
	for number := uint64(20); number > 0; number-- {
		want, _ := here.Case(number)
		if got, _ := there.Case(number); !reflect.DeepEqual(throughJSON(t, got), want) {
			t.Errorf("case %d: got %+v, want %+v", number, got, want)
		}
	}
}

func throughJSON[T any](t *testing.T, value T) (copied T) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &copied)
	}
	if err != nil {
		t.Fatal(err)
	}
	return copied
}

func TestHealLeavesEveryNodeRunningAndReachable(t *testing.T) {
	schedules := []*scenarios.Scenario{parse(t, quickCluster+`steps:
  - {when: +tilt, crash: r1}  # it never fires, but keeps r1 from being absent at first
  - {when: +tilt, crash: r2}
  - {at: 1s, crash: m1}
  - {at: 2s, join: [r1, r2]}
  - {when: +switch-master, restart: m1}`)}
	for seed := range uint64(150) {
		schedules = append(schedules, Generate(seed, Space{}))
	}
	for _, faults := range schedules {
		healed, err := Heal(faults, 15*time.Second)
		if err != nil {
			t.Fatal(err)
		}
		run := mustSimulate(t, healed)
		for _, node := range run.Final {
			if node.Status != record.Running || len(node.CutFrom) > 0 {
				t.Fatalf("%s is %s and cut from %v:\n%s", node.Name, node.Status, node.CutFrom, healed.Marshal(nil))
			}
		}
		if last := run.Steps[len(run.Steps)-1]; last.At > faults.Duration {
			t.Fatalf("%s came after the heal:\n%s", last.Text, healed.Marshal(nil))
		}
	}
}

func TestHealPutsEveryMistakeRight(t *testing.T) {
	const locked = `redis: {requirepass: a, masterauth: a, rename-command: CONFIG HIDDEN}
sentinel: {auth-pass: a, requirepass: b, rename-command: CONFIG HIDDEN, down-after-milliseconds: 1000, failover-timeout: 3000, quorum: 3}
`
	for node, mistakes := range map[string][]mistake{"r1": dataMistakes, "s1": sentinelMistakes} {
		for _, m := range mistakes {
			faults := parse(t, "duration: 40s\ncluster: {replicas: 1}\n"+locked)
			wrong := scenarios.Step{At: time.Second, Action: scenarios.Restart, Targets: []string{node}}
			wrong.Boot.Set = scenarios.Settings{m.name: m.wrong[0]}
			faults.Steps = []scenarios.Step{wrong}
			healed, err := Heal(faults, time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			healed.Steps = append(healed.Steps, scenarios.Step{At: 70 * time.Second, Action: scenarios.Leave, Targets: []string{"m1"}})
			healed.Expect.Settles = true
			if run := mustSimulate(t, healed); !run.Passed() || run.Master != "r1" {
				t.Errorf("%v\n%s", run.Failures, healed.Marshal(nil))
			}
		}
	}
}

func TestSettlesSeesWhatConvergesDoesNot(t *testing.T) {
	for want, step := range map[string]string{
		"":                                     "crash: m1",
		"r1 has no link to m1":                 "restart: r1, set: {masterauth: wrong}",
		"s1 is in TILT, and does not judge m1": "every: 10s, times: 5, clock-jump: s1, by: 5s",
		"s1 does not list s2":                  "restart: s2, set: {announce-port: 1}",
		"s1 gets no PONG from r1":              "cut: [s1, r1]",
	} {
		run := mustSimulate(t, parse(t, quickCluster+"expect: {converges: 15s, settles: true}\nsteps: [{at: 1s, "+step+"}]"))
		got := ""
		for _, failure := range run.Failures {
			got = failure.Seen
		}
		if got != want {
			t.Errorf("after %s: got %q, want %q", step, got, want)
		}
	}
}

// Sentinels that start while two masters' names fail take a request for a vote in one group for the other's.
func TestTwoLeadersThroughNamesThatDoNotResolveAreExempt(t *testing.T) {
	scenario := parse(t, `duration: 10s
start: cold
groups: {a: {}, b: {}}
zones: {one: [a-m1, b-m1, s1], two: [a-r1, b-r1, s2], three: [a-r2, b-r2, s3]}
sentinel: {down-after-milliseconds: 2000}
network: {cross-zone: {latency: 30ms}}
dns: {}
steps: [{at: 3s, leave: one}, {at: 4s, restart: [s1, s3]}]`)
	exempt := false
	for seed := range uint64(100) {
		scenario.Seed = &seed
		run := mustSimulate(t, scenario)
		if !run.Passed() {
			t.Fatalf("seed %d: %v", seed, run.Failures)
		}
		exempt = exempt || slices.ContainsFunc(run.Exemptions, func(e record.Exemption) bool { return e.Reason == "two masters' names did not resolve" })
	}
	if !exempt {
		t.Error("no epoch had two leaders")
	}
}

func TestAPanicIsAFindingWithASignature(t *testing.T) {
	signature := func(index int) string {
		var found trial
		err := found.judge(&scenarios.Scenario{}, func(*scenarios.Scenario) (simulation, error) {
			return Guard(1, func() (simulation, error) { return []simulation{}[index], nil })
		})
		if err != nil || found.Failed != Panicked {
			t.Fatalf("got %q, %v", found.Failed, err)
		}
		return found.signature()
	}
	if signature(1) != signature(25) {
		t.Error("the same panic has two signatures")
	}
}

func BenchmarkFuzzCase(b *testing.B) {
	fuzzer, _ := search(b, FuzzJob{Seed: 1}, 0)
	for number := uint64(1); b.Loop(); number++ {
		if _, err := fuzzer.Case(number); err != nil {
			b.Fatal(err)
		}
	}
}
