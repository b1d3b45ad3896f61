package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Audit is an audit with what its reader needs to know of the input. It prints as text, JSON or HTML.
type Audit struct {
	*audit.Report
	Command           string // the audit's own command line, to which --row can be added
	Assumed, Warnings []string
	DataAssumed       bool // no data node's file was given
	All               bool // list every failure of a row, and every effect of a change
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

func countWeaknesses(count int) string {
	switch count {
	case 0:
		return "no weakness"
	case 1:
		return "1 weakness"
	}
	return fmt.Sprintf("%d weaknesses", count)
}

func (a Audit) verdict() string {
	if a.weaknesses() == 0 {
		return "No weakness found. The rows below are limits of Sentinel itself."
	}
	verdict := "Found " + countWeaknesses(a.weaknesses()) + " that another layout or setting avoids."
	if a.DataAssumed {
		verdict += " No redis.conf was given."
	}
	return verdict
}

// gate says how the objectives fared. It is empty if there are none.
func (a Audit) gate() string {
	if !a.Objectives.Any() {
		return ""
	}
	var misses []string
	for _, objective := range []audit.Objective{audit.NoWeakness, audit.MaxOutage, audit.MaxLostWrites, audit.MaxTwoMasters} {
		var rows []string
		for _, row := range a.Rows() {
			if slices.Contains(row.Missed, objective) {
				rows = append(rows, fmt.Sprint(row.Number))
			}
		}
		if len(rows) == 1 {
			misses = append(misses, fmt.Sprintf("--%s in row %s", objective, rows[0]))
		} else if len(rows) > 1 {
			misses = append(misses, fmt.Sprintf("--%s in rows %s", objective, strings.Join(rows, ", ")))
		}
	}
	if len(misses) == 0 {
		return "PASS: every objective is met."
	}
	return "FAIL: " + strings.Join(misses, "; ") + "."
}

// firstToReplay is the row that a reader most likely wants.
func (a Audit) firstToReplay() int {
	rows := a.Rows()
	return rows[max(0, slices.IndexFunc(rows, func(row *audit.Row) bool { return len(row.Missed) > 0 || row.Broken != "" }))].Number
}

func auditTitle(s *audit.Section) string {
	const fewGroups = 3
	switch {
	case s.Together:
		return fmt.Sprintf("All %d groups together", len(s.Groups))
	case len(s.Groups) > 1:
		return fmt.Sprintf("%s (alike)", text.List(s.Groups, fewGroups))
	}
	return s.Groups[0]
}

func auditLayout(f audit.Facts) string {
	places := text.Count(f.Hosts, "host")
	if f.Zones > 0 {
		places += " in " + text.Count(f.Zones, "zone")
	}
	return fmt.Sprintf("%s, %s, %s; quorum %d, down-after %s, failover-timeout %s", text.Count(f.Replicas, "replica"),
		text.Count(f.Sentinels, "sentinel"), places, f.Quorum, text.Duration(f.DownAfter), text.Duration(f.FailoverTimeout))
}

func auditMethod(f audit.Facts) string {
	return fmt.Sprintf("A client writes every %s, and another beside a cut-off master. Cuts and freezes last %s. "+
		"Lost and 2 masters are the most in any run. (+N): N more failures end alike; --all lists them.", text.Duration(f.WriteEvery), text.Duration(f.Hold))
}

// roughly prints a time to the precision that a reader compares by.
func roughly(d time.Duration) string {
	switch {
	case d == audit.Forever:
		return "never"
	case d >= 100*time.Second:
		return fmt.Sprintf("%dm%02ds", int64(d.Round(time.Second).Minutes()), int64(d.Round(time.Second).Seconds())%60)
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}

func auditRecovery(f audit.Figures) string {
	switch {
	case f.Recovers():
		return "yes"
	case f.Unrecovered == f.Runs:
		return "no"
	case f.Unrecovered == 0:
		return "at heal"
	}
	return fmt.Sprintf("%d of %d", f.Runs-f.Unrecovered, f.Runs)
}

// auditLost has no number for a loss that reaches back before the run.
func auditLost(f audit.Figures, cause diagnose.Cause) string {
	switch {
	case f.LostFromStart && cause == diagnose.SnapshotsOnly:
		return "unsaved"
	case f.LostFromStart:
		return "all"
	}
	return text.Number(f.Lost)
}

// auditCells are a row's figures, in the order of auditColumns.
func auditCells(row *audit.Row) []string {
	cells := []string{auditRecovery(row.Figures), roughly(row.OutageP50), roughly(row.OutageP99), auditLost(row.Figures, row.Cause), "-"}
	if row.OutageP50 == audit.Forever {
		cells[1], cells[2] = "-", "-"
		if row.LostFromStart || row.Lost == 0 { // nothing says yet what is lost
			cells[3] = "-"
		}
	}
	if row.TwoMasters > 0 {
		cells[4] = roughly(row.TwoMasters)
	}
	return cells
}

var auditColumns = []string{"recovers", "outage p50", "p99", "lost", "2 masters"}

func firstOf(failures []string) string {
	if len(failures) == 1 {
		return failures[0]
	}
	return fmt.Sprintf("%s (+%d)", failures[0], len(failures)-1)
}

// auditEffect says what a change did to a failure, leaving out what stayed much the same.
func auditEffect(c audit.Comparison, cause diagnose.Cause) string {
	before, after := c.Before, c.After
	state := func(f audit.Figures) string {
		switch {
		case f.Recovers() && !audit.Differ(f.OutageP50, 0):
			return "writes go on"
		case f.Recovers():
			return "recovers in " + roughly(f.OutageP50)
		case f.Unrecovered == 0:
			return "down until healed"
		case f.OutageP50 == audit.Forever:
			return "never recovers"
		case f.Unrecovered == f.Runs:
			return "two masters for good"
		}
		return "recovers in " + auditRecovery(f) + " runs"
	}
	var parts []string
	switch {
	case !before.Recovers() || !after.Recovers():
		parts = append(parts, state(before)+" → "+state(after))
	case audit.Differ(before.OutageP50, after.OutageP50):
		parts = append(parts, "outage "+roughly(before.OutageP50)+" → "+roughly(after.OutageP50))
	case before.Lost/2 <= after.Lost && after.Lost/2 <= before.Lost && audit.Differ(before.OutageP99, after.OutageP99):
		parts = append(parts, "outage p99 "+roughly(before.OutageP99)+" → "+roughly(after.OutageP99))
	}
	if before.OutageP50 != audit.Forever && after.OutageP50 != audit.Forever && (audit.DifferInLoss(before.Lost, after.Lost) || len(parts) == 0) {
		parts = append(parts, "lost writes "+auditLost(before, cause)+" → "+auditLost(after, cause))
	}
	return strings.Join(parts, ", ")
}

// auditRejection says why a change that was tried is not recommended.
func auditRejection(advice audit.Advice) string {
	if len(advice.Costs) == 0 {
		return "no gain was measured"
	}
	return "when " + advice.Costs[0].Failures[0] + ": " + auditEffect(advice.Costs[0], advice.Cause)
}

func auditAdviceTitle(s *audit.Section) string {
	if slices.ContainsFunc(s.Rows, func(row *audit.Row) bool { return audit.Avoidable(row.Cause) || len(row.Missed) > 0 }) {
		return "What to change"
	}
	return "Optional tuning"
}

// auditRemaining sums up the deployment with every recommended change.
func auditRemaining(s *audit.Section) string {
	summary := "With all of these, " + countWeaknesses(len(audit.Weaknesses(s.Remaining))) + " left"
	if len(s.Remaining) == 0 {
		return summary + "."
	}
	var failures []string
	for _, row := range s.Remaining {
		failures = append(failures, row.Failures[0])
	}
	if len(audit.Weaknesses(s.Remaining)) == 0 {
		summary += ", but objectives are still missed"
	}
	return summary + ": " + text.List(failures, 3) + "."
}
