// Package writer is a scenario's client as a real process: one write of a new key at each tick.
package writer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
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
	DataAddrs     []string  // of its group, for a proxy
	Set           []string  // the settings that the scenario sets
	Folder        string    // where libraries are installed
	RehearseAt    time.Time // from when the cluster is up, if that is before the first tick
	ConnectsAnew  bool      // it closes its connection after the rehearsal
	// With TLS: the certificate and its key, and the list of addresses that speak it.
	CertificateFile, TLSServersFile string
	FirstTick                       time.Time
}

// Report tells how one tick ended. The first has no key, and says that the client has started.
type Report struct {
	Key     string
	Error   string        `json:",omitzero"` // why it failed
	Server  string        `json:",omitzero"` // the address that acknowledged it, if the library tells
	Late    time.Duration // how long after its time the tick began
	NextDue time.Time
}

// library writes a key, and returns the address of the server that acknowledged it, if it knows.
type library func(key, value string) (server string, err error)

// commonSettings are those that every real client takes.
const commonSettings = "kind write-every value-size username password sentinel-username sentinel-password sentinels timeout connect-timeout wait-replicas wait-timeout"

// kind is a real client: in this program, or else a driver in some language.
type kind struct {
	open     func(*Job) (library, error)
	language *language
	settings string // those that it takes besides commonSettings
}

var kinds = map[string]kind{
	"sentinel":               {open: openPlain, settings: "on-readonly pinned-to"},
	"pinned":                 {open: openPlain, settings: "on-readonly pinned-to"},
	"go-redis":               {open: openGoRedis, settings: "retries backoff max-backoff pool-size"},
	haproxyKind:              {open: openHAProxy, settings: "on-readonly check-every check-timeout rise fall shutdown-sessions sentinel-votes"},
	"valkey-go":              {language: golang},
	"jedis":                  {language: java, settings: "sentinel-timeout"},
	"lettuce":                {language: java, settings: "max-backoff"},
	"lettuce-master-replica": {language: java, settings: "max-backoff"},
	"redisson":               {language: java, settings: "retries backoff max-backoff ask-every"},
	"redis-py":               {language: python, settings: "sentinel-timeout sentinel-retries"},
	"ioredis":                {language: nodeJS, settings: "sentinel-timeout close-on-timeout on-readonly retries backoff max-backoff subscribe learn-sentinels check-role"},
	"node-redis":             {language: nodeJS, settings: "sentinel-timeout retries ask-every"},
}

// Check tells why a client cannot be run for real, if it cannot.
func Check(node *scenarios.Node, withTLS bool) error {
	client := node.Client
	taken := strings.Fields(commonSettings + " " + kinds[client.Kind].settings)
	for _, name := range slices.Sorted(maps.Keys(node.Settings)) {
		if !slices.Contains(taken, name) {
			return fmt.Errorf("the real %s client has no setting %s; it takes %s", client.Kind, name, strings.Join(slices.Sorted(slices.Values(taken[1:])), ", "))
		}
	}
	if client.Kind == "ioredis" && client.Subscription.To == scenarios.OneSentinel {
		return errors.New("the real ioredis subscribes to all sentinels or to none")
	} else if withTLS && IsProgram(client.Kind) {
		return fmt.Errorf("the real %s client is not run with TLS; kinds sentinel, pinned and go-redis are", client.Kind)
	}
	return nil
}

// IsProgram reports whether a kind of client runs another program, which takes time to start.
func IsProgram(kind string) bool { return kind == haproxyKind || kinds[kind].language != nil }

// StartUp is about how much CPU a kind of client takes to start.
func StartUp(kind string) time.Duration {
	if l := kinds[kind].language; l != nil {
		return l.startUp
	}
	return 0
}

// Run writes until the process ends, and reports each tick as a line of JSON.
func Run(job Job, reports io.Writer) error {
	open := kinds[job.Kind].open
	if open == nil {
		open = kinds[job.Kind].language.open
	}
	write, err := open(&job)
	if err != nil {
		return err
	}
	due, value := job.FirstTick, strings.Repeat("x", int(job.ValueSize))
	if now := time.Now(); IsProgram(job.Kind) && now.After(due) {
		due = now
	}
	for out, report := json.NewEncoder(reports), (Report{}); ; {
		report.NextDue = due
		if err := out.Encode(report); err != nil {
			return err
		}
		time.Sleep(time.Until(due))
		// The time keeps keys apart across restarts. They are as long as the simulated ones.
		report = Report{Late: time.Since(due), Key: fmt.Sprintf("%03x%09x", job.Number, due.UnixNano()/int64(scenarios.MinWriteEvery)%(1<<36))}
		if report.Server, err = write(report.Key, value); errors.Is(err, errEnded) {
			return err
		} else if err != nil {
			report.Server, report.Error = "", err.Error()
		}
		due = due.Add(time.Since(due).Truncate(job.WriteEvery) + job.WriteEvery)
	}
}

var keyInRequest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\r\n\$12\r\n([0-9a-f]{12})\r\n`) })

// KeyIn finds the key of a write in what a client sends. It is empty if there is none.
func KeyIn(packet []byte) string {
	if match := keyInRequest().FindSubmatch(packet); match != nil {
		return string(match[1])
	}
	return ""
}
