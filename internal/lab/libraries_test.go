//go:build real && linux

// These tests install the real client libraries, so they also need pip, npm, Maven and haproxy.

package lab

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/sentsim/sentsim/internal/lab/fidelity"
	"github.com/sentsim/sentsim/internal/lab/sandbox"
	"github.com/sentsim/sentsim/internal/lab/writer"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

var servedRuns = flag.Int("served-runs", 0, "run each library through sentsim serve so many times for each fault; 0 is once, and no freeze")

// recorded gives a scenario in which every library has a client, and its runs on real servers.
func recorded(t *testing.T, fault string) (*scenarios.Plan, []*record.Result) {
	folder := "../../testdata/recordings/libraries-" + fault
	scenario, err := scenarios.Load(folder + "/scenario.yaml")
	must(t, err)
	runs, err := fidelity.ReadRecording(folder + "/runs.jsonl.gz")
	must(t, err)
	plan, err := scenario.Resolve()
	must(t, err)
	must(t, InstallLibraries(t.Context(), plan, t.Output()))
	return plan, runs
}

func TestLibraries(t *testing.T) {
	faults := []string{"crash", "planned-failover", "freeze"}
	if *servedRuns == 0 {
		faults = faults[:2]
	}
	recorded(t, faults[0]) // install them once
	program := filepath.Join(t.TempDir(), "sentsim")
	must(t, exec.CommandContext(t.Context(), "go", "build", "-o", program, "../../cmd/sentsim").Run())

	var tests sync.WaitGroup
	for _, fault := range faults {
		tests.Go(func() {
			t.Run("served/"+fault, func(t *testing.T) {
				plan, real := recorded(t, fault)
				var runs []*record.Result
				for seed := range max(*servedRuns, 1) {
					runs = append(runs, serveOnce(t, program, plan, seed+1))
				}
				matchRecording(t, runs, real)
			})
		})
	}
	tests.Go(func() { t.Run("real", librariesTakeTheirOptions) })
	tests.Wait()
}

// The cluster has passwords, and each client has the options that the audit advises.
func librariesTakeTheirOptions(t *testing.T) {
	plan, _ := recorded(t, "options")
	server, err := FindServer(t.Context(), "")
	must(t, err)
	plan.Scenario.Duration = 20 * time.Second
	plan.Scenario.Steps = plan.Scenario.Steps[:1] // only the sentinel is frozen, so no vote can split
	plan, err = fidelity.ForServer(plan.Scenario, server.Name)
	must(t, err)
	lab, err := New(t.Context(), plan, Setup{Server: server})
	must(t, err)
	batch, err := lab.RunMany(t.Context(), 1, 1, func() {})
	must(t, err)
	onMaster := func(s record.WriteSpan) bool { return s.Node == "m1" }
	for _, c := range batch.Runs[0].Result.Clients {
		if c.Writes.Acked < 100 || c.Writes.Lost > 0 || c.Waiting > 5*time.Second || !slices.ContainsFunc(c.Spans, onMaster) {
			t.Errorf("%s: %+v, and a wait of %v at the end", c.Name, c.Writes, c.Waiting)
		}
	}
}

// matchRecording wants each client's median within the range of the real runs, give or take the
// second for which libraries and sentinels poll. One that lost nothing for real may lose nothing.
func matchRecording(t *testing.T, runs, real []*record.Result) {
	outage := func(c record.ClientResult) float64 { return c.Outage.Seconds() }
	lost := func(c record.ClientResult) float64 { return float64(c.Writes.Lost) }
	table := "\n| client | outage, real | served | lost, real | served |"
	for _, client := range runs[0].Clients {
		compare := func(what, format string, of func(record.ClientResult) float64, slack float64) {
			want, got := sampleOf(real, client.Name, of), sampleOf(runs, client.Name, of)
			if len(runs) < 3 {
				slack *= 2.5 // a single run is no median, and Redisson waits up to 2 s between tries
			}
			low, high := want[0], want[len(want)-1]
			if median := got.Quantile(0.5); median < low-slack || median > high+slack || high == 0 && median > 0 {
				t.Errorf("%s: %s is %v, and on real servers %v", client.Name, what, got, want)
			}
			for _, s := range []fidelity.Sample{want, got} {
				table += fmt.Sprintf(" "+format+" ("+format+" to "+format+") |", s.Quantile(0.5), s[0], s[len(s)-1])
			}
		}
		table += "\n| " + client.Name + " |"
		compare("the outage", "%.1f", outage, 1)
		compare("the loss", "%.0f", lost, 10)
	}
	t.Log(table)
}

func sampleOf(runs []*record.Result, name string, of func(record.ClientResult) float64) (sample fidelity.Sample) {
	for _, run := range runs {
		sample = append(sample, of(run.Clients[slices.IndexFunc(run.Clients, func(c record.ClientResult) bool { return c.Name == name })]))
	}
	slices.Sort(sample)
	return sample
}

// serveOnce runs the plan's libraries against sentsim serve. Its steps are put off while they start.
func serveOnce(t *testing.T, program string, plan *scenarios.Plan, seed int) *record.Result {
	lead := StartUp(plan, 4)
	args := []string{"serve", "../../testdata/recordings/" + plan.Scenario.Name + "/scenario.yaml", "--format", "json", "--seed", fmt.Sprint(seed), "--set", "duration=10m"}
	for i, step := range plan.Scenario.Steps {
		args = append(args, "--set", fmt.Sprintf("steps.%d.at=%dms", i, (lead+step.At).Milliseconds()))
	}
	var verdict bytes.Buffer
	serve := exec.CommandContext(t.Context(), program, args...)
	serve.Stdout = &verdict
	notices, err := serve.StderrPipe()
	must(t, err)
	start(t, serve, sandbox.Player)
	var sentinels []string
	for lines := bufio.NewScanner(notices); sentinels == nil && lines.Scan(); {
		if list, ok := strings.CutPrefix(lines.Text(), "SENTSIM_SENTINELS="); ok {
			sentinels = strings.Split(list, ",")
		}
	}
	if sentinels == nil {
		t.Fatal("sentsim serve gave no addresses")
	}
	group := plan.Groups[0].MasterName
	ask(t, sentinels[0], "PING") // starts the clock
	ledgers := writeWithEach(t, plan, sentinels, time.Now().Add(lead))

	master := ask(t, sentinels[1], "SENTINEL", "GET-MASTER-ADDR-BY-NAME", group)
	held, result := map[string]bool{}, &record.Result{}
	for _, key := range ask(t, net.JoinHostPort(master[0], master[1]), "KEYS", "*") {
		held[key] = true
	}
	for _, name := range slices.Sorted(maps.Keys(ledgers)) {
		client := ledgers[name].result(held, record.Kept, plan.Scenario.Duration)
		client.Name = name
		result.Clients, result.Writes.Lost = append(result.Clients, client), result.Writes.Lost+client.Writes.Lost
	}
	must(t, serve.Process.Signal(syscall.SIGINT))
	_ = serve.Wait() // the verdict tells
	checkVerdict(t, verdict.Bytes(), result.Writes.Lost)
	return result
}

// The gateway also counts a write whose OK came after the library had given up on it.
func checkVerdict(t *testing.T, verdict []byte, missing int64) {
	var told struct {
		Clients []struct {
			Kind   string
			Writes struct{ Lost int64 }
		}
	}
	must(t, json.Unmarshal(verdict, &told))
	for _, client := range told.Clients {
		if client.Kind == "application" && client.Writes.Lost >= missing && client.Writes.Lost <= missing+10 {
			return
		}
	}
	t.Errorf("%d acknowledged keys are missing on the master, and the verdict is %+v", missing, told)
}

func writeWithEach(t *testing.T, plan *scenarios.Plan, sentinels []string, zero time.Time) map[string]*ledger {
	ledgers := map[string]*ledger{}
	var clients sync.WaitGroup
	for i, node := range plan.Nodes {
		if node.Client == nil || node.Client.Proxy.On {
			continue
		}
		job := writer.Job{
			ClientConfig: *node.Client, Number: i, Group: plan.Groups[0].MasterName, SentinelAddrs: sentinels,
			Set: slices.Collect(maps.Keys(node.Settings)), RehearseAt: time.Now(), FirstTick: zero.Add(rand.N(node.Client.WriteEvery)),
		}
		l := &ledger{}
		ledgers[node.Name] = l
		clients.Go(func() { write(t, job, zero, plan.Scenario.Duration, l) })
	}
	clients.Wait()
	return ledgers
}

func write(t *testing.T, job writer.Job, zero time.Time, duration time.Duration, l *ledger) {
	job.Folder, _ = writer.DefaultFolder() // the libraries were installed there
	command, err := sandbox.Command(t.Context(), clientPart, job)
	must(t, err)
	output, err := command.StdoutPipe()
	must(t, err)
	start(t, command, sandbox.Library)
	time.AfterFunc(time.Until(zero.Add(duration)), func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) })
	l.expect(0)
	for reports, report := json.NewDecoder(output), (writer.Report{}); reports.Decode(&report) == nil; report = (writer.Report{}) {
		if report.Error != "" {
			l.note(time.Since(zero), report.Key, "")
			continue
		} else if report.Key != "" {
			l.note(time.Since(zero), report.Key, "some node")
		}
		l.expect(report.NextDue.Sub(zero))
	}
	_ = command.Wait() // it was killed
}

// start gives a process the priority that it would have in the lab, and a group of its own.
func start(t *testing.T, command *exec.Cmd, priority sandbox.Priority) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the priority ends with the goroutine
		sandbox.SetPriority(priority)
		started <- command.Start()
	}()
	must(t, <-started)
}

func ask(t *testing.T, addr, command string, args ...any) []string {
	conn, err := redis.Dial("tcp", addr, redis.DialReadTimeout(10*time.Second))
	must(t, err)
	defer func() { _ = conn.Close() }()
	reply, err := conn.Do(command, args...)
	must(t, err)
	lines, _ := redis.Strings(reply, nil)
	return lines
}
