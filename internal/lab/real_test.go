//go:build real && linux

// These tests need redis-server and redis-cli on PATH. They spend their time waiting, so each starts
// its runs in a goroutine and does not count on go test's -parallel.

package lab

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sentsim/sentsim/internal/lab/fidelity"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

func TestRealServers(t *testing.T) {
	var tests sync.WaitGroup
	for name, test := range map[string]func(*testing.T){
		"a crash agrees":                         crashAgrees,
		"a healed partition agrees":              healedPartitionAgrees,
		"our sentinel wins real votes":           ownSentinelLeads,
		"our sentinel follows a real leader":     ownSentinelFollows,
		"real clients follow our sentinels":      clientsFollowOwnSentinels,
		"writes on a disk are not lost":          writesOnDiskAreUnserved,
		"writes in no memory are lost":           writesInNoMemoryAreLost,
		"a planted bug is reported":              plantedBugIsReported,
		"a killed verify leaves nothing":         killedVerifyLeavesNothing,
		"a node can reach and write nothing":     nodesAreSealedIn,
		"a cluster with only TLS and ACL users":  func(t *testing.T) { stageOnce(t, "locked", Setup{}) },
		"names that failed resolve again":        func(t *testing.T) { stageOnce(t, "names-return", Setup{}) },
		"a master that has left keeps no writes": func(t *testing.T) { stageOnce(t, "master-leaves", Setup{}) },
		"passwords stay out of what is recorded": passwordsStayOut,
	} {
		tests.Go(func() { t.Run(name, test) })
	}
	tests.Wait()
}

// stage makes real runs of a scenario in testdata.
func stage(t *testing.T, name string, runs int, setup Setup) (*scenarios.Scenario, *Batch) {
	t.Helper()
	scenario, err := scenarios.Load(filepath.Join("testdata", name+".yaml"))
	must(t, err)
	setup.KeepLog = true
	setup.Server, err = FindServer(t.Context(), "")
	must(t, err)
	plan, err := fidelity.ForServer(scenario, setup.Server.Name)
	must(t, err)
	lab, err := New(t.Context(), plan, setup)
	must(t, err)
	batch, err := lab.RunMany(t.Context(), runs, runs, func() {})
	must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the first run's log:\n" + batch.Runs[0].Log.String())
		}
	})
	return scenario, batch
}

func stageOnce(t *testing.T, name string, setup Setup) *record.Result {
	t.Helper()
	return stageRun(t, name, setup).Result
}

// stageRun makes one run, which must meet its scenario's expectations.
func stageRun(t *testing.T, name string, setup Setup) *Run {
	t.Helper()
	_, batch := stage(t, name, 1, setup)
	result := batch.Runs[0].Result
	for _, failure := range result.Failures {
		t.Errorf("%s: expected %s, saw %s", failure.Check, failure.Expected, failure.Seen)
	}
	return batch.Runs[0]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func agrees(t *testing.T, name string) {
	scenario, batch := stage(t, name, 10, Setup{})
	comparison, err := fidelity.Verify(t.Context(), scenario, batch.Results(), explore.FirstSeeds(fidelity.Seeds))
	must(t, err)
	if comparison.Verdict() != fidelity.Agrees {
		t.Errorf("%s: %v", comparison.Verdict(), comparison.Differences())
	}
	if failovers, _ := comparison.Measure("failovers"); failovers.Real.Quantile(0.5) != 1 {
		t.Errorf("real failovers: %v", failovers.Real)
	}
}

func crashAgrees(t *testing.T)           { agrees(t, "crash") }
func healedPartitionAgrees(t *testing.T) { agrees(t, "healed-partition") }

func writesOnDiskAreUnserved(t *testing.T) { stageOnce(t, "unserved", Setup{}) }
func writesInNoMemoryAreLost(t *testing.T) { stageOnce(t, "partly-lost", Setup{}) }

func ownSentinelLeads(t *testing.T) {
	stageOnce(t, "s1-leads", Setup{OwnSentinels: []string{"s1"}})
}

func ownSentinelFollows(t *testing.T) {
	stageOnce(t, "s1-leads", Setup{OwnSentinels: []string{"s2", "s3"}})
}

func clientsFollowOwnSentinels(t *testing.T) {
	// s1, s2 and s3 are the fourth to sixth nodes.
	const write = `redis-cli -h "$(redis-cli -h 10.0.0.5 -p 26379 sentinel get-master-addr-by-name mymaster | head -n 1)" set greeting hello`
	result := stageOnce(t, "go-redis", Setup{OwnSentinels: []string{"s1", "s2", "s3"}, Guests: []Guest{
		{Node: "s3", Args: []string{"redis-cli", "-p", "26379", "subscribe", "+switch-master"}},
		{At: 12 * time.Second, Node: "c1", Args: []string{"sh", "-c", write}},
	}})
	if f := result.Failover; f == nil || f.Unrecovered {
		t.Errorf("go-redis never wrote to a new master: %+v", f)
	}
	if heard := result.Replies[0].Lines; !slices.Contains(heard, "mymaster 10.0.0.1 6379 10.0.0.3 6379") {
		t.Errorf("redis-cli subscribe heard %q", heard)
	}
	if got := result.Replies[1].Lines; !slices.Equal(got, []string{"OK"}) {
		t.Errorf("redis-cli's write got %q", got)
	}
}

// build makes a sentsim in which some text of a source file is replaced, or with no file, a true one.
func build(t *testing.T, file, old, replacement string) string {
	t.Helper()
	dir := t.TempDir()
	program := filepath.Join(dir, "sentsim")
	args := []string{"build", "-pgo=off", "-o", program}
	if file != "" {
		path, err := filepath.Abs(file)
		must(t, err)
		source, err := os.ReadFile(path)
		must(t, err)
		if !bytes.Contains(source, []byte(old)) {
			t.Fatalf("%s no longer has %q", file, old)
		}
		mutant, overlay := filepath.Join(dir, "mutant.go"), filepath.Join(dir, "overlay.json")
		must(t, os.WriteFile(mutant, bytes.Replace(source, []byte(old), []byte(replacement), 1), 0o600))
		must(t, os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {%q: %q}}`, path, mutant), 0o600))
		args = append(args, "-overlay", overlay)
	}
	if output, err := exec.CommandContext(t.Context(), "go", append(args, "../../cmd/sentsim")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

// plantedBugIsReported doubles the hello period, by which a wiped sentinel finds its peers again.
func plantedBugIsReported(t *testing.T) {
	const scenario = "testdata/rediscovery.yaml"
	recording := filepath.Join(t.TempDir(), "runs.jsonl")
	buggy := build(t, "../../sentinel/config.go", "Hello: 2000", "Hello: 4000")
	output, err := exec.CommandContext(t.Context(), buggy, "verify", scenario, "--record", recording).CombinedOutput()
	reported := slices.ContainsFunc(strings.Split(string(output), "\n"), func(line string) bool {
		return strings.Contains(line, string(sentinel.NewPeer)) && strings.HasSuffix(line, "differs")
	})
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || !reported {
		t.Errorf("with the bug: %v\n%s", err, output)
	}
	if output, err := exec.CommandContext(t.Context(), build(t, "", "", ""), "verify", scenario, "--recorded", recording).CombinedOutput(); err != nil {
		t.Errorf("without the bug: %v\n%s", err, output)
	}
}

func descendants(pid string) (found []string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			found = append(append(found, child), descendants(child)...)
		}
	}
	return found
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until " + what)
		}
	}
}

func killedVerifyLeavesNothing(t *testing.T) {
	program := build(t, "", "", "")
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		dir := t.TempDir()
		verify := exec.CommandContext(t.Context(), program, "verify", "crash", "--runs", "2", "--set", "start=cold", "--record", "runs.jsonl")
		verify.Dir, verify.Env = dir, append(os.Environ(), "TMPDIR="+dir)
		must(t, verify.Start())
		var started []string
		eventually(t, "both clusters run", func() bool {
			started = descendants(fmt.Sprint(verify.Process.Pid))
			return len(started) >= 2*8
		})
		must(t, verify.Process.Signal(signal))
		if err := verify.Wait(); signal == os.Interrupt && verify.ProcessState.ExitCode() != 130 {
			t.Errorf("after Ctrl-C: %v", err)
		}
		eventually(t, "its processes are gone", func() bool {
			return !slices.ContainsFunc(started, func(pid string) bool {
				status, err := os.ReadFile("/proc/" + pid + "/status")
				return err == nil && !bytes.Contains(status, []byte("zombie"))
			})
		})
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v left %v", signal, left)
		}
	}
}

func nodesAreSealedIn(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "written")
	result := stageOnce(t, "idle", Setup{Guests: []Guest{
		{Node: "m1", Args: []string{"cat", "/proc/net/route"}},
		{At: time.Second, Node: "m1", Args: []string{"touch", outside}},
	}})
	if routes := result.Replies[0].Lines[1:]; len(routes) != 1 || !strings.HasPrefix(routes[0], "lab0\t") {
		t.Errorf("routes: %q", routes)
	}
	if _, err := os.Stat(outside); err == nil || !strings.Contains(fmt.Sprint(result.Replies[1].Lines), "Read-only") {
		t.Errorf("a node could write outside: %q", result.Replies[1].Lines)
	}
}

func passwordsStayOut(t *testing.T) {
	run := stageRun(t, "passwords", Setup{OwnSentinels: []string{"s2"}})
	var recording strings.Builder
	must(t, fidelity.WriteRecording(&recording, "runs.jsonl", []*record.Result{run.Result}))
	if output := recording.String() + run.Log.String(); strings.Contains(output, "sesame") {
		t.Errorf("a password is in %s", output)
	}
}

func TestMain(m *testing.M) {
	ServePart()
	m.Run()
}
