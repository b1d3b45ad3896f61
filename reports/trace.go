package reports

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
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

// Trace writes each message as it arrives, with the steps and the sentinels' events in their places.
// It keeps none of them, so it serves a run of any size.
type Trace struct {
	out                  *bufio.Writer
	filter               TraceFilter
	steps, events        int // how many are written
	timeWidth, nameWidth int
	seen                 map[string]bool // the kinds of message that the nodes had
	shown                bool
}

// Progress is a run that is under way.
type Progress interface {
	Steps() []record.FiredStep
	Events() []record.Event
}

// NewTrace begins a trace.
func NewTrace(w io.Writer, plan *scenarios.Plan, filter TraceFilter) *Trace {
	t := &Trace{out: bufio.NewWriter(w), filter: filter, seen: map[string]bool{}, timeWidth: len(traceTime(filter.Until))}
	for _, n := range plan.Nodes {
		t.nameWidth = max(t.nameWidth, len(text.Safe(n.Name)))
	}
	return t
}

// End writes what followed the last message, and reports any error in writing the trace.
func (t *Trace) End(run Progress) error {
	t.catchUp(t.filter.Until+1, run)
	switch {
	case len(t.seen) == 0:
		t.write("No message arrived in that time.")
	case !t.shown:
		t.write("No message was of that kind. There were: " + strings.Join(slices.Sorted(maps.Keys(t.seen)), ", ") + ".")
	}
	return t.out.Flush()
}

func (t *Trace) write(line string) { _, _ = t.out.WriteString(line + "\n") } // Flush reports the first error

const kindWidth = len("vote-request  ")

func traceTime(at time.Duration) string {
	return fmt.Sprintf("%d.%06ds", at/time.Second, at%time.Second/time.Microsecond)
}

func (t *Trace) line(at time.Duration, line string) {
	if at >= t.filter.From && at <= t.filter.Until {
		t.write(fmt.Sprintf("%*s  %s", t.timeWidth, traceTime(at), line))
	}
}

// Add takes a message that has just arrived, in the filter's time.
func (t *Trace) Add(m record.Message, run Progress) {
	if !t.filter.has(m.From) && !t.filter.has(m.To) {
		return
	}
	t.seen[m.Kind] = true
	if len(t.filter.Kinds) > 0 && !slices.ContainsFunc(t.filter.Kinds, func(kind string) bool { return strings.EqualFold(kind, m.Kind) }) {
		return
	}
	t.catchUp(m.At, run)
	t.shown = true
	line := fmt.Sprintf("%-*s > %-*s  %s", t.nameWidth, text.Safe(m.From), t.nameWidth, text.Safe(m.To), m.Kind)
	if m.Text != m.Kind {
		line += strings.Repeat(" ", max(1, kindWidth-len(m.Kind))) + text.Safe(m.Text)
	}
	if took := m.At - m.Sent; took >= 10*time.Millisecond {
		line += terminal.Faint(" (sent " + text.ShortSeconds(took) + " earlier)")
	}
	t.line(m.At, line)
}

// catchUp writes the steps up to a time, and the events before it: one of that very moment follows
// from the message.
func (t *Trace) catchUp(at time.Duration, run Progress) {
	for {
		switch steps, events := run.Steps()[t.steps:], run.Events()[t.events:]; {
		case len(steps) > 0 && steps[0].At <= at && (len(events) == 0 || steps[0].At <= events[0].At):
			t.line(steps[0].At, terminal.Bold("step: "+text.Safe(steps[0].Text)))
			t.steps++
		case len(events) > 0 && events[0].At < at:
			if e := events[0]; t.filter.has(e.Node) && e.At >= t.filter.From {
				entry := &record.Entry{Node: e.Node, Peer: e.Subject, Event: e.Raw}
				logged := strings.TrimSpace(string(e.Kind)+" "+e.Subject) + ": " + wording.Words(entry)
				t.line(e.At, terminal.Bold(fmt.Sprintf("%-*s logs %s", t.nameWidth, text.Safe(e.Node), text.Safe(logged))))
			}
			t.events++
		default:
			return
		}
	}
}
