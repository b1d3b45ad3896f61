package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

func TestInterruptLeavesWholeLinesAndSaysSo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C")
	}
	sweep := exec.Command("sentsim", "sweep", "crash", "--seeds", "1000000000", "--format", "jsonl")
	var stderr strings.Builder
	sweep.Stderr = &stderr
	pipe, err := sweep.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	startProcess(t, sweep)
	lines := bufio.NewReader(pipe)
	if _, err := lines.Peek(1); err != nil {
		t.Fatal(err)
	}
	if err := sweep.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	out, _ := io.ReadAll(lines)
	_ = sweep.Wait() // its status is checked
	runs := 0
	for line := range strings.Lines(string(out)) {
		if runs++; !json.Valid([]byte(line)) || !strings.Contains(line, fmt.Sprintf(`"seed":%d,`, runs)) {
			t.Fatalf("line %d: %s", runs, line)
		}
	}
	said := strings.ReplaceAll(stderr.String(), ",", "")
	if sweep.ProcessState.ExitCode() != exitInterrupted || !strings.Contains(said, fmt.Sprintf("partial: %d of", runs)) {
		t.Errorf("status %d after %d runs: %s", sweep.ProcessState.ExitCode(), runs, &stderr)
	}
}

func TestWhatIsNoNATSServerIsNamedWithoutThePassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	_, stderr, status := callSentsim(t, "sweep", "crash", "--nats", "nats://me:hunter2@"+listener.Addr().String())
	if status != exitBadInput || !strings.Contains(stderr, "cannot connect to NATS at "+listener.Addr().String()) || strings.Contains(stderr, "hunter2") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestAPlanGivesTheSameRunAfterItsJourneyToAWorker(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		here, _, err := (&scenarioFlags{}).load(builtin.Name)
		if err != nil {
			t.Fatal(err)
		}
		if len(here.Nodes) > 100 { // slow, and in no other way special
			continue
		}
		sent, err := json.Marshal(here)
		var there *scenarios.Plan
		if err != nil || json.Unmarshal(sent, &there) != nil {
			t.Fatalf("%s does not travel: %v", builtin.Name, err)
		}
		if a, b := sim.New(here, 5, sim.Options{}).Finish(), sim.New(there, 5, sim.Options{}).Finish(); a.Digest != b.Digest {
			t.Errorf("%s: digest %s here, %s there", builtin.Name, a.Digest, b.Digest)
		}
	}
}
