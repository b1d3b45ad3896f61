// Package writer is a scenario's client as a real process: one write of a new key at each tick.
package writer

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// Job is what a client process is started with.
type Job struct {
	scenarios.ClientConfig
	Number        int // sets its keys apart from other clients'
	Group         string
	PinnedFile    string // holds the address of the node that a pinned client writes to
	SentinelAddrs []string
	// With TLS: the certificate and its key, and the list of addresses that speak it.
	CertificateFile, TLSServersFile string
	FirstTick                       time.Time
}

// Report tells how one tick ended.
type Report struct {
	Key     string
	Server  string // the address that acknowledged it; empty if it failed
	NextDue time.Time
}

// library writes a key, and returns the address of the server that acknowledged it.
type library func(key, value string) (server string, err error)

var (
	commonSettings = []string{"kind", "write-every", "value-size", "username", "password", "sentinel-username", "sentinel-password", "sentinels", "timeout", "connect-timeout"}
	plainSettings  = []string{"wait-replicas", "wait-timeout", "on-readonly", "pinned-to"}
)

var kinds = map[string]struct {
	open     func(*Job) library
	settings []string
}{
	"sentinel": {openPlain, plainSettings},
	"pinned":   {openPlain, plainSettings},
	"go-redis": {openGoRedis, []string{"retries", "backoff", "max-backoff", "pool-size"}},
}

// Check tells why a client cannot be run for real, if it cannot.
func Check(node *scenarios.Node) error {
	kind, ok := kinds[node.Client.Kind]
	if !ok {
		return fmt.Errorf("kind %s has no real client here; these have: %s", node.Client.Kind, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(node.Settings)) {
		if !slices.Contains(commonSettings, name) && !slices.Contains(kind.settings, name) {
			return fmt.Errorf("the real %s client has no setting %s", node.Client.Kind, name)
		}
	}
	return nil
}

// Run writes until the process ends, and reports each tick as a line of JSON.
func Run(job Job, reports io.Writer) error {
	write, value := kinds[job.Kind].open(&job), strings.Repeat("x", int(job.ValueSize))
	out := json.NewEncoder(reports)
	for due := job.FirstTick; ; {
		time.Sleep(time.Until(due))
		// The time keeps keys apart across restarts. They are as long as the simulated ones.
		report := Report{Key: fmt.Sprintf("%03x%09x", job.Number, due.UnixNano()/int64(scenarios.MinWriteEvery)%(1<<36))}
		if server, err := write(report.Key, value); err == nil {
			report.Server = server
		}
		due = due.Add(time.Since(due).Truncate(job.WriteEvery) + job.WriteEvery)
		report.NextDue = due
		if err := out.Encode(report); err != nil {
			return err
		}
	}
}
