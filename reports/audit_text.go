package reports

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore/audit"
)

// WriteText prints the audit for a terminal: the verdict, the rows worst first, and what to change.
func (a Audit) WriteText(w io.Writer) error {
	var out strings.Builder
	if a.weaknesses() == 0 {
		out.WriteString(text.Good(a.verdict()) + "\n")
	} else {
		out.WriteString(text.Bad(a.verdict()) + "\n")
	}
	for _, section := range a.Sections {
		title, facts := text.Safe(auditTitle(section)), auditLayout(section.Facts)
		if section.Together {
			facts = ""
		} else if len(title)+len(": ")+len(facts) > text.Width {
			facts = ":\n" + facts
		} else {
			facts = ": " + facts
		}
		out.WriteString("\n" + text.Bold(title) + facts + "\n")
		a.writeRows(&out, section)
		a.writeAdvice(&out, section)
	}
	out.WriteString("\n")
	for _, warning := range a.Warnings {
		out.WriteString(hanging("Warning: ", warning, text.Warning))
	}
	for _, assumed := range a.Assumed {
		out.WriteString(hanging("Assumed: ", assumed, text.Warning))
	}
	out.WriteString(text.Faint(text.Wrap(text.Count(a.Runs, "run")+". "+auditMethod(a.Sections[0].Facts), "")) + "\n")
	out.WriteString("Replay a row: " + a.replay(a.firstToReplay()) + "\n")
	if gate := a.gate(); gate != "" && a.Passed() {
		out.WriteString(text.Good(gate) + "\n")
	} else if gate != "" {
		out.WriteString(text.Bad(gate) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func hanging(label, prose string, paint func(string) string) string {
	return text.Hang(label, prose, paint) + "\n"
}

func (a Audit) writeRows(out *strings.Builder, section *audit.Section) {
	const widestFailure, indent = 44, "      "
	table := text.Table{Header: slices.Concat([]string{"row", "failure"}, auditColumns), Align: "rllrrrr", Indent: " "}
	for _, row := range section.Rows {
		failure := text.Clip(row.Failures[0], widestFailure) + strings.TrimPrefix(firstOf(row.Failures), row.Failures[0])
		table.Add(slices.Concat([]string{strconv.Itoa(row.Number), failure}, auditCells(row))...)
	}
	table.Paint = func(row, column int, cell string) string {
		if column == 2 && cell != "yes" || column == 0 && len(section.Rows[row].Missed) > 0 {
			return text.Bad(cell)
		}
		return cell
	}
	lines := slices.Collect(strings.Lines(table.String()))
	out.WriteString("\n" + lines[0])
	for i, row := range section.Rows {
		paint, heading := text.Faint, "Limits of Sentinel"
		if row.Cause.Avoidable() {
			paint, heading = text.Warning, "Weaknesses"
		}
		if i == 0 || row.Cause.Avoidable() != section.Rows[i-1].Cause.Avoidable() {
			out.WriteString(text.Bold(heading) + "\n")
		}
		out.WriteString(lines[i+1])
		if a.All {
			for _, failure := range row.Failures[1:] {
				out.WriteString(indent + text.Safe(failure) + "\n")
			}
		}
		if row.Broken != "" {
			out.WriteString(hanging(indent+"! ", "a run broke the invariant "+row.Broken+", which is a bug in sentsim; the row replays it", text.Bad))
		}
		if last := i+1 == len(section.Rows) || section.Rows[i+1].Why != row.Why; last {
			out.WriteString(paint(strings.TrimSuffix(hanging(indent+"^ ", a.why(row), text.Plain), "\n")) + "\n")
		}
		if a.All && row.Detail != "" && row.Detail != row.Why {
			out.WriteString(hanging(indent+"  ", row.Detail, text.Plain))
		}
	}
}

func (a Audit) writeAdvice(out *strings.Builder, section *audit.Section) {
	if len(section.Advice) == 0 {
		return
	}
	out.WriteString("\n" + text.Bold(auditAdviceTitle(section)) + ", each measured on top of those before it\n")
	number := 0
	for _, advice := range section.Advice {
		if !advice.Recommended {
			continue
		}
		number++
		out.WriteString(hanging(fmt.Sprintf("  %d. ", number), advice.Change, text.Bold))
		a.writeEffects(out, text.Good, "helps", advice.Helps, 1, advice.Cause)
		a.writeEffects(out, text.Warning, "costs", advice.Costs, 2, advice.Cause)
		if advice.Caveat != "" {
			out.WriteString(hanging("     note:  ", advice.Caveat, text.Faint))
		}
	}
	if section.Advised != nil {
		out.WriteString(hanging("  ", auditRemaining(section), text.Plain))
	}
	for _, advice := range section.Advice {
		if !advice.Recommended {
			out.WriteString(hanging("  Tried, and not advised: ", advice.Change+" ("+auditRejection(advice)+")", text.Faint))
		}
	}
}

// writeEffects prints the first few effects, and counts the rest.
func (a Audit) writeEffects(out *strings.Builder, paint func(string) string, verb string, effects []audit.Comparison, most int, cause audit.Cause) {
	label := "     " + verb + ": "
	if len(effects) == 0 {
		out.WriteString(hanging(label, "nothing in any row", text.Faint))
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
