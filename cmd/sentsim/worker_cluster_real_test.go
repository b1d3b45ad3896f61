//go:build real

package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/sentsim/sentsim/sim/explore"
)

// natsCluster is three servers on loopback, by name.
type natsCluster map[string]*natsServer

// startNATSCluster returns once the cluster can hold a stream with three replicas.
func startNATSCluster(t *testing.T) (natsCluster, jetstream.JetStream) {
	t.Helper()
	t.Parallel()
	var routes []string
	var held []net.Listener // until its server starts, so that no route leads to a port of another's
	for range 3 {
		held = append(held, must(net.Listen("tcp", "127.0.0.1:0")))
		routes = append(routes, "nats://"+held[len(held)-1].Addr().String())
	}
	cluster := natsCluster{}
	for i, route := range routes {
		name := fmt.Sprint("n", i)
		cluster[name] = &natsServer{t: t, store: t.TempDir(), port: "-1", flags: []string{
			"--jetstream", "--name", name, "--cluster_name", "c", "--cluster", route, "--routes", strings.Join(routes, ","),
		}}
		_ = held[i].Close()
		cluster[name].start()
	}
	conn := must(nats.Connect(cluster["n0"].host))
	t.Cleanup(conn.Close)
	js := must(jetstream.New(conn))
	for range 60 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "READY", Replicas: 3})
		if err == nil {
			cancel()
			return cluster, js
		}
		<-ctx.Done()
		cancel()
	}
	t.Fatal("the cluster did not form")
	return nil, nil
}

// runAndLose does a job whose owner and worker are on the stream's server, and kills so many servers,
// that one first, in the middle of it.
func (c natsCluster) runAndLose(t *testing.T, js jetstream.JetStream, servers int, maxWait time.Duration) (leader string, err error) {
	t.Helper()
	c["n0"].connect(1)
	leader = must(js.Stream(t.Context(), "SENTSIM_TASKS")).CachedInfo().Cluster.Leader
	serveInProcess(t, c[leader].connect(1), "worker", noiseKind(func(uint64) {}))
	const cases = 300
	next := uint64(1)
	err = queue.Run(t.Context(), c[leader].connect(1), noiseKind(nil), 8, explore.FirstSeeds(cases), maxWait, func(n uint64, data []byte) error {
		if n != next || !bytes.Equal(data, noise(n, 8)) {
			t.Errorf("outcome %d is wrong, or came in place of %d", n, next)
		}
		if next++; n != 5 {
			return nil
		}
		killProcess(c[leader].process)
		for name, other := range c {
			if name != leader && servers > 1 {
				killProcess(other.process)
				servers--
			}
		}
		return nil
	})
	if err == nil && next != cases+1 {
		t.Errorf("it ended before case %d", next)
	}
	return leader, err
}

func TestRealNATSClusterOutlivesTheStreamsServer(t *testing.T) {
	cluster, js := startNATSCluster(t)
	if _, err := cluster.runAndLose(t, js, 1, time.Minute); err != nil {
		t.Error(err)
	}
}

func TestRealNATSClusterWithoutAMajoritySaysSo(t *testing.T) {
	cluster, js := startNATSCluster(t)
	if _, err := cluster.runAndLose(t, js, 2, 10*time.Second); !strings.Contains(fmt.Sprint(err), "only if most of the servers are up") {
		t.Errorf("got %v", err)
	}
}

func TestRealNATSClusterNamesTheServerOfAnOnlyReplica(t *testing.T) {
	cluster, js := startNATSCluster(t)
	must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "SENTSIM_TASKS", Subjects: []string{"sentsim.tasks.>"}, Retention: jetstream.WorkQueuePolicy}))
	leader, err := cluster.runAndLose(t, js, 1, 10*time.Second)
	if !strings.Contains(fmt.Sprint(err), "Its only replica is on the server "+leader+": start that again") {
		t.Errorf("got %v", err)
	}
	// A job that starts now has never seen the stream. Once the advice is followed, it works.
	survivor := cluster[map[bool]string{true: "n1", false: "n0"}[leader == "n0"]]
	if _, stderr, status := callSentsim(t, "sweep", "crash", "--nats", survivor.host, "--nats-wait", "1s"); status != exitBadInput || !strings.Contains(stderr, "start the servers that are down") {
		t.Errorf("status %d: %s", status, stderr)
	}
	startWorker(t, "--nats", survivor.host)
	cluster[leader].start()
	sweepsAsItDoesLocally(t, "--nats", survivor.host)
}
