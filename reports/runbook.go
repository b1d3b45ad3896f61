package reports

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/record"
)

// Runbook is a runbook's audit with what its reader needs to know of the input. It prints as text or JSON.
type Runbook struct {
	*audit.RunbookReport
	Input Audit // with no Report
}

func (r Runbook) verdict() (string, func(string) string) {
	lasting := slices.ContainsFunc(r.During, func(e *audit.Exposure) bool { return e.Kind == audit.Weakness })
	switch {
	case !r.Tried:
		return "The runbook does not work, even when nothing fails.", terminal.Bad
	case r.LessSafe():
		return "The runbook leaves the cluster less safe than before.", terminal.Bad
	case r.Faults != nil:
		return "The runbook does harm even when nothing fails. Afterwards the cluster is as safe as before.", terminal.Bad
	case lasting:
		return "The cluster is as safe afterwards, but a failure during the runbook can do lasting harm.", terminal.Warning
	case slices.ContainsFunc(r.During, func(e *audit.Exposure) bool { return e.Worse }):
		return "The cluster is as safe afterwards. A failure during the runbook can stop writes for longer.", terminal.Warning
	}
	return "The cluster is as safe afterwards, and no failure does more harm during the runbook.", terminal.Good
}

// WriteText prints the verdict, the steps with the rows that each exposes the cluster to, and the rows.
func (r Runbook) WriteText(w io.Writer) error {
	var out strings.Builder
	verdict, paint := r.verdict()
	out.WriteString(paint(verdict) + "\n")
	for _, fault := range r.Faults {
		out.WriteString(hanging("Fault: ", text.Safe(fault), terminal.Bad))
	}
	fmt.Fprintf(&out, "\n%s: %s\nLoad: %s\n", terminal.Bold(text.Safe(r.Name)), auditLayout(r.Facts), auditLoad(r.Facts))
	fmt.Fprintf(&out, "With no failure: the longest outage is %s, and %s lost\n\n%s", roughly(r.Plain.Outage), text.Count(r.Plain.Writes.Lost, "write"), r.stepTable())
	r.writeRows(&out, "Afterwards", r.Afterwards)
	r.writeRows(&out, "During the runbook", r.During)
	out.WriteString("\n")
	if r.BadBefore != nil {
		out.WriteString(hanging("Before: ", "writes stop until repair, or older data is lost, even without the runbook if "+
			text.List(r.BadBefore, 2)+". Audit the deployment alone for those.", terminal.Warning))
	}
	for _, list := range []struct {
		label string
		items []string
	}{{"Warning: ", r.Input.Warnings}, {"Assumed: ", r.Input.Assumed}, {"Not known: ", r.Unknowns}} {
		for _, item := range list.items {
			out.WriteString(hanging(list.label, text.Safe(item), terminal.Warning))
		}
	}
	if r.Tried {
		method := fmt.Sprintf("%s. Failures last %s, or longer while writes are down.", text.Count(r.Runs, "run"), text.Duration(r.Facts.Hold))
		if r.Halts > 0 {
			method += " In " + text.Count(r.Halts, "run") + " the runbook stopped at a step that waits."
		}
		out.WriteString(terminal.Faint(terminal.Wrap(method, "")) + "\n")
	}
	if len(r.Rows()) > 0 {
		out.WriteString("Replay a row: " + r.Input.replay(1) + "\n")
	} else {
		out.WriteString("Replay: " + r.Input.Command + " --advised > runbook-run.yaml && sentsim run runbook-run.yaml\n")
	}
	_, err := io.WriteString(w, out.String()+r.gate())
	return err
}

func (r Runbook) gate() string {
	missed := slices.Clone(r.Missed)
	for _, row := range r.Rows() {
		missed = append(missed, row.Missed...)
	}
	slices.Sort(missed)
	switch names := convertAll(slices.Compact(missed), func(o audit.Objective) string { return string(o) }); {
	case len(names) > 0:
		return terminal.Bad("FAIL: it misses "+text.Names(names)+".") + "\n"
	case r.Passed() && r.Objectives.Any():
		return terminal.Good("PASS: every objective is met.") + "\n"
	case r.Passed():
		return ""
	case r.Faults == nil && !r.LessSafe() && r.Unknowns != nil:
		return terminal.Bad("FAIL: what is not known could overturn a pass.") + "\n"
	}
	return terminal.Bad("FAIL") + "\n"
}

func (r Runbook) stepTable() string {
	const widestStep = 64
	table := terminal.Table{Header: []string{"step", "at", "", "exposed to rows"}, Align: "rrll"}
	for _, step := range r.Plain.Steps {
		var rows []int
		for _, e := range r.During {
			if slices.Contains(e.Steps, step.Index+1) {
				rows = append(rows, e.Number)
			}
		}
		if step.Index >= 0 {
			table.Add(strconv.Itoa(step.Index+1), roughly(step.At), terminal.Clip(text.Safe(step.Text), widestStep), ranges(rows))
		}
	}
	for _, step := range r.Plain.Skipped {
		table.Add(strconv.Itoa(step.Index+1), "never", terminal.Clip(text.Safe(step.Text), widestStep), "")
	}
	return table.String()
}

func (r Runbook) writeRows(out *strings.Builder, title string, rows []*audit.Exposure) {
	if len(rows) > 0 {
		out.WriteString("\n" + terminal.Bold(title) + "\n")
	}
	for _, e := range rows {
		failures, harm := firstOf(e.Failures), e.Harm.String()
		if r.Input.All {
			failures = strings.Join(e.Failures, ", or ")
		}
		if e.Harm <= audit.LosesWrites && e.Harm != audit.DownUntilRepair {
			harm += fmt.Sprintf(" (outage %s, lost writes %s)", auditOutage(e.OutageMax, e.Figures), auditLost(e.Figures, e.Cause))
		}
		line := fmt.Sprintf("If %s, %s.", failures, harm)
		if e.Steps != nil {
			line += fmt.Sprintf(" For %s, after step %s.", text.Seconds(e.Lasts), ranges(e.Steps))
		}
		if e.Broken != "" {
			line += " A run broke invariant " + e.Broken + ", which is a bug in sentsim."
		}
		out.WriteString(hanging(fmt.Sprintf("%3d  ", e.Number), line, terminal.Bold) + hanging("     ^ ", text.Safe(e.Why), terminal.Faint))
	}
}

// ranges writes rising numbers as in "1-3, 7".
func ranges(numbers []int) string {
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first := i
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if parts = append(parts, strconv.Itoa(numbers[first])); i > first {
			parts[len(parts)-1] += "-" + strconv.Itoa(numbers[i])
		}
	}
	return strings.Join(parts, ", ")
}

type runbookJSON struct {
	Runbook    string            `json:"runbook"`
	Model      int               `json:"model"`
	Passed     bool              `json:"passed"`
	Works      bool              `json:"works_with_no_failure"`
	AsSafe     bool              `json:"as_safe_afterwards"`
	Faults     []string          `json:"faults"`
	Missed     []audit.Objective `json:"missed"`
	Outage     int64             `json:"write_outage_ms"`
	Lost       int64             `json:"lost_writes"`
	Steps      []runbookStepJSON `json:"steps"`
	Afterwards []exposureJSON    `json:"afterwards"`
	During     []exposureJSON    `json:"during"`
	BadBefore  []string          `json:"bad_before"`
	Runs       int               `json:"runs"`
	Halts      int               `json:"runs_halted"`
	Assumed    []string          `json:"assumed"`
	Warnings   []string          `json:"warnings"`
	Unknowns   []string          `json:"unknowns"`
}

type runbookStepJSON struct {
	Step int    `json:"step"`
	At   int64  `json:"t_ms"`
	Text string `json:"text"`
}

type exposureJSON struct {
	auditRowJSON
	Harm   string           `json:"harm"`
	Steps  []int            `json:"after_steps"`
	Lasts  int64            `json:"exposed_ms"`
	Before auditFiguresJSON `json:"before"`
}

// WriteJSON writes the audit with times in milliseconds.
func (r Runbook) WriteJSON(w io.Writer) error {
	exposure := func(e *audit.Exposure) exposureJSON {
		return exposureJSON{r.Input.rowJSON(&e.Row), e.Harm.String(), append([]int{}, e.Steps...), e.Lasts.Milliseconds(), figuresJSON(e.Before)}
	}
	step := func(s record.FiredStep) runbookStepJSON {
		return runbookStepJSON{s.Index + 1, s.At.Milliseconds(), s.Text}
	}
	list := func(items []string) []string { return append([]string{}, items...) }
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(runbookJSON{
		Runbook: r.Name, Model: r.Model, Passed: r.Passed(), Works: r.Faults == nil, AsSafe: r.Tried && !r.LessSafe(),
		Faults: list(r.Faults), Missed: append([]audit.Objective{}, r.Missed...), Outage: r.Plain.Outage.Milliseconds(), Lost: r.Plain.Writes.Lost,
		Steps: convertAll(r.Plain.Steps, step), Afterwards: convertAll(r.Afterwards, exposure), During: convertAll(r.During, exposure),
		BadBefore: list(r.BadBefore), Runs: r.Runs, Halts: r.Halts, Assumed: list(r.Input.Assumed), Warnings: list(r.Input.Warnings), Unknowns: list(r.Unknowns),
	})
}
