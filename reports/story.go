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

// WriteSummary writes a run's key moments, its measures and the verdict.
func WriteSummary(w io.Writer, h *record.History) error {
	report := Run{History: h, Replay: h.Replay}
	if blocker := diagnose.Explain(h).Blocker; blocker != nil {
		report.Blocker = blocker.Text
	}
	return report.WriteText(w)
}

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
		paint := func(s string) string { return s }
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
