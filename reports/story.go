package reports

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// WriteStory writes what happened in a run and why, and the verdict.
func WriteStory(w io.Writer, h *record.History) error {
	_, err := io.WriteString(w, StoryText(diagnose.Explain(h))+"\n"+Verdict(h.Result, h.Replay))
	return err
}

// StoryText lays a story out for a terminal. It gives each piece of advice only once.
func StoryText(s *diagnose.Story) string { return storyText(s, &record.History{}) }

func storyText(s *diagnose.Story, h *record.History) string {
	var out strings.Builder
	width, groups := 0, map[string]bool{"": true}
	for _, f := range s.Findings {
		groups[f.Group] = true
		width = max(width, len("end"), len(h.Clock(f.At)))
	}
	margin := strings.Repeat(" ", width+2)
	advised := map[string]bool{}
	for _, f := range s.Findings {
		stamp := h.Clock(f.At)
		if f.Kind == diagnose.NoFailover || f.Kind == diagnose.Groups {
			stamp = "end"
		}
		if len(groups) > 2 && f.Group != "" && f.Kind != diagnose.NoFailover {
			f.Text = "[" + f.Group + "] " + f.Text
		}
		if h.Logs != nil {
			f.Text += " [" + f.Certainty.String() + ": " + text.List(shortLines(h, f.Lines), mostCited) + "]"
		} else if f.Certainty != diagnose.Seen {
			f.Text += " (" + map[diagnose.Certainty]string{diagnose.Inferred: "inferred", diagnose.Unknown: "cause unknown"}[f.Certainty] + ")"
		}
		paint := terminal.Plain
		if f.Kind == diagnose.NoFailover || f.Kind == diagnose.Step || f.Kind == diagnose.Loss {
			paint = terminal.Bold
		}
		out.WriteString(paint(hang(fmt.Sprintf("%*s  ", width, stamp), f.Text)) + "\n")
		for _, detail := range f.Details {
			out.WriteString(hang(margin+"- ", detail) + "\n")
		}
		if f.Times > 1 {
			out.WriteString(hang(margin, f.Repeats()) + "\n")
		}
		if f.Missing != "" && f.Certainty != diagnose.Seen {
			out.WriteString(hang(margin+"? ", "to settle it: "+f.Missing) + "\n")
		}
		if advice := f.Setting + ": " + f.Advice; f.Setting != "" && (!advised[advice] || f.Kind == diagnose.NoFailover) {
			advised[advice] = true
			out.WriteString(terminal.Faint(hang(margin+"> ", advice)) + "\n")
		}
	}
	return out.String()
}

// shortLine leaves out the folder that all of an incident's logs are in.
func shortLine(h *record.History, line record.Line) string {
	folder := filepath.Dir(line.File)
	for _, n := range h.Logs.Nodes {
		if slices.ContainsFunc(n.Files, func(file string) bool { return filepath.Dir(file) != folder }) {
			return line.String()
		}
	}
	line.File = filepath.Base(line.File)
	return line.String()
}

func shortLines(h *record.History, lines []record.Line) (all []string) {
	for _, line := range lines {
		all = append(all, shortLine(h, line))
	}
	return all
}

func hang(label, prose string) string { return terminal.Hang(label, prose, terminal.Plain) }

// findingJSON is a finding as docs/cli.md describes it.
type findingJSON struct {
	At        float64        `json:"t_ms"`
	Until     float64        `json:"until_ms"`
	Times     int            `json:"times"`
	Kind      diagnose.Kind  `json:"kind"`
	Cause     diagnose.Cause `json:"cause,omitempty"`
	Certainty string         `json:"certainty"`
	Group     string         `json:"group,omitempty"`
	Nodes     []string       `json:"nodes,omitempty"`
	Epoch     int64          `json:"epoch,omitempty"`
	Steps     []string       `json:"blamed_steps,omitempty"`
	Settings  []string       `json:"blamed_settings,omitempty"`
	Text      string         `json:"text"`
	Details   []string       `json:"details,omitempty"`
	Setting   string         `json:"setting,omitempty"`
	Advice    string         `json:"advice,omitempty"`
	Lines     []string       `json:"lines,omitempty"`
	Missing   string         `json:"missing,omitempty"`
}

func findingsJSON(story *diagnose.Story, h *record.History) []findingJSON {
	findings := []findingJSON{}
	for _, f := range story.Findings {
		var steps, lines []string
		for _, line := range f.Lines {
			lines = append(lines, line.String())
		}
		for _, i := range f.Steps {
			steps = append(steps, text.Seconds(h.Steps[i].At)+" "+h.Steps[i].Text)
		}
		findings = append(findings, findingJSON{
			float64(f.At.Microseconds()) / 1000, float64(f.Until.Microseconds()) / 1000, f.Times, f.Kind, f.Cause, f.Certainty.String(),
			f.Group, f.Nodes, f.Epoch, steps, f.Settings, f.Text, f.Details, f.Setting, f.Advice, lines, f.Missing,
		})
	}
	return findings
}

// WriteFindings writes a run's story as JSON.
func WriteFindings(w io.Writer, h *record.History) error {
	return jsonEncoder(w, "").Encode(struct {
		Scenario string        `json:"scenario"`
		Replay   string        `json:"replay"`
		Findings []findingJSON `json:"findings"`
	}{h.Scenario, h.Replay, findingsJSON(diagnose.Explain(h), h)})
}
