package simtest_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/simtest"
)

func ping(conn net.Conn) error {
	_ = conn.SetDeadline(time.Now().Add(2 * time.Second))
	if _, err := io.WriteString(conn, "PING\r\n"); err != nil {
		return err
	}
	_, err := io.ReadFull(conn, make([]byte, len("+PONG\r\n")))
	return err
}

func dial(cluster *simtest.Cluster, node string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	return cluster.Dial(ctx, "tcp", cluster.Address(node))
}

func TestFaultsReachTheConnection(t *testing.T) {
	for _, test := range []struct {
		step      string
		open, new error // what a connection from before the step gets, and a dial after it
	}{
		{"crash: m1", io.EOF, syscall.ECONNREFUSED},
		{"power-off: m1", os.ErrDeadlineExceeded, context.DeadlineExceeded},
		{"cut: [app, m1]", os.ErrDeadlineExceeded, context.DeadlineExceeded},
		{"pause: m1, for: 1m", os.ErrDeadlineExceeded, nil},
		{"command: CLIENT KILL TYPE normal, node: m1", io.EOF, nil},
		{"crash: r1", nil, nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			cluster := simtest.Start(t, plain())
			conn, err := dial(cluster, "m1")
			if err != nil || ping(conn) != nil {
				t.Fatalf("no first PING: %v", err)
			}
			cluster.Apply(test.step)
			time.Sleep(time.Millisecond)
			if err := ping(conn); !errors.Is(err, test.open) {
				t.Errorf("after %s, PING gives %v, want %v", test.step, err, test.open)
			}
			if _, err := dial(cluster, "m1"); !errors.Is(err, test.new) {
				t.Errorf("after %s, a dial gives %v, want %v", test.step, err, test.new)
			}
		})
	}
}

func TestARoundTripTakesTheModelsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scenario := plain()
		scenario.Network.Latency = new(35 * time.Millisecond)
		cluster, began := simtest.Start(t, scenario), time.Now()
		conn, err := dial(cluster, "m1")
		for trips := 2; trips < 5; trips++ { // the dial was the first
			if err := errors.Join(err, ping(conn)); err != nil || time.Since(began) != time.Duration(trips)*70*time.Millisecond {
				t.Fatalf("%d round trips took %s (%v)", trips, time.Since(began), err)
			}
		}
	})
}

func TestALibraryIsToldNoHostName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scenario := plain()
		scenario.DNS = &scenarios.DNS{}
		cluster := simtest.Start(t, scenario)
		sentinel := redis.NewSentinelClient(&redis.Options{Addr: cluster.Sentinels()[0], Dialer: cluster.Dial})
		defer func() { _ = sentinel.Close() }()
		master, err := sentinel.GetMasterAddrByName(t.Context(), cluster.Group()).Result()
		if err != nil || net.ParseIP(master[0]) == nil {
			t.Fatalf("the master is at %q (%v)", master, err)
		}
		if err := newGoRedis(t, cluster).Set(t.Context(), "key", 1, 0).Err(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestWaitForLooksBackToTheLastStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := simtest.Start(t, plain())
		cluster.Apply("crash: current-master")
		all := cluster.WaitFor("event: +switch-master, count: 3", time.Minute)
		if first := cluster.WaitFor("+switch-master", 0); cluster.Now() != all.At || first.At > all.At || first.Node == all.Node {
			t.Errorf("at %s, the first switch was %v and the third %v", cluster.Now(), first, all)
		}
		time.Sleep(time.Minute) // past the scenario's duration
		cluster.Apply("crash: current-master")
		if next := cluster.WaitFor("+switch-master", time.Minute); next.At < all.At+time.Minute {
			t.Errorf("the switch at %s is from before the step", next.At)
		}
	})
}

// recorder is a test whose failure is looked at, and not reported.
type recorder struct {
	*testing.T
	log      strings.Builder
	failed   bool
	cleanups []func()
}

func (r *recorder) Cleanup(f func())                { r.cleanups = append(r.cleanups, f) }
func (r *recorder) Failed() bool                    { return r.failed }
func (r *recorder) Logf(format string, args ...any) { fmt.Fprintf(&r.log, format+"\n", args...) }
func (r *recorder) Fatalf(format string, args ...any) {
	r.Logf(format, args...)
	r.failed = true
	runtime.Goexit()
}

// wantFailure runs a test in a bubble, and sees that it fails with the texts in its log.
func wantFailure(t *testing.T, test func(*recorder), texts ...string) (log string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r, ended := &recorder{T: t}, make(chan struct{})
		go func() {
			defer close(ended)
			defer func() {
				for _, cleanup := range r.cleanups {
					defer cleanup()
				}
			}()
			test(r)
		}()
		<-ended
		for _, text := range texts {
			if log = r.log.String(); !r.failed || !strings.Contains(log, text) {
				t.Errorf("want a failure with %q; failed is %t, with:\n%s", text, r.failed, log)
			}
		}
	})
	return log
}

func TestMistakesFailTheTest(t *testing.T) {
	for want, mistake := range map[string]func(*simtest.Cluster){
		`did you mean "m1"`:             func(c *simtest.Cluster) { c.Apply("crash: m11") },
		"applied at once":               func(c *simtest.Cluster) { c.ApplyStep(scenarios.Step{At: time.Second, Action: scenarios.Heal}) },
		`did you mean "+switch-master"`: func(c *simtest.Cluster) { c.WaitFor("switch-master", time.Second) },
		"no +sdown within 3s":           func(c *simtest.Cluster) { c.WaitFor("+sdown", 3*time.Second) },
		"at least one event":            func(c *simtest.Cluster) { c.WaitFor("event: +sdown, never: true", time.Second) },
		"the run is finished":           func(c *simtest.Cluster) { c.Finish(); c.Apply("crash: m1") },
	} {
		wantFailure(t, func(r *recorder) { mistake(simtest.Start(r, plain())) }, want)
	}
}

func TestALostWriteFailsTheExpectation(t *testing.T) {
	for _, values := range []bool{false, true} {
		page := filepath.Join(t.TempDir(), "run.html")
		log := wantFailure(t, func(r *recorder) {
			scenario, _ := scenarios.Parse("", []byte("{duration: 1m, cluster: {clients: [app]}, expect: {lost-writes: 0}}"))
			cluster := simtest.StartWith(r, scenario, simtest.Options{Page: page, Values: values})
			cluster.Apply("partition: [[m1, app], [others]]")
			direct := redis.NewClient(&redis.Options{Addr: cluster.Address("m1"), Dialer: cluster.Dial})
			defer func() { _ = direct.Close() }()
			direct.Set(r.Context(), "order:17", "card-number", 0)
			cluster.WaitFor("+switch-master", time.Minute)
		}, "lost-writes: expected 0; seen 1", "SET order:17", "+switch-master")
		html, err := os.ReadFile(page)
		if err != nil || len(html) == 0 || strings.Contains(log, "card-number") != values {
			t.Errorf("with values %t, the page has %d bytes (%v), and the log is:\n%s", values, len(html), err, log)
		}
	}
}

func TestDrawnFaultsUnderRapid(t *testing.T) {
	faults := simtest.Faults(plain(), explore.Space{Actions: explore.Accidents, MaxSteps: 3})
	rapid.Check(t, func(t *rapid.T) {
		scenario := faults.Draw(t, "scenario")
		rapid.SyncTest(t, func(t *rapid.T) {
			cluster := simtest.Start(t, scenario)
			send := withRedigo(nil, cluster)
			acked := addUntil(cluster, send, "set", min(scenario.Duration, 4*time.Second))
			if counted := cluster.Finish().Writes.Acked; acked == 0 || counted < acked {
				t.Fatalf("the client saw %d writes acknowledged, and the verdict counts %d", acked, counted)
			}
		})
	})
}

var replays = flag.Int("replays", 0, "run each library so many times on one seed, and log how many different runs that gives")

func distinctRuns(t *testing.T, library string, times int) (digests, masters, outages map[string]int) {
	digests, masters, outages = map[string]int{}, map[string]int{}, map[string]int{}
	for range times {
		synctest.Test(t, func(t *testing.T) {
			cluster := simtest.Start(t, simtest.Load(t, "crash"))
			addUntil(cluster, libraries[library](t, cluster), "set", 20*time.Second)
			run := cluster.Finish()
			digests[run.Digest]++
			masters[fmt.Sprint(run.Events[len(run.Events)-1].At, " ", run.Master)]++
			outages[run.Outage.Round(100*time.Millisecond).String()]++
		})
	}
	return digests, masters, outages
}

func TestOneGoroutineReplaysFromTheSeed(t *testing.T) {
	if digests, _, _ := distinctRuns(t, "redigo", 5); len(digests) != 1 {
		t.Errorf("one seed gave the digests %v", digests)
	}
	for library := range libraries {
		if digests, masters, outages := distinctRuns(t, library, *replays); *replays > 0 {
			t.Logf("%s: %d digests; last event and master %v; outage %v", library, len(digests), masters, outages)
		}
	}
}

func TestAHungBubbleSaysWhy(t *testing.T) {
	if os.Getenv("HANG") != "" {
		synctest.Test(t, func(t *testing.T) {
			simtest.Start(t, plain())
			var mutex sync.Mutex
			mutex.Lock()
			time.AfterFunc(time.Second, mutex.Unlock)
			mutex.Lock()
		})
	}
	t.Parallel()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	child.Env = append(os.Environ(), "HANG=1")
	if out, err := child.CombinedOutput(); err == nil || !strings.Contains(string(out), "virtual time has stopped") {
		t.Errorf("%v\n%s", err, out)
	}
}
