package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/sentsim/sentsim/sim/explore"
)

// sweepsAsItDoesLocally fails unless a small sweep with these flags gives the local output.
func sweepsAsItDoesLocally(t *testing.T, flags ...string) {
	t.Helper()
	sweep := []string{"sweep", "crash", "--seeds", "10"}
	want, _, _ := callSentsim(t, sweep...)
	if got, stderr, status := callSentsim(t, append(sweep, flags...)...); got != want || status != 0 || strings.Contains(stderr, "Violation") {
		t.Errorf("status %d\n%s%s", status, stderr, got)
	}
}

func startWorker(t *testing.T, flags ...string) *exec.Cmd {
	t.Helper()
	return startProcess(t, exec.Command("sentsim", append([]string{"worker", "--workers", "1"}, flags...)...))
}

func writeTemporary(t *testing.T, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARunThatIsTooLargeFailsTheJobAndTheWorkerLives(t *testing.T) {
	server := startNATS(t, "--jetstream")
	worker := exec.Command("sentsim", "worker", "--workers", "2", "--nats", server.host)
	worker.Env = append(os.Environ(), "GOMEMLIMIT=16MiB")
	startProcess(t, worker)
	_, stderr, status := callSentsim(t, "sweep", writeEndlessLog(t), "--seeds", "2", "--nats", server.host)
	if status != exitBadInput || !regexp.MustCompile(`on worker \S+, this needs more than the 16 MiB of memory`).MatchString(stderr) {
		t.Errorf("status %d: %s", status, stderr)
	}
	sweepsAsItDoesLocally(t, "--nats", server.host)
}

// endlessKind is a job whose runs go on until they are stopped.
func endlessKind(began func(), stopped chan<- struct{}) queue.Kind[int, int] {
	return queue.Kind[int, int]{Name: "endless", Prepare: func(int) (func(context.Context) explore.Worker[int], error) {
		return func(ctx context.Context) explore.Worker[int] {
			return func(uint64) (int, error) {
				began()
				<-ctx.Done()
				close(stopped)
				return 0, ctx.Err()
			}
		}, nil
	}}
}

func eavesdrop(t *testing.T, server *natsServer, subject string) *nats.Subscription {
	t.Helper()
	conn, err := nats.Connect(server.host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	heard, err := conn.SubscribeSync(subject)
	if err != nil || conn.Flush() != nil {
		t.Fatal("cannot subscribe:", err)
	}
	return heard
}

func TestAWorkerDropsTheRunOfAJobThatHasEnded(t *testing.T) {
	for _, killed := range []bool{false, true} {
		t.Run(fmt.Sprint("killed=", killed), func(t *testing.T) {
			server := startNATS(t, "--jetstream")
			owner, stopped := server.connect(1), make(chan struct{})
			if !killed { // with another listener, only the owner's own word shows that it has gone
				eavesdrop(t, server, "sentsim.jobs.>")
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			kind := endlessKind(func() {
				if killed {
					owner.Close()
				}
				cancel()
			}, stopped)
			serveInProcess(t, server.connect(1), "worker", kind)
			if err := queue.Run(ctx, owner, kind, 0, explore.FirstSeeds(1), time.Minute, nil); !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			<-stopped
		})
	}
}

func TestAJobThatEndsLeavesTheTasksOfAnotherInTheQueue(t *testing.T) {
	server := startNATS(t, "--jetstream")
	queued, kind := eavesdrop(t, server, "sentsim.tasks.>"), noiseKind(func(uint64) {})
	start := func(ctx context.Context) <-chan error {
		owner, ended := server.connect(1), make(chan error, 1)
		go func() {
			ended <- queue.Run(ctx, owner, kind, 1, explore.FirstSeeds(1), time.Minute, func(uint64, []byte) error { return nil })
		}()
		if _, err := queued.NextMsgWithContext(ctx); err != nil {
			t.Fatal(err)
		}
		return ended
	}
	patient, giveUp := context.WithTimeout(t.Context(), 30*time.Second)
	defer giveUp()
	abandoned, abandon := context.WithCancel(patient)
	first, other, last := start(abandoned), start(patient), start(abandoned)
	abandon()
	<-first
	<-last
	serveInProcess(t, server.connect(1), "worker", kind)
	if err := <-other; err != nil {
		t.Error(err)
	}
}

func TestAnAccountThatRequiresMaxBytesGetsAStream(t *testing.T) {
	for name, limits := range map[string]string{"large": "max_file: 1G", "small": "max_file: 10M, disk_max_stream_bytes: 3M"} {
		t.Run(name, func(t *testing.T) {
			server := startNATS(t, "--jetstream", "--config", writeTemporary(t,
				`accounts: {A: {users: [{user: sim, password: pw}], jetstream: {max_bytes_required: true, `+limits+`}}}`))
			startWorker(t, "--nats", "sim:pw@"+server.host)
			sweepsAsItDoesLocally(t, "--nats", "sim:pw@"+server.host)
		})
	}
}

// documentedUser is a server's config with a user who has the permissions in the manual.
func documentedUser(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(repository, "docs", "sweeps.md"))
	block := regexp.MustCompile("(?s)```conf\r?\n(permissions.*?)```").FindSubmatch(page)
	if err != nil || block == nil {
		t.Fatalf("no permissions in the manual: %v", err)
	}
	return fmt.Sprintf("authorization: {users: [{user: sim, password: pw\n%s}]}", block[1])
}

func TestThePermissionsInTheManualAreEnough(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	server := startNATS(t, "--jetstream", "--log", log, "--config", writeTemporary(t, documentedUser(t)))
	startWorker(t, "--nats", "sim:pw@"+server.host)
	sweepsAsItDoesLocally(t, "--nats", "sim:pw@"+server.host)
	if logged, err := os.ReadFile(log); err != nil || strings.Contains(string(logged), "Violation") {
		t.Errorf("%v\n%s", err, logged)
	}
}
