package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

// moment writes a time since time 0, or a length of time, in seconds to the millisecond.
func moment(d time.Duration) string { return text.ShortSeconds(d) }

// clock is moment for a time since time 0, which in a History from logs is a time of day.
func (r *run) clock(at time.Duration) string {
	if r.fromLogs() {
		return r.history.Clock(at)
	}
	return moment(at)
}

func (s interval) text() string { return s.by(moment) }

func (r *run) when(s interval) string { return s.by(r.clock) }

func (s interval) by(clock func(time.Duration) string) string {
	if s.until == never {
		return "since " + clock(s.from)
	}
	if s.until == s.from {
		return "at " + clock(s.from)
	}
	return fmt.Sprintf("from %s to %s", clock(s.from), clock(s.until))
}

func (r *run) untilText(until time.Duration) string {
	if until == never {
		return "to the end of the run"
	}
	return "until " + r.clock(until)
}

func list(names []string) string { return text.Names(names) }

// act writes names with a verb in the present tense.
func act(names []string, verb string) string {
	switch {
	case len(names) != 1:
	case verb == "are":
		verb = "is"
	case strings.HasSuffix(verb, "sh"):
		verb += "es"
	default:
		verb += "s"
	}
	return list(names) + " " + verb
}

// loggers gives the nodes that logged the events, each once.
func loggers(events []*record.Event) []string {
	var names []string
	for _, e := range events {
		names = appendNew(names, e.Node)
	}
	return names
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// tally sorts names by what is said of them, in order of first mention.
type tally struct {
	reasons []string
	names   map[string][]string
	Evidence
}

func (t *tally) addReason(name string, why reason) {
	t.add(name, why.text)
	t.merge(why.Evidence)
}

func (t *tally) add(name, reason string) {
	if t.names == nil {
		t.names = map[string][]string{}
	}
	if t.names[reason] == nil {
		t.reasons = append(t.reasons, reason)
	}
	t.names[reason] = appendNew(t.names[reason], name)
}

// lines writes each reason with its names, by a format that takes the names and then the reason.
func (t *tally) lines(format string) []string {
	lines := make([]string, len(t.reasons))
	for i, reason := range t.reasons {
		lines[i] = fmt.Sprintf(format, list(t.names[reason]), reason)
	}
	return lines
}

// inline writes the first few reasons for use inside a sentence.
func (t *tally) inline() string {
	lines := t.lines("%s: %s")
	if len(lines) > inlineMost {
		lines = append(lines[:inlineMost], "and more")
	}
	return strings.Join(lines, "; ")
}

// inlineMost is how many reasons fit inside a sentence.
const inlineMost = 3

// bursts keeps, of events with one subject that come within a gap of each other, only the first:
// each sentinel logs the same thing for itself.
func bursts(events []*record.Event, gap time.Duration) []*record.Event {
	var firsts []*record.Event
	began := map[string]time.Duration{}
	for _, e := range events {
		if at, ok := began[e.Subject]; !ok || e.At-at > gap {
			firsts, began[e.Subject] = append(firsts, e), e.At
		}
	}
	return firsts
}
