package diagnose

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// TraceFilter says which messages to show.
type TraceFilter struct {
	From, Until time.Duration // of arrival
	Nodes       []string      // sender or receiver; none: any
	Kinds       []string      // of message, in any letter case; none: any
}

func (f TraceFilter) has(node string) bool {
	return len(f.Nodes) == 0 || slices.Contains(f.Nodes, node)
}

// Trace runs a result's seed again and writes each message as it arrives, with the steps and the
// sentinels' events in their places. It keeps none of them.
func Trace(w io.Writer, plan *scenarios.Plan, result *record.Result, filter TraceFilter) error {
	t := &tracer{out: bufio.NewWriter(w), filter: filter, steps: result.Steps, events: result.Events}
	for _, n := range plan.Nodes {
		t.nameWidth = max(t.nameWidth, len(text.Safe(n.Name)))
	}
	t.timeWidth = len(traceTime(filter.Until))
	world := sim.New(plan, result.Seed, sim.Options{Trace: t.message})
	world.SetTracing(false)
	world.RunUntil(filter.From - 1)
	world.SetTracing(true)
	// In slices, so that a reader who has gone away ends the work.
	for at := filter.From; at < filter.Until && t.err == nil; at += time.Second {
		world.RunUntil(at)
	}
	if t.err != nil {
		return t.err
	}
	world.RunUntil(filter.Until)
	t.catchUp(filter.Until + 1)
	switch slices.Sort(t.seen); {
	case t.seen == nil:
		_, t.err = fmt.Fprintln(t.out, "No message arrived in that time.")
	case !t.shown:
		_, t.err = fmt.Fprintf(t.out, "No message was of that kind. There were: %s.\n", strings.Join(t.seen, ", "))
	}
	return errors.Join(t.err, t.out.Flush())
}

type tracer struct {
	out                  *bufio.Writer
	err                  error
	filter               TraceFilter
	steps                []record.FiredStep // not yet written
	events               []record.Event
	timeWidth, nameWidth int
	seen                 []string // the kinds of message that the nodes had
	shown                bool
}

const kindWidth = len("vote-request  ")

func traceTime(at time.Duration) string {
	return fmt.Sprintf("%d.%06ds", at/time.Second, at%time.Second/time.Microsecond)
}

func (t *tracer) line(at time.Duration, line string) {
	if at >= t.filter.From && at <= t.filter.Until {
		_, t.err = fmt.Fprintf(t.out, "%*s  %s\n", t.timeWidth, traceTime(at), line)
	}
}

func (t *tracer) message(m record.Message) {
	if !t.filter.has(m.From) && !t.filter.has(m.To) {
		return
	}
	t.seen = appendNew(t.seen, m.Kind)
	if len(t.filter.Kinds) > 0 && !slices.ContainsFunc(t.filter.Kinds, func(kind string) bool { return strings.EqualFold(kind, m.Kind) }) {
		return
	}
	t.catchUp(m.At)
	t.shown = true
	line := fmt.Sprintf("%-*s > %-*s  %s", t.nameWidth, text.Safe(m.From), t.nameWidth, text.Safe(m.To), m.Kind)
	if m.Text != m.Kind {
		line += strings.Repeat(" ", max(1, kindWidth-len(m.Kind))) + text.Safe(m.Text)
	}
	if took := m.At - m.Sent; took >= 10*time.Millisecond {
		line += terminal.Faint(" (sent " + moment(took) + " earlier)")
	}
	t.line(m.At, line)
}

// catchUp writes the steps up to a time, and the events before it: one of that very moment follows
// from the message.
func (t *tracer) catchUp(at time.Duration) {
	for {
		switch {
		case len(t.steps) > 0 && t.steps[0].At <= at && (len(t.events) == 0 || t.steps[0].At <= t.events[0].At):
			t.line(t.steps[0].At, terminal.Bold("step: "+text.Safe(t.steps[0].Text)))
			t.steps = t.steps[1:]
		case len(t.events) > 0 && t.events[0].At < at:
			if e := t.events[0]; t.filter.has(e.Node) {
				t.line(e.At, terminal.Bold(fmt.Sprintf("%-*s logs %s", t.nameWidth, text.Safe(e.Node), text.Safe(eventText(e)))))
			}
			t.events = t.events[1:]
		default:
			return
		}
	}
}

func eventText(e record.Event) string {
	if e.Kind == sentinel.NewEpoch {
		return fmt.Sprintf("%s %d", e.Kind, e.Raw.Epoch)
	}
	return strings.TrimSpace(string(e.Kind) + " " + e.Subject)
}
