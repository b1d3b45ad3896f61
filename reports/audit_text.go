package reports

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// WriteText prints the audit for a terminal: the verdict, the rows worst first, and what to change.
func (a Audit) WriteText(w io.Writer) error {
	var out strings.Builder
	if a.weaknesses() == 0 {
		out.WriteString(terminal.Good(a.verdict()) + "\n")
	} else {
		out.WriteString(terminal.Bad(a.verdict()) + "\n")
	}
	for _, section := range a.Sections {
		title, facts := text.Safe(auditTitle(section)), auditLayout(section.Facts)
		if section.Together {
			facts = ""
		} else if len(title)+len(": ")+len(facts) > terminal.Width {
			facts = ":\n" + facts
		} else {
			facts = ": " + facts
		}
		out.WriteString("\n" + terminal.Bold(title) + facts + "\n")
		a.writeRows(&out, section)
		a.writeAdvice(&out, section)
	}
	out.WriteString("\n")
	for _, warning := range a.Warnings {
		out.WriteString(hanging("Warning: ", warning, terminal.Warning))
	}
	for _, assumed := range a.Assumed {
		out.WriteString(hanging("Assumed: ", assumed, terminal.Warning))
	}
	out.WriteString(terminal.Faint(terminal.Wrap(text.Count(a.Runs, "run")+". "+auditMethod(a.Sections[0].Facts), "")) + "\n")
	out.WriteString("Replay a row: " + a.replay(a.firstToReplay()) + "\n")
	if gate := a.gate(); gate != "" && a.Passed() {
		out.WriteString(terminal.Good(gate) + "\n")
	} else if gate != "" {
		out.WriteString(terminal.Bad(gate) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func hanging(label, prose string, paint func(string) string) string {
	return terminal.Hang(label, prose, paint) + "\n"
}

func (a Audit) writeRows(out *strings.Builder, section *audit.Section) {
	const widestFailure, indent = 44, "      "
	table := terminal.Table{Header: slices.Concat([]string{"row", "failure"}, auditColumns), Align: "rllrrrr", Indent: " "}
	for _, row := range section.Rows {
		failure := terminal.Clip(row.Failures[0], widestFailure) + strings.TrimPrefix(firstOf(row.Failures), row.Failures[0])
		table.Add(slices.Concat([]string{strconv.Itoa(row.Number), failure}, auditCells(row))...)
	}
	table.Paint = func(row, column int, cell string) string {
		if column == 2 && cell != "yes" || column == 0 && len(section.Rows[row].Missed) > 0 {
			return terminal.Bad(cell)
		}
		return cell
	}
	lines := slices.Collect(strings.Lines(table.String()))
	out.WriteString("\n" + lines[0])
	for i, row := range section.Rows {
		paint, heading := terminal.Faint, "Limits of Sentinel"
		if audit.Avoidable(row.Cause) {
			paint, heading = terminal.Warning, "Weaknesses"
		}
		if i == 0 || audit.Avoidable(row.Cause) != audit.Avoidable(section.Rows[i-1].Cause) {
			out.WriteString(terminal.Bold(heading) + "\n")
		}
		out.WriteString(lines[i+1])
		if a.All {
			for _, failure := range row.Failures[1:] {
				out.WriteString(indent + text.Safe(failure) + "\n")
			}
		}
		if row.Broken != "" {
			out.WriteString(hanging(indent+"! ", "a run broke the invariant "+row.Broken+", which is a bug in sentsim; the row replays it", terminal.Bad))
		}
		if last := i+1 == len(section.Rows) || section.Rows[i+1].Why != row.Why; last {
			out.WriteString(paint(strings.TrimSuffix(hanging(indent+"^ ", a.why(row), terminal.Plain), "\n")) + "\n")
		}
		if a.All && row.Detail != "" && row.Detail != row.Why {
			out.WriteString(hanging(indent+"  ", row.Detail, terminal.Plain))
		}
	}
}

func (a Audit) writeAdvice(out *strings.Builder, section *audit.Section) {
	if len(section.Advice) == 0 {
		return
	}
	out.WriteString("\n" + terminal.Bold(auditAdviceTitle(section)) + ", each measured on top of those before it\n")
	number := 0
	for _, advice := range section.Advice {
		if !advice.Recommended {
			continue
		}
		number++
		out.WriteString(hanging(fmt.Sprintf("  %d. ", number), advice.Change, terminal.Bold))
		a.writeEffects(out, terminal.Good, "helps", advice.Helps, 1, advice.Cause)
		a.writeEffects(out, terminal.Warning, "costs", advice.Costs, 2, advice.Cause)
		if advice.Caveat != "" {
			out.WriteString(hanging("     note:  ", advice.Caveat, terminal.Faint))
		}
	}
	if section.Advised != nil {
		out.WriteString(hanging("  ", auditRemaining(section), terminal.Plain))
	}
	for _, advice := range section.Advice {
		if !advice.Recommended {
			out.WriteString(hanging("  Tried, and not advised: ", advice.Change+" ("+auditRejection(advice)+")", terminal.Faint))
		}
	}
}

// writeEffects prints the first few effects, and counts the rest.
func (a Audit) writeEffects(out *strings.Builder, paint func(string) string, verb string, effects []audit.Comparison, most int, cause diagnose.Cause) {
	label := "     " + verb + ": "
	if len(effects) == 0 {
		out.WriteString(hanging(label, "nothing in any row", terminal.Faint))
	}
	if a.All {
		most = len(effects)
	}
	for i, effect := range effects[:min(most, len(effects))] {
		line := firstOf(effect.Failures) + ": " + auditEffect(effect, cause)
		if i+1 == most && len(effects) > most {
			line += fmt.Sprintf("; and %d more", len(effects)-most)
		}
		out.WriteString(hanging(label, line, paint))
		label = strings.Repeat(" ", len(label))
	}
}
