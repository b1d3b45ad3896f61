package reports_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

const crowded = `
name: crowded
duration: 2m
groups: {shard: {count: 20}}
cluster: {replicas: 2, sentinels: 7, clients: 3}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}
steps:
  - {at: 1s, every: 15s, pause: current-master, for: 5s}
  - {at: 1s, every: 10s, command: SENTINEL MASTERS, node: s1}
expect: {failovers: 0, elections: 0, lost-writes: 0, two-masters: 0s, no-dual-master: true}
`

func TestTextFitsAScreen(t *testing.T) {
	for _, builtin := range append(scenarios.Builtins(), scenarios.Builtin{Name: "crowded", Text: []byte(crowded)}) {
		scenario, err := scenarios.Parse(builtin.Name, builtin.Text)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := scenario.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := reports.WriteSummary(&out, sim.Record(plan, plan.Seed)); err != nil {
			t.Fatal(err)
		}
		lines, widest := strings.Split(out.String(), "\n"), 0
		for _, line := range lines {
			widest = max(widest, len(line))
		}
		if len(lines) > 50 || widest > 120 {
			t.Errorf("%d lines of up to %d columns:\n%s", len(lines), widest, &out)
		}
	}
}

func TestVerdictOfABrokenInvariant(t *testing.T) {
	result := &record.Result{Duration: time.Minute, Failures: []record.Failure{
		{Check: "failovers", Expected: "1", Seen: "2", At: time.Minute},
		{
			Check: "I2", Invariant: true, Expected: "one leader", Seen: "two", At: 7 * time.Second, Nodes: []string{"s1", "s2"},
			Leading: []record.Event{{At: 6500 * time.Millisecond, Node: "s1", Kind: sentinel.ElectedLeader, Subject: "m1"}},
		},
	}}
	want := `FAIL      invariant I2 at 7.000s (s1, s2): expected one leader; seen two
            6.500s  s1  +elected-leader  m1
FAIL      failovers: expected 1; seen 2
Replay    sentsim run x --seed 4
`
	if got := reports.Verdict(result, reports.Source{File: "x"}.Replay(4)); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestReplayNotice(t *testing.T) {
	result := &record.Result{Model: 2, Digest: "aa"}
	for saved, want := range map[scenarios.Replay]string{
		{Model: 2, Digest: "aa"}: "",
		{Model: 1, Digest: "aa"}: "its digest is the same",
		{Model: 1, Digest: "bb"}: "not the saved run: it was saved with model 1",
		{Model: 2, Digest: "bb"}: "its digest is aa, not bb",
	} {
		if got := reports.ReplayNotice(&saved, result, false); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%+v gave %q, want %q", saved, got, want)
		}
	}
}

func TestAShellReadsTheReplayCommandBack(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not on the PATH")
	}
	source := reports.Source{File: "it's $HOME `x`.yaml", Sets: []string{"name=a\x1b'\\\nb", "redis.requirepass=hunter2"}}
	command := source.Replay(3)
	out, err := exec.Command("bash", "-c", `sentsim() { printf '%s|' "$@"; }; SECRET1='my secret'; `+command).Output()
	want := "run|" + source.File + "|--set|" + source.Sets[0] + "|--set|redis.requirepass=my secret|--seed|3|"
	if err != nil || string(out) != want || strings.ContainsAny(command, "\x1b\n") {
		t.Errorf("%s gave %q, %v", command, out, err)
	}
}
