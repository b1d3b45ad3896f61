// Package playground answers the requests of the playground's page, for the server of sentsim ui and for
// WebAssembly alike. It does no I/O and keeps no state: each request brings the scenario's text.
// reports/html/assets/playground/engine.js describes the same requests and replies for the page.
package playground

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
)

// MaxRequestSize is the most bytes in a request. Dropped files take a third more than their own size.
const MaxRequestSize = 128 << 20

// Progress is told what share of a request's work is done, from 0 to 1, or else the reply so far. It may be
// called often, but from one goroutine at a time.
type Progress func(news any)

// progressEvery is how often progress is passed on at most.
const progressEvery = 100 * time.Millisecond

// Handler answers one kind of request.
type Handler func(ctx context.Context, request []byte, progress Progress) (reply any, err error)

// Handle makes a Handler of a function with types of its own.
func Handle[Request, Reply any](answer func(context.Context, Request, Progress) (Reply, error)) Handler {
	return func(ctx context.Context, data []byte, progress Progress) (any, error) {
		var request Request
		if err := json.Unmarshal(data, &request); err != nil {
			return nil, fmt.Errorf("the request cannot be read: %w", err)
		}
		return explore.Guard(0, func() (Reply, error) { return answer(ctx, request, progress) })
	}
}

// Engine holds the handlers, by the value of a request's "ask".
type Engine map[string]Handler

// New gives an engine whose page begins with a scenario's text, or with a standard cluster if that is empty.
func New(name, scenario string) Engine {
	return Engine{
		"start":   Handle(startWith(name, scenario)),
		"builtin": Handle(builtin),
		"run":     Handle(run),
		"check":   Handle(check),
		"futures": Handle(futures),
		"compare": Handle(compare),
	}
}

// Ask answers a request. It writes lines of JSON: {"progress": ...} now and then if the work is long,
// and last the reply, or {"error": ...}. Each line is one Write, and only a Write's error is returned.
func (e Engine) Ask(ctx context.Context, request []byte, out io.Writer) error {
	encoder, told := json.NewEncoder(out), time.Now()
	encoder.SetEscapeHTML(false)
	reply, err := e.answer(ctx, request, func(news any) {
		if time.Since(told) >= progressEvery {
			told = time.Now()
			_ = encoder.Encode(map[string]any{"progress": news}) // a closed output ends the context
		}
	})
	if err != nil {
		reply = map[string]fault{"error": faultOf(err)}
	}
	return encoder.Encode(reply)
}

func (e Engine) answer(ctx context.Context, request []byte, progress Progress) (any, error) {
	if len(request) > MaxRequestSize {
		return nil, fmt.Errorf("the request is larger than the limit of %d MiB", MaxRequestSize>>20)
	}
	var head struct{ Ask string }
	if err := json.Unmarshal(request, &head); err != nil {
		return nil, fmt.Errorf("the request cannot be read: %w", err)
	}
	handler, known := e[head.Ask]
	if !known {
		return nil, fmt.Errorf("there is no request %.40q", head.Ask)
	}
	return handler(ctx, request, progress)
}

type fault struct {
	Message string `json:"message"`
	Line    int    `json:"line"` // in the text of the request; 0 if the fault is not there
}

func faultOf(err error) fault {
	if located, ok := err.(*scenarios.Error); ok && located.File == "" { //nolint:errorlint // a wrapped one is about another text
		return fault{(&scenarios.Error{Path: located.Path, Cause: located.Cause}).Error(), located.Line}
	}
	if bug, ok := errors.AsType[*explore.Bug](err); ok {
		return fault{Message: text.Safe("a bug in sentsim: " + bug.Cause)}
	}
	return fault{Message: text.SafeLines(err.Error())}
}

// load reads and checks a scenario's text.
func load(scenario string) (*scenarios.Plan, error) {
	s, err := scenarios.Parse("", []byte(scenario))
	if err != nil {
		return nil, err
	}
	return s.Resolve()
}

// micros is a time in the page's unit.
type micros int64

func microsOf(d time.Duration) micros { return micros(d.Microseconds()) }

// UnmarshalYAML reads a time as a scenario has it, for the edits in the course.
func (m *micros) UnmarshalYAML(read func(any) error) error {
	var d time.Duration
	err := read(&d)
	*m = microsOf(d)
	return err
}

// duration does not wrap round: what is too long stays so, and is refused with the scenario.
func (m micros) duration() time.Duration {
	const most = 1 << 52
	return time.Duration(min(max(m, -most), most)) * time.Microsecond
}
