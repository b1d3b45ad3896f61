package reports

import (
	"fmt"
	"io"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports/outlook"
	"github.com/sentsim/sentsim/sim/explore"
)

// WriteText writes the answer first, then the share of futures over time, and then the spread.
func (f Futures) WriteText(w io.Writer) error {
	heading := fmt.Sprintf("%s: other futures of seed %d\n", terminal.Bold(terminal.Clip(text.Safe(f.Run.Scenario), 60)), f.Run.Seed)
	answer, overTime := labelled("Outcome", outlook.Answer(f.Outlook)), ""
	if f.NoReturn != nil {
		answer, overTime = labelled("Outcome", f.outcomeText())+labelled("When", outlook.Answer(f.Outlook)), f.lookTable()
		if then := outlook.AtTheMoment(f.Outlook); then != "" {
			answer += labelled("", then)
		}
	}
	spread := terminal.Bold(text.Count(f.Summary.Runs, "future")+" from "+text.Seconds(f.At)) + "\n" + measureTable(&f.Summary, "future")
	_, err := io.WriteString(w, paragraphs(heading, answer, overTime, spread, shareTable(&f.Summary, "future"), f.ending()))
	return err
}

func (f Futures) outcomeText() string {
	prose := "This run has " + f.Mishap.Name + "."
	var others []string
	for _, m := range f.WentWrong {
		if m.Key != f.Mishap.Key {
			others = append(others, m.Key)
		}
	}
	if others != nil {
		prose += " For what else went wrong, give --outcome " + strings.Join(others, " or ") + "."
	}
	return prose
}

func (f Futures) lookTable() string {
	const barWidth = 20
	n := f.NoReturn
	table := terminal.Table{Header: []string{"futures from", "with it", "95% interval", "", "the last thing to happen"}, Align: "rrr"}
	add := func(from string, look *explore.Look, note string) {
		filled := int(look.Count * barWidth / look.Of) // full only if all have it
		table.Add(from, look.OutOf(), look.IntervalText(), strings.Repeat("#", filled)+strings.Repeat(".", barWidth-filled), terminal.Clip(note, 40))
	}
	if n.Seeds != nil {
		add("any seed", n.Seeds, "")
	}
	for i, note := range outlook.Landmarks(f.Outlook) {
		if n.Looks[i].At == n.At {
			note = "<- no return"
		}
		add(text.Seconds(n.Looks[i].At), &n.Looks[i], note)
	}
	return table.String()
}

// ending names the checks that failed, and gives the commands for the last future that escaped and for the worst.
func (f Futures) ending() string {
	var failures []string
	for _, failure := range f.Run.Failures {
		failures = append(failures, paintedLabel(terminal.Bad, "FAIL", "in this run, "+failureText(failure, f.Run.Result)))
	}
	worst := headline(&Row{Summary: f.Summary}).WorstSeed
	for i, check := range f.Summary.Failed() {
		failures = append(failures, paintedLabel(terminal.Bad, "FAIL",
			fmt.Sprintf("%s, in %s futures, first in future %d", check.Name, check.OutOf(), check.FirstSeed)))
		if i == 0 {
			worst = check.FirstSeed
		}
	}
	if spread := f.Spread(); !f.Happened && spread.Count > 0 {
		worst = spread.FirstSeed
	}
	ending := firstLines(failures) + replayLine(f.replay(f.At, worst))
	if n := f.NoReturn; n != nil && n.Before != nil {
		ending += terminal.Bold("Escape") + "    " + text.Safe(f.replay(n.Before.At, n.Before.Escape)) + "\n"
	}
	return ending
}
