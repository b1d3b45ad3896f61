// Package resultjson writes and reads the result of a run as JSON. Simulated runs and recordings of
// real servers share the format, which docs/cli.md describes.
package resultjson

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/record"
)

// Version is that of the format. It rises when a field goes or changes its meaning, not when one is added.
// In format 1, writes.lost includes the unserved writes, and a failover starts at a step chosen by rule.
const Version = 2

// millis is a time in milliseconds, with its fraction, so that nothing is lost on the way through a file.
type millis float64

func toMillis(d time.Duration) millis { return millis(d) / millis(time.Millisecond) }

func (m millis) duration() time.Duration {
	return time.Duration(math.Round(float64(m * millis(time.Millisecond))))
}

// A result's object holds its head, its outcome, its flat measures and its rest, in this order.
type head struct {
	Scenario string  `json:"scenario"`
	Seed     *uint64 `json:"seed,omitempty"`
	Digest   string  `json:"digest,omitempty"`
	Server   string  `json:"server,omitempty"`
}

type rest struct {
	Passed    bool                 `json:"passed"`
	Judged    bool                 `json:"judged,omitempty"`
	Skipped   []record.SkippedStep `json:"skipped_steps,omitempty"`
	Failures  []failure            `json:"failures,omitempty"`
	Unsettled int                  `json:"unsettled,omitempty"`
	Groups    []json.RawMessage    `json:"groups,omitempty"`
	Clients   []client             `json:"clients,omitempty"`
	Replies   []reply              `json:"replies,omitempty"`
	Scripts   []script             `json:"scripts,omitempty"`
	Duration  millis               `json:"duration_ms"`
	Model     int                  `json:"model,omitempty"`
	Format    int                  `json:"format"`
	Origin
	Steps  []step  `json:"steps,omitzero"`
	Events []event `json:"events,omitzero"`
}

// Origin says where a result came from, so that files of results can be checked and joined.
type Origin struct {
	ScenarioDigest string    `json:"scenario_digest,omitempty"` // of the scenario without its seed, before Vary
	Vary           []Setting `json:"vary,omitempty"`
	Combinations   int       `json:"combinations,omitempty"` // how many the sweep had, with Vary
	Replay         string    `json:"replay,omitempty"`
}

// Setting is one value of a varied setting. It holds no password.
type Setting struct {
	Path  string `json:"path"`
	Value string `json:"value"`
}

type outcome struct {
	Master      *string   `json:"master"`
	Failovers   int       `json:"failovers"`
	Elections   int       `json:"elections"`
	Writes      writes    `json:"writes"`
	Failover    *failover `json:"failover"`
	Unrecovered bool      `json:"unrecovered,omitempty"`
}

// flatMeasures have a field of their own, under their key. The others are in outcome.
var flatMeasures = slices.DeleteFunc(record.Measures(0), func(m record.Measure) bool {
	return m == record.Failovers || m == record.Elections || m.Is(record.OfFailover) || m.Is(record.PerClient) && !m.IsTime()
})

type writes struct {
	Acked    int64 `json:"acked"`
	Lost     int64 `json:"lost"`
	Unserved int64 `json:"unserved,omitempty"`
	Failed   int64 `json:"failed"`
}

type failover struct {
	Start       millis `json:"start_ms"`
	Time        millis `json:"time_ms"`
	Detect      millis `json:"detect_ms"`
	Agree       millis `json:"agree_ms"`
	Elect       millis `json:"elect_ms"`
	Promote     millis `json:"promote_ms"`
	Recover     millis `json:"recover_ms"`
	Unrecovered bool   `json:"stranded,omitempty"`
	From        string `json:"from"`
	To          string `json:"to"`
	Leader      string `json:"leader"`
	Epoch       int64  `json:"epoch"`
	Forced      bool   `json:"forced,omitempty"`
}

type group struct {
	Name string `json:"name"`
}

type client struct {
	Name       string `json:"name"`
	Group      string `json:"group"`
	Kind       string `json:"kind"`
	Pinned     bool   `json:"pinned,omitempty"`
	Writes     writes `json:"writes"`
	Outage     millis `json:"write_outage_ms"`
	OutageFrom millis `json:"outage_from_ms"`
	OutageOpen bool   `json:"outage_open,omitempty"`
}

type step struct {
	At     int64      `json:"t_ms"`
	Until  int64      `json:"until_ms"`
	Index  int        `json:"index"`
	Action string     `json:"action"`
	Nodes  []string   `json:"nodes,omitempty"`
	Sides  [][]string `json:"sides,omitempty"`
	Text   string     `json:"text"`
}

type event struct {
	At      int64  `json:"t_ms"`
	Node    string `json:"node"`
	Event   string `json:"event"`
	Subject string `json:"subject,omitempty"`
	Group   string `json:"group,omitempty"`
}

type reply struct {
	At      int64    `json:"t_ms"`
	Node    string   `json:"node"`
	Command string   `json:"command"`
	Lines   []string `json:"lines"`
	Error   bool     `json:"error,omitempty"`
}

type script struct {
	At   int64    `json:"t_ms"`
	Node string   `json:"node"`
	Path string   `json:"path"`
	Args []string `json:"args"`
}

type failure struct {
	Check     string   `json:"check"`
	Invariant bool     `json:"invariant"`
	Expected  string   `json:"expected"`
	Seen      string   `json:"seen"`
	At        int64    `json:"t_ms"`
	Group     string   `json:"group,omitempty"`
	Nodes     []string `json:"nodes,omitempty"`
	Leading   []event  `json:"leading,omitempty"`
}

func convert[From, To any](from []From, one func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = one(item)
	}
	return to
}
