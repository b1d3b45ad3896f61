package html

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// MostEntries is the most journal entries, steps and spans of writes that a page is made of.
const MostEntries = 500_000

// playback is a run as the page's script plays it. assets/run/data.js describes each field.
type playback struct {
	Duration   micros    `json:"duration"`
	Real       bool      `json:"real"`
	Clock      *clock    `json:"clock,omitempty"`
	Nodes      []node    `json:"nodes"`
	Groups     []group   `json:"groups"`
	FirstGroup int       `json:"firstGroup"`
	Faults     []fault   `json:"faults"`
	Networks   []network `json:"networks"`
	Moments    []moment  `json:"moments"`
	Log        []line    `json:"log"`
	Traffic    *traffic  `json:"traffic"`
}

// clock is how the times of a History from logs are written.
type clock struct {
	Zero    micros `json:"zero"`    // since midnight
	LineGap micros `json:"lineGap"` // if the lines have no times
}

// micros is a time in the page's unit.
type micros int64

func microsOf(d time.Duration) micros { return micros(d.Microseconds()) }

type stretch struct {
	From micros `json:"from"`
	To   micros `json:"to"`
}

func between(from, to time.Duration) stretch { return stretch{microsOf(from), microsOf(to)} }

type span struct {
	stretch
	Kind  string `json:"kind"`
	Label string `json:"label"`
}

type group struct {
	Name      string     `json:"name"`
	Intervals []span     `json:"intervals"`
	Phases    []span     `json:"phases"`
	Elections []election `json:"elections"`
	Story     []finding  `json:"story"`
}

type finding struct {
	At        micros   `json:"at"`
	Text      string   `json:"text"`
	Repeats   string   `json:"repeats"`
	Details   []string `json:"details"`
	Setting   string   `json:"setting"`
	Advice    string   `json:"advice"`
	Certainty string   `json:"certainty"`
	Epoch     int64    `json:"epoch"` // of an election
}

type election struct {
	stretch
	Epoch     int64  `json:"epoch"`
	Candidate string `json:"candidate"` // the first
}

type fault struct {
	stretch
	Step   int      `json:"step"`
	Text   string   `json:"text"`
	Nodes  []string `json:"nodes"`
	Groups []string `json:"groups"`
	Splits bool     `json:"splits"`
}

func playbackOf(h *record.History, stories map[string]*diagnose.Story) (*playback, error) {
	if entries := entriesOf(h); entries > MostEntries {
		return nil, fmt.Errorf("this run has %s events, and a page holds %s at most: shorten its duration",
			text.Number(entries), text.Number(MostEntries))
	}
	if len(h.Tracks) != len(h.Plan.Nodes) {
		return nil, errors.New("the history has no states to draw: record it with Options.Playback")
	}
	p := &playback{
		Duration: microsOf(h.Duration), Real: h.Server != "", FirstGroup: h.WorstFirst()[0], Nodes: nodesOf(h), Faults: faultsOf(h),
		Networks: networksOf(h), Moments: momentsOf(h), Log: logOf(h), Traffic: trafficOf(h.Traffic),
	}
	if logs := h.Logs; logs != nil && logs.Untimed {
		p.Clock = &clock{LineGap: microsOf(record.UntimedGap)}
	} else if logs != nil {
		p.Clock = &clock{Zero: microsOf(logs.Zero.Sub(logs.Zero.Truncate(24 * time.Hour)))}
	}
	elections := electionsOf(h)
	for _, outcome := range h.Groups {
		p.Groups = append(p.Groups, groupOf(outcome, elections[outcome.Name], stories[outcome.Name]))
	}
	return p, nil
}

func entriesOf(h *record.History) int {
	entries := len(h.Journal) + len(h.Steps)
	for _, client := range h.Clients {
		entries += len(client.Spans)
	}
	return entries
}

// pack gives the playback as packed JSON.
func (p *playback) pack() (string, error) {
	return packed(func(w io.Writer) error { return json.NewEncoder(w).Encode(p) })
}

var intervalLabels = map[record.IntervalKind]string{
	record.TwoMasters: "two masters", record.TwoWritable: "two masters · both take writes", record.NoMaster: "no master",
}

func groupOf(result record.GroupResult, elections []election, story *diagnose.Story) group {
	g := group{Name: result.Name, Elections: elections, Story: findingsOf(story)}
	for _, interval := range result.Intervals {
		g.Intervals = append(g.Intervals, span{between(interval.From, interval.To), string(interval.Kind), intervalLabels[interval.Kind]})
	}
	g.Intervals = withoutOverlaps(g.Intervals)
	for _, p := range phasesOf(result.Failover) {
		g.Phases = append(g.Phases, span{between(p.From, p.From+p.Length), phaseName(p), phaseName(p)})
	}
	return g
}

func findingsOf(story *diagnose.Story) []finding {
	var findings []finding
	for _, told := range story.Findings {
		f := finding{
			At: microsOf(told.At), Text: text.Safe(told.Text), Repeats: text.Safe(told.Repeats()),
			Setting: text.Safe(told.Setting), Advice: text.Safe(told.Advice), Certainty: told.Certainty.String(),
		}
		for _, detail := range told.Details {
			f.Details = append(f.Details, text.Safe(detail))
		}
		for i, line := range told.Lines {
			if i == 0 {
				f.Details = append(f.Details, "in "+text.Safe(line.String()))
			} else {
				f.Details[len(f.Details)-1] += ", " + text.Safe(line.String())
			}
		}
		if told.Missing != "" && told.Certainty != diagnose.Seen {
			f.Details = append(f.Details, "to settle it: "+text.Safe(told.Missing))
		}
		if told.Kind == diagnose.Election {
			f.Epoch = told.Epoch
		}
		findings = append(findings, f)
	}
	return findings
}

// withoutOverlaps cuts the intervals with two writable masters out of those with two masters, which hold them.
func withoutOverlaps(intervals []span) []span {
	var writable, cut []span
	for _, interval := range intervals {
		if interval.Kind == string(record.TwoWritable) {
			writable = append(writable, interval)
		}
	}
	for _, interval := range intervals {
		for interval.Kind == string(record.TwoMasters) && len(writable) > 0 && writable[0].From < interval.To {
			cut = append(cut, span{stretch{interval.From, writable[0].From}, interval.Kind, interval.Label})
			interval.From, writable = writable[0].To, writable[1:]
		}
		cut = append(cut, interval)
	}
	return slices.DeleteFunc(cut, func(s span) bool { return s.To <= s.From })
}

// faultsOf gives each step the stretch for which it is in force.
func faultsOf(h *record.History) []fault {
	faults := make([]fault, len(h.Steps))
	for i, step := range h.Steps {
		faults[i] = fault{
			stretch: between(step.At, step.Until), Step: step.Index, Text: text.Safe(step.Text),
			Nodes: slices.Concat(step.Nodes, slices.Concat(step.Sides...)), Groups: h.GroupsOfStep(step),
		}
		for _, name := range step.Nodes {
			if step.Action.Is(scenarios.EndsProcess) {
				faults[i].To = max(faults[i].To, microsOf(runsAgain(h.Tracks[h.Plan.Members[name][0]].States, step.At, h.Duration)))
			}
		}
	}
	for _, cut := range h.Cuts {
		faults[cut.Step].To, faults[cut.Step].Splits = microsOf(min(cut.Until, h.Duration)), true
	}
	return faults
}
