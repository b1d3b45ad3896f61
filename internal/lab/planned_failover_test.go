//go:build real && linux

package lab

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// loopbackCluster is a master, two replicas and three sentinels, where a shell can reach them.
type loopbackCluster struct {
	*testing.T
	master              *redis.Client
	replicas, sentinels []*redis.Client
}

func (c *loopbackCluster) start(config string, flags ...string) *redis.Client {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(c.T, err)
	must(c.T, free.Close())
	dir := c.TempDir()
	file := filepath.Join(dir, "redis.conf")
	config = fmt.Sprintf("bind 127.0.0.1\nport %d\ndir %q\n%s\n", free.Addr().(*net.TCPAddr).Port, dir, config)
	must(c.T, os.WriteFile(file, []byte(config), 0o600))
	server := exec.CommandContext(c.Context(), "redis-server", append([]string{file}, flags...)...)
	must(c.T, server.Start())
	client := redis.NewClient(&redis.Options{Addr: free.Addr().String(), MaxRetries: -1, ReadTimeout: time.Minute})
	c.Cleanup(func() { _, _ = client.Close(), server.Wait() })
	c.await(client, "run_id")
	return client
}

// await waits until the server's INFO has the given text.
func (c *loopbackCluster) await(server *redis.Client, text string) {
	c.Helper()
	for start := time.Now(); !strings.Contains(server.Info(c.Context()).Val(), text); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			c.Fatalf("INFO never had %q", text)
		}
	}
}

func startLoopbackCluster(t *testing.T, dataConfig string) *loopbackCluster {
	c := &loopbackCluster{T: t}
	dataConfig += "\nsave \"\"\nrepl-diskless-sync no\n"
	c.master = c.start(dataConfig)
	address := strings.Replace(c.master.Options().Addr, ":", " ", 1)
	for range 2 {
		replica := c.start(dataConfig + "replicaof " + address)
		c.await(replica, "master_link_status:up")
		c.replicas = append(c.replicas, replica)
	}
	for range 3 {
		c.sentinels = append(c.sentinels, c.start("sentinel monitor cache "+address+" 2", "--sentinel"))
	}
	for _, s := range c.sentinels {
		c.await(s, "slaves=2,sentinels=3")
	}
	return c
}

func (c *loopbackCluster) runScript(version sentinel.Version) (output string, err error) {
	var urls []string
	for _, s := range c.sentinels {
		urls = append(urls, "redis://"+s.Options().Addr)
	}
	shell := exec.CommandContext(c.Context(), "sh", "-c", strings.Join(scenarios.PlannedFailover{Version: version, Group: "cache"}.Script(), "\n"))
	shell.Env = append(os.Environ(), "SENTINELS="+strings.Join(urls, " "))
	out, err := shell.CombinedOutput()
	return string(out), err
}

// lag keeps a replica from applying what its master sends.
func (c *loopbackCluster) lag(replica *redis.Client, length time.Duration) {
	must(c.T, replica.Do(c.Context(), "CLIENT", "PAUSE", length.Milliseconds(), "WRITE").Err())
}

func (c *loopbackCluster) isUnfenced() {
	const name = "min-replicas-to-write"
	if got := c.master.ConfigGet(c.Context(), name).Val()[name]; got != "0" {
		c.Errorf("the old master is left with %s %q", name, got)
	}
}

// losesNothing counts on the old master throughout, by command and by script, as a pinned client does.
func (c *loopbackCluster) losesNothing(version sentinel.Version) {
	done, acked := make(chan struct{}), make(chan int)
	go func() {
		last := 0
		for {
			select {
			case <-done:
				acked <- last
				return
			case <-time.After(time.Millisecond):
			}
			plain, _ := c.master.Do(c.Context(), "INCR", "n").Int()
			scripted, _ := c.master.Eval(c.Context(), "return redis.call('INCR', KEYS[1])", []string{"n"}).Int()
			last = max(last, plain, scripted)
		}
	}()
	for _, replica := range c.replicas {
		c.lag(replica, 3*time.Second)
	}
	time.Sleep(time.Second)
	output, err := c.runScript(version)
	close(done)
	last := <-acked
	if err != nil {
		c.Fatal(err, output)
	}
	c.await(c.master, "master_link_status:up")
	c.isUnfenced()
	for _, replica := range c.replicas {
		if info := replica.Info(c.Context()).Val(); strings.Contains(info, "role:master") {
			if held, _ := replica.Get(c.Context(), "n").Int(); held < last || last == 0 {
				c.Errorf("%d writes were acknowledged, and the new master has %d", last, held)
			}
			c.await(replica, "connected_slaves:2")
			c.await(replica, "sync_full:0")
			return
		}
	}
	c.Error("no replica was promoted")
}

func (c *loopbackCluster) givesUp(version sentinel.Version, why string) {
	if output, err := c.runScript(version); err == nil || !strings.Contains(output, why) {
		c.Errorf("got %v and %q, want a failure with %q", err, output, why)
	}
	c.isUnfenced()
	must(c.T, c.master.Incr(c.Context(), "n").Err())
}

// The script for 6.2 is the one that the docs give for every version.
func TestPlannedFailoverScript(t *testing.T) {
	banner, err := exec.CommandContext(t.Context(), "redis-server", "--version").Output()
	must(t, err)
	versions := []sentinel.Version{sentinel.Redis62}
	if !strings.Contains(string(banner), "v=6.") {
		versions = append(versions, sentinel.Redis8)
	}
	if strings.Contains(string(banner), "Valkey server v=9") {
		t.Run("coordinated", func(t *testing.T) { startLoopbackCluster(t, "").losesNothing(sentinel.Valkey) })
	}
	for _, version := range versions {
		run := func(name, config string, test func(*loopbackCluster)) {
			t.Run(fmt.Sprint(version, "/", name), func(t *testing.T) {
				t.Parallel()
				test(startLoopbackCluster(t, config))
			})
		}
		run("it waits for replicas that lag", "", func(c *loopbackCluster) { c.losesNothing(version) })
		run("one lags for too long", "", func(c *loopbackCluster) {
			c.lag(c.replicas[1], 25*time.Second)
			c.givesUp(version, "a replica is down or lags")
		})
		run("none can be promoted", "replica-priority 0", func(c *loopbackCluster) { c.givesUp(version, "no replica can be promoted") })
		run("the promotion is never seen", `rename-command SLAVEOF ""`, func(c *loopbackCluster) {
			must(c.T, c.sentinels[0].Do(c.Context(), "SENTINEL", "SET", "cache", "failover-timeout", 3000).Err())
			c.givesUp(version, "gave up; the old master takes writes again")
		})
		run("the fence would not work", "min-replicas-max-lag 0", func(c *loopbackCluster) { c.givesUp(version, "min-replicas-max-lag above 0") })
	}
}
