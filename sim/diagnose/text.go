package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
)

// Repeats says how often a finding was repeated; nothing if it was not.
func (f *Finding) Repeats() string {
	if f.Times < 2 {
		return ""
	}
	repeats := fmt.Sprintf("The like happens %s, last at %s", text.Count(f.Times-1, "more time"), moment(f.Until))
	if f.Times == 2 {
		repeats = "The like happens once more, at " + moment(f.Until)
	}
	if len(f.Others) > 0 {
		repeats += ", also to " + list(slices.Compact(slices.Sorted(slices.Values(f.Others))))
	}
	return repeats + "."
}

// String lays the story out for a terminal. It gives each piece of advice only once.
func (s *Story) String() string {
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
		if f.Kind == NoFailover || f.Kind == Groups {
			stamp = "end"
		}
		if len(groups) > 2 && f.Group != "" && f.Kind != NoFailover {
			f.Text = "[" + f.Group + "] " + f.Text
		}
		paint := func(s string) string { return s }
		if f.Kind == NoFailover || f.Kind == Step || f.Kind == Loss {
			paint = terminal.Bold
		}
		out.WriteString(paint(hang(fmt.Sprintf("%*s  ", width, stamp), f.Text)) + "\n")
		for _, detail := range f.Details {
			out.WriteString(hang(margin+"- ", detail) + "\n")
		}
		if f.Times > 1 {
			out.WriteString(hang(margin, f.Repeats()) + "\n")
		}
		if advice := f.Setting + ": " + f.Advice; f.Setting != "" && (!advised[advice] || f.Kind == NoFailover) {
			advised[advice] = true
			out.WriteString(terminal.Faint(hang(margin+"> ", advice)) + "\n")
		}
	}
	return out.String()
}

func hang(label, prose string) string { return terminal.Hang(label, prose, terminal.Plain) }
