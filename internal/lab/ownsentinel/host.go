// Package ownsentinel hosts the sentinel package on real sockets, to prove that the state machine
// which is simulated can work with real servers, sentinels and clients. It is test tooling: it runs
// no scripts, speaks only RESP2, and listens on every address, which is safe only inside the lab.
package ownsentinel

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/natefinch/atomic"
	"github.com/tidwall/redcon"

	"github.com/sentsim/sentsim/sentinel"
)

// Job is what a sentinel process is started with.
type Job struct {
	ConfigFile string
	Version    sentinel.Version
	IP         string // of its machine
	NotBefore  time.Time
}

// host is a sentinel.Host. Its lock stands in for Redis's one thread.
type host struct {
	Job
	subscribers redcon.PubSub

	mu       sync.Mutex
	sentinel *sentinel.Sentinel
	unsent   []*socket
}

// Run serves until the process ends, and logs to standard output as Redis does.
func Run(job Job) error {
	time.Sleep(time.Until(job.NotBefore))
	file, err := os.ReadFile(job.ConfigFile)
	if err != nil {
		return err
	}
	config, err := sentinel.ParseConfig(file, job.Version)
	if err != nil {
		return err
	}
	if why := config.Refusal(); why != "" {
		return fmt.Errorf("the config file is refused: %s", why)
	}
	listener, err := (&net.ListenConfig{KeepAlive: 300 * time.Second}).Listen(context.Background(), "tcp4", fmt.Sprintf(":%d", config.Port))
	if err != nil {
		return err
	}
	h := &host{Job: job}
	h.call(func(now sentinel.Millis) { h.sentinel = sentinel.New(config, h, now) })
	logLine(sentinel.Notice, "Sentinel ID is "+h.sentinel.ID().String())
	go func() {
		for wait := sentinel.Millis(1); ; wait = sentinel.TickInterval(h.Random()) {
			time.Sleep(time.Duration(wait) * time.Millisecond)
			h.call(h.sentinel.Tick)
		}
	}()
	return redcon.Serve(listener, h.serve, nil, nil)
}

// call enters the sentinel, and afterwards sends what it has queued.
func (h *host) call(f func(now sentinel.Millis)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f(wallClock())
	for _, s := range h.unsent {
		s.flush()
	}
	h.unsent = nil
}

func wallClock() sentinel.Millis { return sentinel.Millis(time.Now().UnixMilli()) }

func logLine(level sentinel.Level, text string) {
	_, _ = fmt.Fprintf(os.Stdout, "%d:X %s %c %s\n", os.Getpid(), time.Now().Format("02 Jan 2006 15:04:05.000"), level, text)
}

func (h *host) Emit(event *sentinel.Event) {
	line := event.Text()
	if event.Kind.Published() {
		h.subscribers.Publish(string(event.Kind), line)
		line = string(event.Kind) + " " + line
	}
	if level := event.Kind.Level(); level != sentinel.Verbose {
		logLine(level, line)
	}
}

func (h *host) Resolve(name string, names bool) (ip string, ok bool) {
	if _, err := netip.ParseAddr(name); err == nil {
		return name, true
	}
	if !names {
		return "", false
	}
	found, err := net.DefaultResolver.LookupIP(context.Background(), "ip4", name)
	if h.sentinel != nil {
		h.sentinel.Blocked(wallClock())
	}
	if err != nil {
		return "", false
	}
	return found[0].String(), true
}

func (h *host) Save(config *sentinel.Config) bool {
	return atomic.WriteFile(h.ConfigFile, bytes.NewReader(config.Format())) == nil
}

func (h *host) RunScript(string, []string) {}

func (h *host) Exit() {
	const simulatedFailure = 99
	os.Exit(simulatedFailure)
}

func (h *host) Random() uint64 { return rand.Uint64() }
