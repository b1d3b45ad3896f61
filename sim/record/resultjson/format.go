// Package resultjson writes and reads the result of a run as JSON. Simulated runs and recordings of
// real servers share the format, which docs/cli.md describes.
package resultjson

import (
	"encoding/json"
	"io"
	"reflect"

	"github.com/sentsim/sentsim/sim/record"
)

// Version is that of the format. It rises when a field goes or changes its meaning, not when one is added.
// In format 1, writes.lost includes the unserved writes, and a failover starts at a step chosen by rule.
const Version = 2

// object is what is written: a result, and the fields that are derived from it or may be left out.
type object struct {
	Name string  `result:"scenario"`
	Seed *uint64 `result:"seed,omitempty"`
	record.Result
	Passed   bool             `result:"passed"`
	Failures []record.Failure `result:"failures,omitempty"`
	Format   int              `result:"format"`
	Origin
	Steps  []record.FiredStep `result:"steps,omitempty"`
	Events []record.Event     `result:"events,omitzero"`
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

// Options say how to write a result.
type Options struct {
	Origin
	Events bool // write the events and the steps too
}

// Write writes a result as one object and a line feed.
func Write(w io.Writer, r *record.Result, options Options) error {
	out := object{Name: r.Scenario, Result: *r, Passed: r.Passed(), Failures: r.Failures, Format: Version, Origin: options.Origin}
	if r.Server == "" {
		out.Seed = &r.Seed
	}
	if options.Events {
		out.Steps, out.Events = r.Steps, append([]record.Event{}, r.Events...)
		for i := 0; i < len(out.Events) && len(r.Groups) <= 1; i++ {
			out.Events[i].Group = ""
		}
	}
	stored := reflect.New(objectCodec.stored).Elem()
	objectCodec.store(reflect.ValueOf(out), stored)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(stored.Addr().Interface())
}
