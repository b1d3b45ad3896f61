package reports

import (
	"fmt"
	"io"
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
func StoryText(s *diagnose.Story) string {
	var out strings.Builder
	width, groups := 0, map[string]bool{"": true}
	for _, f := range s.Findings {
		groups[f.Group] = true
		width = max(width, len(text.Seconds(f.At)))
	}
	margin := strings.Repeat(" ", width+2)
	advised := map[string]bool{}
	for _, f := range s.Findings {
		stamp := text.Seconds(f.At)
		if f.Kind == diagnose.NoFailover || f.Kind == diagnose.Groups {
			stamp = "end"
		}
		if len(groups) > 2 && f.Group != "" && f.Kind != diagnose.NoFailover {
			f.Text = "[" + f.Group + "] " + f.Text
		}
		if f.Certainty != diagnose.Seen {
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
		if advice := f.Setting + ": " + f.Advice; f.Setting != "" && (!advised[advice] || f.Kind == diagnose.NoFailover) {
			advised[advice] = true
			out.WriteString(terminal.Faint(hang(margin+"> ", advice)) + "\n")
		}
	}
	return out.String()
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
}

// WriteFindings writes a run's story as JSON.
func WriteFindings(w io.Writer, h *record.History) error {
	findings := []findingJSON{}
	for _, f := range diagnose.Explain(h).Findings {
		var steps []string
		for _, i := range f.Steps {
			steps = append(steps, text.Seconds(h.Steps[i].At)+" "+h.Steps[i].Text)
		}
		findings = append(findings, findingJSON{
			float64(f.At.Microseconds()) / 1000, float64(f.Until.Microseconds()) / 1000, f.Times, f.Kind, f.Cause, f.Certainty.String(),
			f.Group, f.Nodes, f.Epoch, steps, f.Settings, f.Text, f.Details, f.Setting, f.Advice,
		})
	}
	return jsonEncoder(w, "").Encode(struct {
		Scenario string        `json:"scenario"`
		Replay   string        `json:"replay"`
		Findings []findingJSON `json:"findings"`
	}{h.Scenario, h.Replay, findings})
}
