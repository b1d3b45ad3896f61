package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Audit is an audit with what its reader needs to know of the input. It prints as text, JSON or HTML.
type Audit struct {
	*audit.Report
	Command           string   // the audit's own command line, to which --row can be added
	Files             []string // what it read, unless that was a scenario
	Assumed, Warnings []string
	DataAssumed       bool // no data node's file was given
	All               bool // list every failure of a row, and every effect of a change
}

func (a Audit) assumed() []string {
	return append(append([]string{}, a.Assumed...), a.Report.Assumed...)
}

// replay is the command that writes a row's worst run as a scenario, and runs it.
func (a Audit) replay(row int) string {
	return fmt.Sprintf("%s --row %d > row%[2]d.yaml && sentsim run row%[2]d.yaml", a.Command, row)
}

// why gives a row's cause, and says so if that rests on settings that no file gave.
func (a Audit) why(row *audit.Row) string {
	if a.DataAssumed && (row.Cause == diagnose.SnapshotsOnly || row.Cause == diagnose.NoMinReplicas) {
		return "(assumed) " + row.Why
	}
	return row.Why
}

// weaknesses counts distinct causes, in each kind of group.
func (a Audit) weaknesses() (count int) {
	for _, section := range a.Sections {
		count += len(audit.Weaknesses(section.Rows))
	}
	return count
}

// weaknessNumber counts from 1, and is the same for the rows of a section that have one cause.
func (a Audit) weaknessNumber(in *audit.Section, row *audit.Row) int {
	before := 0
	for _, section := range a.Sections[:slices.Index(a.Sections, in)] {
		before += len(audit.Weaknesses(section.Rows))
	}
	return before + 1 + slices.Index(audit.Weaknesses(in.Rows), row.Cause)
}

func countWeaknesses(count int) string {
	switch count {
	case 0:
		return "no weakness"
	case 1:
		return "1 weakness"
	}
	return fmt.Sprintf("%d weaknesses", count)
}

// worst gives the row of all groups that matters most, and its section.
func (a Audit) worst() (worst *audit.Row, in *audit.Section) {
	for _, section := range a.Sections {
		for _, row := range section.Rows {
			if worst == nil || row.Broken != "" || worst.Broken == "" && row.Worse(worst) {
				worst, in = row, section
			}
		}
	}
	return worst, in
}

// clean reports whether the audit found nothing, and had nothing left out or unknown.
func (a Audit) clean() bool {
	return a.weaknesses() == 0 && !a.Missed() && len(a.NotTried)+len(a.Unknowns) == 0
}

func (a Audit) notTried() string {
	names := make([]string, len(a.NotTried))
	for i, fault := range a.NotTried {
		names[i] = string(fault)
	}
	return strings.Join(names, ", ")
}

// verdict is the first line.
func (a Audit) verdict() string {
	found := "Found " + countWeaknesses(a.weaknesses()) + " that another layout or setting avoids."
	switch rows := a.Rows(); {
	case slices.ContainsFunc(rows, func(row *audit.Row) bool { return row.Healthy && row.Kind == audit.Weakness }):
		return "Not safe: it does not work properly even when nothing fails."
	case a.Missed() && a.weaknesses() == 0:
		return "An objective is missed."
	case a.missesALimit():
		return "An objective is missed. " + found
	case a.weaknesses() > 0:
		return found + " It is not safe."
	case len(a.Unknowns) > 0:
		return "Cannot tell whether it is safe: too much is unknown. What is known shows no weakness."
	case len(a.NotTried) > 0:
		return "Only some failures were tried, and they show no weakness."
	}
	return "No weakness found: it recovers from any one failure."
}

func (a Audit) missesALimit() bool {
	return slices.ContainsFunc(a.Rows(), func(row *audit.Row) bool {
		return slices.ContainsFunc(row.Missed, func(o audit.Objective) bool { return o != audit.NoWeakness })
	})
}

// lead is a line under the verdict.
type lead struct{ Label, Text string }

// leads say what is worst, what to do first, and what the verdict does not cover.
func (a Audit) leads() (leads []lead) {
	row, section := a.worst()
	if row.Kind == audit.Weakness || len(row.Missed) > 0 {
		where := "row " + strconv.Itoa(row.Number)
		if len(a.Sections) > 1 {
			where += ", " + auditTitle(section)
		}
		leads = append(leads, lead{"Worst", fmt.Sprintf("%s, %s (%s).", when(row.Failures[0]), auditHarm(row), where)})
		stays := slices.ContainsFunc(section.Remaining(), func(left *audit.Row) bool { return left.Cause == row.Cause })
		if stays && row.Hint != "" {
			leads = append(leads, lead{"Look at", row.Why + ". " + row.Hint})
		} else if i := slices.IndexFunc(section.Advice, func(advice audit.Advice) bool { return advice.Recommended && helpsRow(advice, row) }); i >= 0 {
			leads = append(leads, lead{"Do first", firstStep(section.Advice[i]) + "."})
		} else {
			leads = append(leads, lead{"Why", a.why(row) + "."})
		}
	} else if cost := a.usualCost(); cost != "" {
		leads = append(leads, lead{"At worst", cost})
	}
	if len(a.NotTried) > 0 {
		leads = append(leads, lead{"Not tried", a.notTried() + "."})
	}
	for _, unknown := range a.Unknowns {
		leads = append(leads, lead{"Unknown", unknown})
	}
	return leads
}

func helpsRow(advice audit.Advice, row *audit.Row) bool {
	return advice.Cause == row.Cause || slices.ContainsFunc(advice.Helps, func(c audit.Comparison) bool { return slices.Contains(c.Failures, row.Failures[0]) })
}

func firstStep(advice audit.Advice) string {
	if len(advice.Changes) > 2 {
		return fmt.Sprintf("make the %d changes below, together", len(advice.Changes))
	}
	return advice.Text()
}

// usualCost is what the single failures cost a deployment that recovers from them all.
func (a Audit) usualCost() string {
	var outage, loss *audit.Row
	for _, row := range a.Rows() {
		if row.WritesReturn() && (outage == nil || row.OutageP50 > outage.OutageP50) {
			outage = row
		}
		if row.WritesReturn() && row.Lost > 0 && (loss == nil || row.LostTime > loss.LostTime) {
			loss = row
		}
	}
	if outage == nil || outage.Kind == audit.Harmless {
		return ""
	}
	cost := fmt.Sprintf("writes stop for about %s (row %d)", roughly(outage.OutageP50), outage.Number)
	if loss != nil {
		return cost + fmt.Sprintf(", and %s of them are lost (row %d).", roughly(loss.LostTime), loss.Number)
	}
	return cost + ", and none is lost."
}

func (a Audit) misses(objective audit.Objective) (rows []string) {
	for _, row := range a.Rows() {
		if slices.Contains(row.Missed, objective) {
			rows = append(rows, strconv.Itoa(row.Number))
		}
	}
	return rows
}

func objectiveName(objective audit.Objective) string {
	if objective == audit.Recovery {
		return "recovery"
	}
	return "--" + string(objective)
}

// gate says how the objectives fared. It is empty if there are none.
func (a Audit) gate() string {
	if !a.Objectives.Any() {
		return ""
	}
	var misses []string
	for _, objective := range []audit.Objective{audit.NoWeakness, audit.MaxOutage, audit.MaxLost, audit.MaxLostWrites, audit.MaxTwoMasters, audit.Recovery} {
		if rows := a.misses(objective); len(rows) == 1 {
			misses = append(misses, objectiveName(objective)+" in row "+rows[0])
		} else if len(rows) > 1 {
			misses = append(misses, objectiveName(objective)+" in rows "+strings.Join(rows, ", "))
		}
	}
	switch {
	case misses != nil:
		return "FAIL: " + strings.Join(misses, "; ") + "."
	case !a.Passed():
		return "FAIL: no row misses an objective, but what is unknown could overturn that."
	}
	gate := "PASS: every objective is met, for " + auditLoad(a.Sections[0].Facts) + "."
	if len(a.NotTried) > 0 {
		gate += " Not tried: " + a.notTried() + "."
	}
	if a.Objectives.MaxOutage != nil && a.Seeds < audit.DefaultSeeds {
		gate += fmt.Sprintf(" With only %s, a rare long outage can be missed.", text.Count(a.Seeds, "seed"))
	}
	if libraries := a.LibrariesThatMiss(); libraries != nil {
		gate += " With " + text.Names(libraries) + " it would fail (--client)."
	}
	return gate
}
