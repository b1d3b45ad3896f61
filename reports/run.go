package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// What the text of a run may take, so that it fits a screen whatever the size of the cluster.
const (
	screenLines   = 40
	leastMoments  = 8
	mostMoments   = 16
	mostTableRows = 3
	mostReplies   = 3
	mostFailures  = 3
	mostLeading   = 5
	mostLines     = 6 // of warnings, or of a sweep's failures
)

// WriteSummary writes a run's key moments, its measures and the verdict.
func WriteSummary(w io.Writer, h *record.History) error {
	r := h.Result
	var groups []record.GroupResult
	for _, i := range r.WorstFirst() {
		groups = append(groups, r.Groups[i])
	}
	head := runHeading(h)
	rest := paragraphs(runMeasures(h), groupTable(groups, h.Unknown), clientTable(r.Clients), replies(r), Verdict(r, h.Replay))
	var moments string
	if len(groups) > 0 {
		room := screenLines - strings.Count(head+rest, "\n") - 3
		moments = timeLine(keyMoments(h, groups[0]), min(max(room, leastMoments), mostMoments))
	}
	if len(groups) > 1 && moments != "" {
		moments = "  Group " + text.Safe(groups[0].Name) + ", which fared worst:\n" + moments
	}
	_, err := io.WriteString(w, paragraphs(head, moments, rest))
	return err
}

// paragraphs puts a blank line between those that are not empty.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func runHeading(h *record.History) string {
	plan, r := h.Plan, h.Result
	var replicas, sentinels, clients int
	for _, group := range plan.Groups {
		replicas, clients = replicas+len(group.Replicas), clients+len(group.Clients)
	}
	for _, node := range plan.Nodes {
		if node.Sentinel != nil {
			sentinels++
		}
	}
	heading := fmt.Sprintf("%s, %s: %s, %s, %s and %s for %s\n", terminal.Bold(terminal.Clip(text.Safe(r.Scenario), 60)), text.Safe(h.Source()),
		text.Count(len(plan.Groups), "master"), text.Count(replicas, "replica"), text.Count(sentinels, "sentinel"),
		text.Count(clients, "client"), text.Duration(r.Duration))
	if description := plan.Scenario.Description; description != "" {
		heading += terminal.Wrap(terminal.Clip(description, 2*terminal.Width-20), "") + "\n"
	}
	return heading
}

// labelled wraps prose in a column beside its label.
func labelled(label, prose string) string { return paintedLabel(terminal.Bold, label, prose) }

func paintedLabel(paint func(string) string, label, prose string) string {
	return terminal.Hang(fmt.Sprintf("%-10s", label), prose, paint) + "\n"
}

func runMeasures(h *record.History) string {
	r, blocker := h.Result, cmp.Or(diagnose.Blocker(h), &diagnose.Finding{}).Text
	var out strings.Builder
	if f := r.Failover; f != nil {
		out.WriteString(labelled("Failover", failoverText(r)))
		out.WriteString(labelled("", phasesText(f, r.Clients)))
		if blocker != "" {
			out.WriteString(labelled("Then", blocker))
		}
	} else {
		out.WriteString(labelled("Failover", cmp.Or(blocker, "none")))
	}
	if len(r.Clients) > 0 || r.Writes != (record.Writes{}) {
		var unserved string
		if r.Writes.Unserved > 0 {
			unserved = " and " + text.Number(r.Writes.Unserved) + " unserved (some node holds them, but no running master that the sentinels name)"
		}
		outage := outageText(r.Outage, explore.SampleOf(r).Traits[explore.OpenOutage])
		if h.Unknown.Outage {
			outage = "unknown"
		}
		out.WriteString(labelled("Writes", fmt.Sprintf("%s acknowledged, %s of them lost%s; %s failed; longest outage %s",
			text.Number(r.Writes.Acked), text.Number(r.Writes.Lost), unserved, text.Number(r.Writes.Failed), outage)))
	}
	out.WriteString(harmedCommands(r))
	out.WriteString(labelled("Masters", mastersText(h)))
	if r.Unsettled > 0 {
		out.WriteString(labelled("Warning", fmt.Sprintf("The cluster was not still at time 0: the sentinels had already begun %s, "+
			"with no fault. Look for a down-after-milliseconds that is too short for the network, or a password or address that does not match.", text.Count(r.Unsettled, "election"))))
	}
	return out.String()
}

func failoverText(r *record.Result) string {
	f, cause := r.Failover, "the fault"
	if f.Forced {
		cause = "the command"
	}
	prose := fmt.Sprintf("%s to %s, %s after %s at %s", f.From, f.To, text.Seconds(f.Time()), cause, text.Seconds(f.Start))
	if r.Failovers > 1 && len(r.Groups) > 1 {
		prose += fmt.Sprintf(" (the slowest group; %s in all)", text.Count(r.Failovers, "failover"))
	} else if r.Failovers > 1 {
		prose += fmt.Sprintf(" (the first of %s)", text.Number(r.Failovers))
	}
	if r.Rounds > r.Failovers {
		prose += fmt.Sprintf("; %s, %s", text.Count(r.Rounds, "election round"), text.Count(r.SplitVotes, "split vote"))
	}
	return prose
}

func phasesText(f *record.Failover, clients []record.ClientResult) string {
	var parts []string
	phases := f.Phases()
	for _, phase := range phases[:len(phases)-1] {
		parts = append(parts, phase.Measure.String()+" "+text.Seconds(phase.Length))
	}
	prose := strings.Join(parts, " + ")
	switch {
	case f.Unrecovered && wroteNothingTo(f.To, clients):
		prose += "; the application wrote nothing to " + f.To
	case f.Unrecovered:
		prose += "; a client never recovers"
	case slices.ContainsFunc(clients, func(c record.ClientResult) bool { return !c.Pinned }):
		prose += "; clients recover " + text.Seconds(phases[len(phases)-1].Length)
	}
	return prose
}

func outageText(outage time.Duration, open bool) string {
	if open {
		return text.Seconds(outage) + " and not over"
	}
	return text.Seconds(outage)
}

func mastersText(r *record.History) string {
	parts := []string{"never two"}
	switch {
	case r.Unknown.Masters:
		parts[0] = "the time with two, or with none, is unknown"
	case r.TwoMasters > 0 && r.Unknown.Writable:
		parts[0] = "two for " + text.Seconds(r.TwoMasters)
	case r.TwoMasters > 0:
		parts[0] = fmt.Sprintf("two for %s (both writable for %s)", text.Seconds(r.TwoMasters), text.Seconds(r.TwoWritable))
	}
	if r.NoMaster > 0 {
		parts = append(parts, "none for "+text.Seconds(r.NoMaster))
	}
	switch {
	case len(r.Groups) > 1:
	case r.Master == "":
		parts = append(parts, "at the end no sentinel names one")
	default:
		parts = append(parts, "at the end the sentinels name "+r.Master)
	}
	if r.NotRedundant && !r.Unrecovered {
		parts = append(parts, "the replicas are not in sync")
	}
	return strings.Join(parts, "; ")
}

// shortTable shows the first items, if there are several.
func shortTable[T any](table terminal.Table, items []T, row func(T) []string) string {
	if len(items) < 2 {
		return ""
	}
	table.Indent = "  "
	for _, item := range items[:min(len(items), mostTableRows)] {
		table.Add(row(item)...)
	}
	if rest := len(items) - mostTableRows; rest > 0 {
		return table.String() + fmt.Sprintf("  and %s more that fared no worse; --format json lists all\n", text.Number(rest))
	}
	return table.String()
}

func groupTable(groups []record.GroupResult, unknown record.Unknown) string {
	if unknown.Masters {
		return ""
	}
	table := terminal.Table{Header: []string{"group", "master", "failovers", "time", "lost", "two masters", "no master"}, Align: "llrrrrr"}
	return shortTable(table, groups, func(g record.GroupResult) []string {
		took := "-"
		if g.Failover != nil {
			took = text.Seconds(g.Failover.Time())
		} else if g.Unrecovered {
			took = "never"
		}
		return []string{
			g.Name, cmp.Or(g.Master, "-"), text.Number(g.Failovers), took, text.Number(g.Writes.Lost),
			text.Seconds(g.TwoMasters), text.Seconds(g.NoMaster),
		}
	})
}

func clientTable(clients []record.ClientResult) string {
	clients = slices.SortedStableFunc(slices.Values(clients), func(a, b record.ClientResult) int {
		return cmp.Or(cmp.Compare(b.Writes.Lost, a.Writes.Lost), cmp.Compare(b.Outage, a.Outage))
	})
	table := terminal.Table{Header: []string{"client", "kind", "acknowledged", "lost", "failed", "outage"}, Align: "llrrrr"}
	return shortTable(table, clients, func(c record.ClientResult) []string {
		// An application has a row for each group that it used.
		if slices.ContainsFunc(clients, func(other record.ClientResult) bool { return other.Name == c.Name && other.Group != c.Group }) {
			c.Name += " on " + c.Group
		}
		return []string{
			c.Name, c.Kind, text.Number(c.Writes.Acked), text.Number(c.Writes.Lost), text.Number(c.Writes.Failed),
			outageText(c.Outage, c.OutageOpen),
		}
	})
}

func replies(r *record.Result) string {
	var out strings.Builder
	for _, reply := range r.Replies[:min(len(r.Replies), mostReplies)] {
		answer := strings.Join(reply.Lines, " ")
		if reply.Error {
			answer = "(error) " + answer
		}
		out.WriteString(labelled("Reply", terminal.Clip(fmt.Sprintf("%s %s> %s: %s", text.Seconds(reply.At), reply.Node, reply.Command, answer), 160)))
	}
	if rest := len(r.Replies) - mostReplies; rest > 0 {
		out.WriteString(labelled("", fmt.Sprintf("and %s more; --format json has all, in full", text.Number(rest))))
	}
	if len(r.Scripts) > 0 {
		out.WriteString(labelled("Scripts", text.Count(len(r.Scripts), "call")+"; --format json lists them"))
	}
	return out.String()
}

// Verdict says which steps never fired, whether the checks held, what was expected and seen where not,
// and how to replay the run.
func Verdict(r *record.Result, replay string) string {
	var out strings.Builder
	var skipped []string
	for _, step := range r.Skipped {
		skipped = append(skipped, warning(step.String()))
	}
	out.WriteString(firstLines(skipped))
	if r.Passed() && r.Server != "" {
		out.WriteString(labelled("Checks", "the invariants are not checked in a real run"))
	} else if r.Passed() {
		harms := unjudgedHarms(r)
		out.WriteString(harms + passed(r.Judged, harms != "", "", judgingKeys(r)))
	}
	// A broken invariant is the graver news.
	failures := slices.Concat(
		slices.DeleteFunc(slices.Clone(r.Failures), func(f record.Failure) bool { return !f.Invariant }),
		slices.DeleteFunc(slices.Clone(r.Failures), func(f record.Failure) bool { return f.Invariant }))
	for i, failure := range failures[:min(len(failures), mostFailures)] {
		out.WriteString(paintedLabel(terminal.Bad, "FAIL", failureText(failure, r)))
		if i == 0 {
			out.WriteString(leadingEvents(failure.Leading))
		}
	}
	if rest := len(failures) - mostFailures; rest > 0 {
		out.WriteString(labelled("", fmt.Sprintf("and %s more; --format json lists all", text.Number(rest))))
	}
	return out.String() + replayLine(replay)
}

// unjudgedHarms warns of what went wrong in a run whose scenario expects nothing.
func unjudgedHarms(r *record.Result) string {
	var harms, groups []string
	for _, g := range r.Groups {
		if g.Unrecovered {
			groups = append(groups, g.Name)
		}
	}
	if len(groups) > 0 {
		harms = append(harms, text.List(groups, mostTableRows)+" had not recovered by the end")
	}
	switch {
	case r.Master == "":
		harms = append(harms, "no sentinel names a master at the end")
	case r.NotRedundant && !r.Unrecovered:
		harms = append(harms, "the master lacks a replica in sync at the end, or one that runs does not follow it")
	}
	if r.Writes.Lost > 0 {
		harms = append(harms, text.Count(r.Writes.Lost, "acknowledged write")+" lost")
	}
	if r.Writes.Repeated > 0 {
		harms = append(harms, text.Count(r.Writes.Repeated, "write")+" applied twice")
	}
	if r.StaleReads > 0 {
		harms = append(harms, text.Count(r.StaleReads, "stale read"))
	}
	if r.Judged || len(harms) == 0 {
		return ""
	}
	return warning(strings.Join(harms, "; "))
}

// usualKeys of expect judge the harm that modelled clients come to.
const usualKeys = "lost-writes or converges"

// judgingKeys names the keys of expect that would fail a run for its harm.
func judgingKeys(r *record.Result) string {
	var keys []string
	if r.Writes.Repeated > 0 {
		keys = append(keys, "repeated-writes")
	}
	if r.StaleReads > 0 {
		keys = append(keys, "stale-reads")
	}
	if r.Writes.Lost > 0 || len(keys) == 0 {
		keys = append(keys, usualKeys)
	}
	return strings.Join(keys, " or ")
}

// passed is the verdict when no check failed. It does not say PASS of harm that nothing has judged.
func passed(judged, harmed bool, where, keys string) string {
	if judged {
		return paintedLabel(terminal.Good, "PASS", "every expectation and invariant held"+where)
	}
	if harmed {
		return paintedLabel(terminal.Warning, "UNJUDGED", "every invariant held"+where+", and the scenario expects nothing. To fail on this, add expect: with "+keys)
	}
	return paintedLabel(terminal.Good, "PASS", "every invariant held"+where+"; the scenario expects nothing, so the outcome is not judged")
}

func warning(prose string) string { return paintedLabel(terminal.Warning, "Warning", prose) }

func firstLines(lines []string) string {
	if rest := len(lines) - mostLines; rest > 0 {
		lines = append(lines[:mostLines], labelled("", fmt.Sprintf("and %s more; --format json lists all", text.Number(rest))))
	}
	return strings.Join(lines, "")
}

// replayLine is never wrapped, so that it can be pasted.
func replayLine(command string) string {
	return terminal.Bold("Replay") + "    " + text.Safe(command) + "\n"
}

func failureText(f record.Failure, r *record.Result) string {
	what := f.Check
	if f.Invariant {
		what = "invariant " + what
	}
	if f.Group != "" && len(r.Groups) > 1 {
		what += " in " + f.Group
	}
	if f.Invariant || f.At < r.Duration {
		what += " at " + text.Seconds(f.At)
	}
	if len(f.Nodes) > 0 {
		what += " (" + text.List(f.Nodes, 5) + ")"
	}
	return fmt.Sprintf("%s: expected %s; seen %s", what, f.Expected, f.Seen)
}

func leadingEvents(events []record.Event) string {
	table := terminal.Table{Align: "r", Indent: "            "}
	for _, e := range events[max(len(events)-mostLeading, 0):] {
		table.Add(text.Seconds(e.At), e.Node, string(e.Kind), e.Subject)
	}
	return table.String()
}

// ReplayNotice says why a run of a saved scenario is not the run that was saved; empty if it is, or
// if nothing was saved. Changed tells that the seed or a setting is no longer the file's.
func ReplayNotice(saved *scenarios.Replay, r *record.Result, changed bool) string {
	switch {
	case saved == nil || saved.Model == r.Model && (saved.Digest == "" || saved.Digest == r.Digest):
		return ""
	case saved.Model != r.Model && saved.Digest != r.Digest:
		return fmt.Sprintf("this is not the saved run: it was saved with model %d, and this sentsim has model %d", saved.Model, r.Model)
	case saved.Model != r.Model:
		return fmt.Sprintf("the run was saved with model %d and this sentsim has model %d, but its digest is the same", saved.Model, r.Model)
	case changed:
		return "this is not the saved run, because --seed or --set changed it"
	}
	return fmt.Sprintf("this is not the saved run: its digest is %s, not %s. The file has changed since it was saved", r.Digest, saved.Digest)
}
