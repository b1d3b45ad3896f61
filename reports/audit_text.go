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
)

const widestFailure = 40

// WriteText prints the audit for a terminal: the verdict, the rows worst first, and what to change.
func (a Audit) WriteText(w io.Writer) error {
	var out strings.Builder
	paint := terminal.Warning
	if a.clean() {
		paint = terminal.Good
	} else if a.weaknesses() > 0 || a.Missed() {
		paint = terminal.Bad
	}
	out.WriteString(paint(a.verdict()) + "\n")
	for _, lead := range a.leads() {
		out.WriteString(hanging(fmt.Sprintf("%-11s", lead.Label+":"), lead.Text, terminal.Bold))
	}
	for _, section := range a.Sections {
		title := text.Safe(auditTitle(section))
		if section.Together {
			out.WriteString("\n" + terminal.Bold(title) + "\n")
		} else {
			out.WriteString("\n" + terminal.Bold(title) + ": " + auditLayout(section.Facts) + "\nLoad: " + auditLoad(section.Facts) + "\n")
		}
		a.writeRows(&out, section)
		writeLibraries(&out, section.Libraries)
		a.writeAdvice(&out, section)
	}
	out.WriteString("\n")
	for _, warning := range a.Warnings {
		out.WriteString(hanging("Warning: ", warning, terminal.Warning))
	}
	for _, assumed := range a.assumed() {
		out.WriteString(hanging("Assumed: ", assumed, terminal.Warning))
	}
	worst, _ := a.worst()
	out.WriteString(terminal.Faint(terminal.Wrap(text.Count(a.Runs, "run")+". "+auditMethod(a.Sections[0].Facts), "")) + "\n")
	out.WriteString("Replay a row: " + a.replay(worst.Number) + "\n")
	if gate := a.gate(); gate != "" && a.Passed() {
		out.WriteString(terminal.Good(terminal.Wrap(gate, "")) + "\n")
	} else if gate != "" {
		out.WriteString(terminal.Bad(terminal.Wrap(gate, "")) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func hanging(label, prose string, paint func(string) string) string {
	return terminal.Hang(label, prose, paint) + "\n"
}

func (a Audit) writeRows(out *strings.Builder, section *audit.Section) {
	const indent = "     "
	table := terminal.Table{Header: slices.Concat([]string{"row", "failure"}, auditColumns), Align: "rlrrrrr"}
	for _, row := range section.Rows {
		more := strings.TrimPrefix(firstOf(row.Failures), row.Failures[0])
		table.Add(slices.Concat([]string{strconv.Itoa(row.Number), clipFailure(row.Failures[0], widestFailure) + more}, auditCells(row))...)
	}
	table.Paint = func(row, column int, cell string) string {
		if column == 2 && !section.Rows[row].WritesReturn() || cell == "never" || column == 0 && len(section.Rows[row].Missed) > 0 {
			return terminal.Bad(cell)
		}
		return cell
	}
	lines := slices.Collect(strings.Lines(table.String()))
	out.WriteString("\n" + lines[0])
	for i, row := range section.Rows {
		if i == 0 || row.Kind != section.Rows[i-1].Kind {
			out.WriteString(terminal.Bold(auditHeading(section, row.Kind)) + "\n")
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
		paint := terminal.Faint
		if row.Kind == audit.Weakness {
			paint = terminal.Warning
		}
		if last := i+1 == len(section.Rows) || section.Rows[i+1].Why != row.Why; last && row.Kind != audit.Harmless {
			out.WriteString(paint(strings.TrimSuffix(hanging(indent+"^ ", a.why(row), terminal.Plain), "\n")) + "\n")
		}
		if a.All && row.Detail != "" && row.Detail != row.Why {
			out.WriteString(hanging(indent+"  ", row.Detail, terminal.Plain))
		}
	}
}

func writeLibraries(out *strings.Builder, libraries []audit.Library) {
	if len(libraries) == 0 || len(libraries[0].Failures) == 0 {
		return
	}
	cells := libraryTable(libraries)
	for i, failure := range cells[0][1:] {
		cells[0][i+1] = terminal.Clip(failure, widestFailure/2)
	}
	table := terminal.Table{Header: cells[0], Align: "lrrrrrr", Indent: "     "}
	for _, row := range cells[1:] {
		table.Add(row...)
	}
	out.WriteString("\n" + table.String())
}

func (a Audit) writeAdvice(out *strings.Builder, section *audit.Section) {
	left := a.auditLeft(section)
	if len(section.Advice)+len(left) == 0 {
		return
	}
	title := terminal.Bold(auditAdviceTitle(section))
	if countRecommended(section) > 1 {
		title += ", each measured on top of those before it"
	}
	out.WriteString("\n" + title + "\n")
	number := 0
	for _, advice := range section.Advice {
		if !advice.Recommended {
			continue
		}
		number++
		label := fmt.Sprintf("%2d. ", number)
		for _, change := range advice.Changes {
			a.writeChange(out, label, change)
			label = "and "
		}
		a.writeEffects(out, terminal.Good, "helps", advice.Helps, advice)
		a.writeEffects(out, terminal.Warning, "costs", advice.Costs, advice)
	}
	for _, advice := range section.Advice {
		if !advice.Recommended {
			out.WriteString(hanging("Tried, and not advised: ", advice.Text()+" ("+auditRejection(advice)+")", terminal.Faint))
		}
	}
	for i, line := range left {
		out.WriteString(hanging(strings.Repeat("  - ", min(i, 1)), line, terminal.Plain))
	}
	if a.All && countRecommended(section) > 1 {
		a.writeEffects(out, terminal.Warning, "worse", section.Costs, audit.Advice{})
	}
}

// writeChange prints the lines to paste whole and unwrapped, one to a line.
func (a Audit) writeChange(out *strings.Builder, label string, change audit.Change) {
	const indent, fewLines = "      ", 4
	out.WriteString(hanging(label, change.Text, terminal.Bold))
	lines := change.Lines
	if change.Script && !a.All {
		if lines = nil; change.InFiles {
			lines = []string{"# --all shows the lines to paste"}
		}
	} else if len(lines) > fewLines && !a.All && !change.InFiles {
		lines = append(lines[:fewLines-1:fewLines-1], fmt.Sprintf("... and %d more (--all)", len(lines)-fewLines+1))
	}
	for _, line := range lines {
		out.WriteString(indent + text.Safe(line) + "\n")
	}
	if change.Caveat != "" {
		out.WriteString(terminal.Faint(terminal.Wrap(change.Caveat, "    ")) + "\n")
	}
}

// writeEffects prints the largest gain, or the largest cost in each measure, and counts the rest.
func (a Audit) writeEffects(out *strings.Builder, paint func(string) string, verb string, effects []audit.Comparison, advice audit.Advice) {
	label := "    " + verb + ": "
	if len(effects) == 0 {
		out.WriteString(hanging(label, "nothing in any row", terminal.Faint))
	}
	shown := effects
	if !a.All {
		shown = slices.CompactFunc(slices.Clone(effects), func(x, y audit.Comparison) bool { return x.Measure == y.Measure && x.Pair == y.Pair })
		if verb == "helps" {
			shown = shown[:min(len(shown), 2, len(advice.Changes))]
		}
	}
	for i, effect := range shown {
		line := auditEffectOn(effect, advice.Cause)
		if i+1 == len(shown) {
			line += andMore(len(effects) - len(shown))
		}
		out.WriteString(hanging(label, line, paint))
		label = strings.Repeat(" ", len(label))
	}
}
