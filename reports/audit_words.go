package reports

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

var auditHeadings = map[audit.Kind]string{
	audit.Weakness: "Weaknesses", audit.TradeOff: "Trade-offs, which a setting or a habit avoids at a price",
	audit.Limit: "Limits of Sentinel, which no setting avoids", audit.Harmless: "Harmless",
}

// auditHeading stands above the rows of a kind. The verdict counts causes, so it says if there are more rows than those.
func auditHeading(s *audit.Section, kind audit.Kind) string {
	causes, rows := len(audit.Weaknesses(s.Rows)), 0
	for _, row := range s.Rows {
		if row.Kind == audit.Weakness {
			rows++
		}
	}
	if kind == audit.Weakness && rows > causes {
		return fmt.Sprintf("%s, seen in %d rows", countWeaknesses(causes), rows)
	}
	return auditHeadings[kind]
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

func auditLoad(f audit.Facts) string {
	rate := text.Count(int64(math.Round(f.Rate)), "write")
	if f.Rate < 9.5 && f.Rate != math.Round(f.Rate) {
		rate = strconv.FormatFloat(f.Rate, 'g', 2, 64) + " writes"
	}
	if f.ValueSize > 1 {
		rate += " of " + auditSize(f.ValueSize)
	}
	data := "a small data set"
	if f.DataSize > 0 {
		data = auditSize(f.DataSize) + " of data"
	}
	clients := slices.Clone(f.Clients)
	if i := slices.Index(clients, "sentinel"); i >= 0 {
		clients[i] = "a plain client"
	}
	if rate += " a second"; f.Reached < audit.EnoughOfTheRate {
		rate += fmt.Sprintf(" (%.0f%% get through; losses are at the full rate)", 100*f.Reached)
	}
	return rate + " from " + text.Names(clients) + ", and " + data
}

func auditSize(bytes int64) string {
	if size := redistext.FormatSize(bytes); strings.Trim(size, "0123456789") != "" {
		return size
	}
	return text.Count(bytes, "byte")
}

func auditMethod(f audit.Facts) string {
	return fmt.Sprintf("Failures last %s. Safe again: from their end until all replicas are in sync. "+
		"A + after a time: a longer cut adds to it. (+N): N more failures end alike (--all).", text.Duration(f.Hold))
}

// roughly prints a time to the precision that a reader compares by.
func roughly(d time.Duration) string {
	switch {
	case d == audit.Forever:
		return "never"
	case d >= 100*time.Second:
		return fmt.Sprintf("%dm%02ds", int64(d.Round(time.Second).Minutes()), int64(d.Round(time.Second).Seconds())%60)
	case d >= 20*time.Second:
		return fmt.Sprintf("%.0fs", d.Seconds())
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}

// auditOutage words an outage that does not end by what does end it.
func auditOutage(outage time.Duration, f audit.Figures) string {
	switch {
	case outage != audit.Forever:
		return roughly(outage)
	case f.StaysDown:
		return "for good"
	case f.Unrecovered == 0:
		return "until heal"
	}
	return "until repair"
}

// usualOutage says so if only some runs do not recover.
func usualOutage(f audit.Figures) string {
	if !f.WritesReturn() && f.UsualOutage != audit.Forever {
		return fmt.Sprintf("%s in %d of %d runs", auditOutage(audit.Forever, f), f.Waited+f.Unrecovered, f.Runs)
	}
	return auditOutage(f.UsualOutage, f)
}

// auditLost gives a loss in seconds of writes. It has no number for one that reaches back before the run.
func auditLost(f audit.Figures, cause diagnose.Cause) string {
	switch {
	case f.LostFromStart && cause == diagnose.SnapshotsOnly:
		return "unsaved"
	case f.LostFromStart:
		return "all"
	case f.Lost == 0:
		return "0"
	case f.LossGrows:
		return roughly(f.LostTime) + "+"
	}
	return roughly(f.LostTime)
}

func auditTwoWritable(f audit.Figures) string {
	switch {
	case f.TwoWritable == 0:
		return "-"
	case f.LossGrows:
		return roughly(f.TwoWritable) + "+"
	}
	return roughly(f.TwoWritable)
}

var auditColumns = []string{"outage", "p99", "lost writes", "2 writable", "safe again"}

// auditCells are a row's figures, in the order of auditColumns.
func auditCells(row *audit.Row) []string {
	cells := []string{
		auditOutage(row.OutageP50, row.Figures), roughly(row.OutageP99), auditLost(row.Figures, row.Cause), auditTwoWritable(row.Figures), roughly(row.Redundancy),
	}
	if row.OutageP50 == audit.Forever {
		cells[1] = "-"
	}
	if row.Redundancy == 0 {
		cells[4] = "-"
	}
	if row.Lost > 0 && !row.LostFromStart {
		cells[2] += " (" + text.Number(row.Lost) + ")"
	}
	return cells
}

// auditHarm says in a few words what is worst about a row.
func auditHarm(row *audit.Row) string {
	misses := func(objectives ...audit.Objective) bool {
		return slices.ContainsFunc(row.Missed, func(o audit.Objective) bool { return slices.Contains(objectives, o) })
	}
	switch {
	case !row.WritesReturn() && row.OutageMax != audit.Forever:
		return "there are two masters for good"
	case row.Healthy && !row.WritesReturn():
		return "it takes no writes"
	case !row.WritesReturn():
		return "writes stop " + usualOutage(row.Figures)
	case 2*row.Declined >= row.Runs:
		return "no replica is promoted"
	case row.LostFromStart && row.Cause == diagnose.SnapshotsOnly:
		return "all since the last snapshot is lost"
	case row.LostFromStart:
		return "all data is lost"
	case row.Healthy && row.Recovers() && row.Needless == 0:
		return "a sentinel cannot watch the master"
	case row.Redundancy == audit.Forever:
		return "a replica never gets in sync"
	case misses(audit.MaxOutage):
		return "writes stop for " + roughly(row.OutageP99) + " at p99"
	case row.LossGrows:
		return "writes are lost for as long as that lasts"
	case row.Needless > 0:
		return fmt.Sprintf("a healthy master is replaced in %d of %d runs", row.Needless, row.Runs)
	case row.OutageMax/2 > row.OutageP50 && row.OutageMax > row.LostTime && !misses(audit.MaxLost, audit.MaxLostWrites, audit.MaxTwoMasters):
		return "writes stop for up to " + roughly(row.OutageMax)
	case misses(audit.MaxLost, audit.MaxLostWrites) || row.LostTime > row.OutageP50 && !misses(audit.MaxTwoMasters):
		return fmt.Sprintf("%s of writes (%s) are lost", roughly(row.LostTime), text.Number(row.Lost))
	case misses(audit.MaxTwoMasters):
		return "two masters take writes for " + roughly(row.TwoWritable)
	}
	return "writes stop for " + roughly(row.OutageP50)
}

// when begins a sentence with a failure. Those by hand are named by a noun, the others by a clause.
func when(failure string) string {
	if strings.HasPrefix(failure, audit.ByCommand) || strings.HasPrefix(failure, audit.ByRecipe) {
		return "with " + failure
	}
	return "when " + failure
}

func firstOf(failures []string) string {
	if len(failures) == 1 || failures[0] == audit.NothingFails {
		return failures[0]
	}
	return fmt.Sprintf("%s (+%d)", failures[0], len(failures)-1)
}

// auditEffect says what a change did to one measure.
func auditEffect(c audit.Comparison, cause diagnose.Cause) string {
	name, value := "outage", usualOutage
	switch c.Measure {
	case audit.Loss:
		name, value = "lost writes", func(f audit.Figures) string { return auditLost(f, cause) }
	case audit.Failovers:
		name, value = "needless failovers", func(f audit.Figures) string { return fmt.Sprintf("%d in %d runs", f.Needless, f.Runs) }
	case audit.Redundancy:
		name, value = "safe again", func(f audit.Figures) string { return roughly(f.Redundancy) }
	case audit.OutageTail:
		name, value = "outage p99", func(f audit.Figures) string { return roughly(f.OutageP99) }
	case audit.TwoMasters:
		name, value = "two writable masters", func(f audit.Figures) string { return strings.Replace(auditTwoWritable(f), "-", "0", 1) }
	}
	return name + " " + value(c.Before) + " → " + value(c.After)
}

func auditEffectOn(c audit.Comparison, cause diagnose.Cause) string {
	return firstOf(c.Failures) + ": " + auditEffect(c, cause)
}

// auditRejection gives both sides of changes that were tried and are not recommended.
func auditRejection(advice audit.Advice) string {
	var sides []string
	if len(advice.Helps) > 0 {
		sides = append(sides, "it helps "+when(auditEffectOn(advice.Helps[0], advice.Cause)))
	}
	if len(advice.Costs) > 0 {
		sides = append(sides, "it costs "+when(auditEffectOn(advice.Costs[0], advice.Cause)))
	}
	if advice.Brings != "" {
		sides = append(sides, advice.Brings)
	} else if advice.Cause != "" && len(advice.Helps) > 0 {
		sides = append(sides, "that is not enough to remove the cause")
	}
	if sides == nil {
		return "no gain was measured"
	}
	return strings.Join(sides, "; ")
}

func auditAdviceTitle(s *audit.Section) string {
	if slices.ContainsFunc(s.Rows, func(row *audit.Row) bool { return row.Kind == audit.Weakness || len(row.Missed) > 0 }) {
		return "What to change"
	}
	return "Optional changes"
}

// auditLeft says what is left with every recommended change made: a summary, and a line for each row that is still bad.
func (a Audit) auditLeft(s *audit.Section) (lines []string) {
	remaining, missed := s.Remaining(), false
	for _, row := range remaining {
		line := fmt.Sprintf("%s, %s", when(firstOf(row.Failures)), auditHarm(row))
		if limits := slices.DeleteFunc(slices.Clone(row.Missed), func(o audit.Objective) bool { return o == audit.NoWeakness }); len(limits) > 0 {
			line, missed = line+", which misses "+text.Names(convertAll(limits, objectiveName)), true
		}
		if row.SplitVotes > 0 && slices.Contains(row.Missed, audit.MaxOutage) && row.OutageP50 <= *a.Objectives.MaxOutage {
			lines = append(lines, fmt.Sprintf("%s: %d of %d runs split the vote, and the next try waits for twice failover-timeout. The usual outage is %s.",
				line, row.SplitVotes, row.Runs, roughly(row.OutageP50)))
		} else {
			lines = append(lines, line+": "+row.Why+".")
		}
	}
	summary := countWeaknesses(len(audit.Weaknesses(remaining))) + " is left"
	if len(audit.Weaknesses(remaining)) > 1 {
		summary = strings.Replace(summary, " is ", " are ", 1)
	}
	subject := "A failure"
	if len(a.NotTried) > 0 {
		summary, subject = summary+" in the failures that were tried", "One of those"
	}
	switch {
	case s.Advised == nil && s.Tuned:
		return append([]string{"No setting that was tried comes nearer to the objectives."}, lines...)
	case s.Advised == nil:
		return nil
	case missed:
		summary = "No settings that were tried meet every objective, and these are the nearest. With them, " + summary + "."
	case s.Tuned:
		summary = "With these, every limit is met, and " + summary + "."
	default:
		summary = "With all of these, " + summary + "."
	}
	if worst := worstFigures(subject, s.After); worst != "" && len(remaining) == 0 {
		summary += " " + worst
	}
	if i := slices.IndexFunc(s.Costs, func(c audit.Comparison) bool { return c.Measure == audit.Outage }); len(s.Costs) > 0 && countRecommended(s) > 1 {
		if worst := slices.IndexFunc(s.Costs, func(c audit.Comparison) bool { return c.Measure == audit.Outage && !c.After.WritesReturn() }); worst >= 0 {
			i = worst
		}
		summary += fmt.Sprintf(" Worse than now: %s%s.", auditEffectOn(s.Costs[max(i, 0)], ""), andMore(len(s.Costs)-1))
	}
	return append([]string{summary}, lines...)
}

func countRecommended(s *audit.Section) int {
	return len(slices.DeleteFunc(slices.Clone(s.Advice), func(advice audit.Advice) bool { return !advice.Recommended }))
}

func andMore(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("; and %d more (--all)", count)
}

// worstFigures sums up the rows that recover, and says how often a split vote makes the outage longer.
func worstFigures(subject string, rows []*audit.Row) string {
	var outage, lost time.Duration
	var splits, runs int
	for _, row := range rows {
		if row.Recovers() && row.Kind != audit.Weakness {
			outage, lost = max(outage, row.UsualOutage), max(lost, row.LostTime)
		}
		if row.Recovers() && row.Cause != diagnose.Harmless {
			splits, runs = splits+row.SplitVotes, runs+row.Runs
		}
	}
	if outage == 0 {
		return ""
	}
	figures := subject + " then stops writes for about " + roughly(outage) + ", and loses none."
	if lost > 0 {
		figures = fmt.Sprintf("%s then stops writes for about %s, and loses up to %s of them.", subject, roughly(outage), roughly(lost))
	}
	if splits > 0 {
		figures += fmt.Sprintf(" In %d of %d runs a split vote added twice failover-timeout.", splits, runs)
	}
	return figures
}

// ofPlace finds the failure of a place. That is always the master's, so a column's header needs no name.
var ofPlace = regexp.MustCompile(`^(?:the )?(pod|node|host) .* (is \w+|loses power|crashes)$`)

// libraryTable has a row for each library and a column for each failure. Its first row is the header.
func libraryTable(libraries []audit.Library) [][]string {
	table := [][]string{{"outage / lost, by library"}}
	for _, failure := range libraries[0].Failures {
		failure = ofPlace.ReplaceAllString(failure, "$1 $2")
		table[0] = append(table[0], strings.TrimPrefix(strings.TrimSuffix(failure, " by hand"), "master "))
	}
	for i, library := range libraries {
		table = append(table, []string{library.Name})
		for _, f := range library.Figures {
			cell := strings.Replace(roughly(f.OutageP50), "never", "stuck", 1)
			if f.LostTime > time.Second/2 {
				cell += " / " + fmt.Sprintf("%.0fs", f.LostTime.Seconds())
			}
			table[i+1] = append(table[i+1], cell)
		}
	}
	return table
}
