package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
)

// natsServer is a server of the test's own, on a loopback port of its choice.
type natsServer struct {
	t          *testing.T
	flags      []string
	store      string
	host, port string
	process    *exec.Cmd
}

func startNATS(t *testing.T, flags ...string) *natsServer {
	t.Helper()
	if _, err := exec.LookPath("nats-server"); err != nil {
		t.Skip("nats-server is not on the PATH")
	}
	t.Parallel()
	s := &natsServer{t: t, flags: flags, store: t.TempDir(), port: "-1"}
	s.start()
	return s
}

func (s *natsServer) start() {
	s.t.Helper()
	ports := s.t.TempDir()
	flags := []string{"--addr", "127.0.0.1", "--port", s.port, "--store_dir", s.store, "--ports_file_dir", ports}
	s.process = startProcess(s.t, exec.Command("nats-server", append(flags, s.flags...)...))
	for range 1000 {
		var listening struct{ NATS []string }
		content, _ := os.ReadFile(filepath.Join(ports, fmt.Sprintf("nats-server_%d.ports", s.process.Process.Pid)))
		if json.Unmarshal(content, &listening) == nil && len(listening.NATS) > 0 {
			_, s.host, _ = strings.Cut(listening.NATS[0], "://")
			_, s.port, _ = net.SplitHostPort(s.host)
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	s.t.Fatal("nats-server did not start")
}

func (s *natsServer) connect(model int) *queue.Conn {
	s.t.Helper()
	conn, err := queue.Connect(s.t.Context(), queue.Server{URL: s.host}, model, func(string) {})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(conn.Close)
	return conn
}

func startProcess(t *testing.T, process *exec.Cmd) *exec.Cmd {
	t.Helper()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { killProcess(process) })
	return process
}

func killProcess(process *exec.Cmd) {
	_ = process.Process.Kill() // it may have ended
	_ = process.Wait()
}

// callSentsim runs the command to its end.
func callSentsim(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errOut bytes.Buffer
	process := exec.CommandContext(t.Context(), "sentsim", args...)
	process.Stdout, process.Stderr = &out, &errOut
	if err := process.Run(); process.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errOut.String(), process.ProcessState.ExitCode()
}

func TestSweepOverWorkersSurvivesAKillAndARestart(t *testing.T) {
	server := startNATS(t, "--jetstream")
	var workers []*exec.Cmd
	for range 3 {
		workers = append(workers, startProcess(t, exec.Command("sentsim", "worker", "--workers", "1", "--nats", server.host)))
	}
	sweep := []string{"sweep", "crash", "--set", "duration=14s", "--vary", "network.latency=1ms,40ms", "--seeds", "1000", "--format", "jsonl", "--events"}
	want, _, wantStatus := callSentsim(t, sweep...)

	remote := exec.Command("sentsim", append(sweep, "--nats", server.host)...)
	var stderr, got strings.Builder
	remote.Stderr = &stderr
	pipe, err := remote.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	startProcess(t, remote)
	// The pipe holds the sweep back, so that it cannot end before the faults.
	for lines, n := bufio.NewScanner(pipe), 0; lines.Scan(); n++ {
		got.WriteString(lines.Text() + "\n")
		switch n {
		case 100:
			killProcess(workers[0])
		case 400:
			killProcess(server.process)
			server.start()
		}
	}
	_ = remote.Wait() // its status is compared
	if got.String() != want || strings.Count(want, "\n") != 2000 || remote.ProcessState.ExitCode() != wantStatus {
		t.Errorf("%d bytes and status %d; the local sweep gave %d and %d\n%s", got.Len(), remote.ProcessState.ExitCode(), len(want), wantStatus, &stderr)
	}
	if !strings.Contains(stderr.String(), "NATS is back") {
		t.Errorf("the restart went unnoticed:\n%s", &stderr)
	}
}

func TestWorkersGiveTheLocalOutputWithLoginAndTLS(t *testing.T) {
	certificate, key := writeLoopbackCertificate(t)
	server := startNATS(t, "--jetstream", "--user", "sim", "--pass", "hunter2", "--tls", "--tlscert", certificate, "--tlskey", key)
	worker := exec.Command("sentsim", "worker", "--nats", server.host, "--nats-ca", certificate)
	worker.Env = append(os.Environ(), "NATS_USER=sim", "NATS_PASSWORD=hunter2")
	startProcess(t, worker)

	for _, call := range [][]string{
		{"sweep", "split-brain", "--seeds", "40", "--set", "redis.requirepass=a", "--set", "redis.masterauth=a", "--vary", "sentinel.auth-pass=a,b"},
		{"fuzz", "--cases", "20", "--format", "json"},
	} {
		want, _, wantStatus := callSentsim(t, call...)
		got, stderr, status := callSentsim(t, append(call, "--nats", "tls://sim:hunter2@"+server.host, "--nats-ca", certificate)...)
		if got != want || status != wantStatus || status > 1 {
			t.Errorf("status %d, want %d\n%s%s\nwant\n%s", status, wantStatus, stderr, got, want)
		}
	}
	for cause, flags := range map[string][]string{
		"Authorization Violation; check the login": {"--nats", "tls://sim:hunter3@" + server.host, "--nats-ca", certificate},
		"certificate": {"--nats", "tls://sim:hunter2@" + server.host},
	} {
		_, stderr, status := callSentsim(t, append([]string{"sweep", "crash"}, flags...)...)
		if status != 2 || !strings.Contains(stderr, cause) || strings.Contains(stderr, "hunter") {
			t.Errorf("status %d, want 2 and %q with no password: %s", status, cause, stderr)
		}
	}
}

// writeLoopbackCertificate saves the one that Go's test servers use.
func writeLoopbackCertificate(t *testing.T) (certificate, key string) {
	t.Helper()
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	keyBytes, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	certificate, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	if err := errors.Join(err,
		os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600),
		os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes}), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return certificate, key
}

func serveInProcess(t *testing.T, conn *queue.Conn, name string, kind queue.AnyKind) {
	t.Helper()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = conn.Serve(t.Context(), name, 1, []queue.AnyKind{kind}) // tests cut connections on purpose
	}()
	t.Cleanup(func() { <-done })
}

func TestAWorkerOfAnotherModelIsTurnedAway(t *testing.T) {
	server := startNATS(t, "--jetstream")
	serveInProcess(t, server.connect(sim.ModelVersion+1), "stranger", sweepKind)
	stdout, stderr, status := callSentsim(t, "sweep", "crash", "--nats", server.host, "--nats-wait", "4s")
	if status != 2 || stdout != "" || !strings.Contains(stderr, "turned away worker stranger") || !strings.Contains(stderr, "gave up after 4s: no worker") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestAServerWithoutJetStreamIsNamed(t *testing.T) {
	server := startNATS(t)
	if _, stderr, status := callSentsim(t, "worker", "--nats", server.host); status != 2 || !strings.Contains(stderr, "--jetstream") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestALostServerEndsTheJob(t *testing.T) {
	server := startNATS(t, "--jetstream")
	conn := server.connect(1)
	killProcess(server.process)
	err := queue.Run(t.Context(), conn, noiseKind(nil), 1, explore.FirstSeeds(5), 2*time.Second, func(uint64, []byte) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "no connection to NATS") {
		t.Errorf("got %v", err)
	}
}

// noise does not compress.
func noise(n uint64, size int) []byte {
	data := make([]byte, size)
	_, _ = io.ReadFull(rand.NewChaCha8([32]byte{byte(n)}), data)
	return data
}

// noiseKind is a job whose outcomes have the size that it gives.
func noiseKind(before func(n uint64)) queue.Kind[int, []byte] {
	return queue.Kind[int, []byte]{Name: "noise", Prepare: func(size int) (func(context.Context) explore.Worker[[]byte], error) {
		return func(context.Context) explore.Worker[[]byte] {
			return func(n uint64) ([]byte, error) {
				before(n)
				return noise(n, size), nil
			}
		}, nil
	}}
}

func TestATaskOutlivesItsWorkerAndTheServersStore(t *testing.T) {
	const size = 1_200_000 // more than one message holds
	server := startNATS(t, "--jetstream")
	doomed, died := server.connect(1), make(chan struct{})
	serveInProcess(t, doomed, "doomed", noiseKind(func(uint64) {
		doomed.Close()
		close(died)
	}))
	heir := server.connect(1)
	done := make(chan struct{})
	go func() {
		defer close(done)
		<-died
		_ = heir.Serve(t.Context(), "heir", 1, []queue.AnyKind{noiseKind(func(n uint64) {
			if n == 9 {
				panic("broken")
			}
		})})
	}()
	t.Cleanup(func() { <-done })

	next := uint64(1)
	err := queue.Run(t.Context(), server.connect(1), noiseKind(nil), size, explore.FirstSeeds(12), time.Minute, func(n uint64, data []byte) error {
		if n != next || !bytes.Equal(data, noise(n, size)) {
			t.Errorf("outcome %d is wrong, or came in place of %d", n, next)
		}
		if next++; n == 2 {
			killProcess(server.process)
			server.store = t.TempDir()
			server.start()
		}
		return nil
	})
	if bug, ok := errors.AsType[*explore.Bug](err); !ok || bug.Seed != 9 || next != 9 {
		t.Errorf("ended before case %d with %v; want the bug of case 9", next, err)
	}
}
