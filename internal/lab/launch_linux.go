package lab

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/lab/ownsentinel"
	"github.com/sentsim/sentsim/internal/lab/sandbox"
	"github.com/sentsim/sentsim/internal/lab/tunnet"
	"github.com/sentsim/sentsim/internal/lab/writer"
	"github.com/sentsim/sentsim/scenarios"
)

// The names under which this program plays a part in the lab.
const (
	clusterPart  = "sentsim-lab"
	sentinelPart = "sentsim-lab-sentinel"
	clientPart   = "sentsim-lab-client"
)

// ServePart takes over the program if the lab started it, as a cluster, a sentinel or a client. A
// program that uses the lab calls it first, in main or TestMain.
func ServePart() {
	sandbox.Serve(clusterPart, runCluster)
	sandbox.Serve(sentinelPart, ownsentinel.Run)
	sandbox.Serve(clientPart, func(job writer.Job) error { return writer.Run(job, os.Stdout) })
}

// job is one run, as it is handed into the sandbox.
type job struct {
	Setup
	// ScenarioFile has labels in place of passwords, so no server can repeat one in its log.
	ScenarioFile []byte
	DryRun       bool          // build the network, and start nothing
	Libraries    string        // the folder of real client libraries
	StartUp      time.Duration // added to the warm-up, for them
}

func (l *Lab) checkMachine(ctx context.Context) error {
	if err := l.findFakeTime(); err != nil {
		return err
	}
	if _, err := os.Stat(tunnet.Device); err != nil {
		return fmt.Errorf("real servers are connected through TUN devices: %w", err)
	}
	if _, err := l.launch(ctx, true, 0); err != nil {
		return fmt.Errorf("cannot build the sealed network: %w\nIt takes user namespaces and %s; docs/verify.md says how to allow them", err, tunnet.Device)
	}
	return nil
}

func (l *Lab) findFakeTime() error {
	if !slices.ContainsFunc(l.plan.Scenario.Steps, func(step scenarios.Step) bool { return step.Action == scenarios.ClockJump }) {
		return nil
	}
	if l.FakeTime != "" {
		_, err := os.Stat(l.FakeTime)
		if err == nil {
			l.FakeTime, err = filepath.Abs(l.FakeTime)
		}
		return err
	}
	for _, dir := range []string{"/usr/lib*", "/usr/lib/*", "/usr/local/lib*"} {
		if found, _ := filepath.Glob(dir + "/faketime/libfaketimeMT.so.1"); len(found) > 0 {
			l.FakeTime = found[0]
			return nil
		}
	}
	return errors.New("a clock-jump step needs libfaketime; install it, or give the path of libfaketimeMT.so.1 with --faketime")
}

func (l *Lab) launch(ctx context.Context, dryRun bool, startUp time.Duration) ([]byte, error) {
	command, err := sandbox.Command(ctx, clusterPart, job{l.Setup, l.plan.Scenario.Marshal(nil), dryRun, l.libraries, startUp})
	if err != nil {
		return nil, err
	}
	// A second thread would double the cost of each packet, by waking up to look for work.
	command.Env = append(baseEnvironment(), "GOMAXPROCS=1")
	return sandbox.Run(command)
}

func baseEnvironment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
}

func (l *Lab) runOnce(ctx context.Context, startUp time.Duration) (*Run, error) {
	output, err := l.launch(ctx, false, startUp)
	if err != nil {
		return nil, err
	}
	run := &Run{}
	return run, gob.NewDecoder(bytes.NewReader(output)).Decode(run)
}
