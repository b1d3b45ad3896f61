package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

const (
	mostFindings = 40 // in a story, unless it has more sorts of finding than that
	mostDetails  = 12 // under one finding
	mostGroups   = 3  // told in full
)

// findingSort is what like findings have in common.
type findingSort struct {
	kind   Kind
	cause  Cause
	group  string
	action scenarios.Action
}

func (f *Finding) sort() findingSort {
	return findingSort{kind: f.Kind, cause: f.Cause, group: f.Group, action: f.action}
}

// fold shortens a story. Attempts that fail alike are always folded; the rest only if the story is
// long, and then as little as will do.
func fold(findings []Finding) []Finding {
	findings = foldAttempts(findings)
	sizes := map[findingSort]int{}
	for i := range findings {
		sizes[findings[i].sort()]++
	}
	keep := mostFindings
	for ; keep > 1; keep-- {
		total := 0
		for _, size := range sizes {
			total += min(size, keep)
		}
		if total <= mostFindings {
			break
		}
	}
	var kept []Finding
	seen, last := map[findingSort]int{}, map[findingSort]int{}
	for _, f := range findings {
		key := f.sort()
		if seen[key]++; seen[key] > keep {
			kept[last[key]].absorb(f)
			continue
		}
		if extra := len(f.Details) - mostDetails; extra > 1 {
			f.Details = append(f.Details[:mostDetails:mostDetails], fmt.Sprintf("and %d more", extra))
		}
		last[key], kept = len(kept), append(kept, f)
	}
	return kept
}

// foldAttempts folds the rounds that follow one like them, with nothing else happening in between.
func foldAttempts(findings []Finding) []Finding {
	var kept []Finding
	type attemptKey struct {
		group string
		epoch int64
	}
	promoted := map[attemptKey]bool{}
	for _, f := range findings {
		if f.Kind == Promotion && f.Cause == "" {
			promoted[attemptKey{f.Group, f.Epoch}] = true
		}
	}
	streak := map[findingSort]int{}
	for _, f := range findings {
		failed := (f.Kind == Promotion || f.Kind == Selection) && f.Cause != "" || f.Kind == Repair && f.Cause == OrderRefused
		if f.Kind != Election && f.Kind != Selection && !failed {
			if f.Kind != Outage && f.Kind != Loss {
				clear(streak)
			}
		} else if i, ok := streak[f.sort()]; ok && !promoted[attemptKey{f.Group, f.Epoch}] && !onlyOneIsCounted(&kept[i], &f) {
			kept[i].absorb(f)
			continue
		} else {
			streak[f.sort()] = len(kept)
		}
		kept = append(kept, f)
	}
	return kept
}

// onlyOneIsCounted tells an election that was won from one of which the logs show only some votes.
func onlyOneIsCounted(a, b *Finding) bool {
	return a.Kind == Election && a.Cause == "" && a.Lines != nil && (a.Count == 0) != (b.Count == 0)
}

func (f *Finding) absorb(repeat Finding) {
	f.Times += repeat.Times
	if f.Until, f.untilClock = repeat.At, repeat.atClock; repeat.Times > 1 {
		f.Until, f.untilClock = repeat.Until, repeat.untilClock
	}
	if len(repeat.Nodes) > 0 && !slices.Equal(f.Nodes[:min(1, len(f.Nodes))], repeat.Nodes[:1]) && (f.Kind == Tilt || f.Kind == Outage || f.Kind == Step) {
		f.Others = append(f.Others, repeat.Nodes[0])
	}
}

// foldGroups tells, of many groups, only one for each way in which they fared.
func (r *run) foldGroups(findings []Finding) []Finding {
	if len(r.groups) <= mostGroups {
		return findings
	}
	fates := map[string][]string{}
	for _, f := range findings {
		if f.Group != "" {
			fates[f.Group] = appendNew(fates[f.Group], fateOf(f))
		}
	}
	var alike tally
	for _, g := range r.groups {
		if fate := slices.DeleteFunc(fates[g.name], func(s string) bool { return s == "" }); len(fates[g.name]) > 0 {
			slices.Sort(fate)
			alike.add(g.name, cmp.Or(strings.Join(fate, ", "), "no attempt at a failover"))
		}
	}
	slices.SortStableFunc(alike.reasons, func(a, b string) int { return len(alike.names[b]) - len(alike.names[a]) })
	told := map[string]bool{"": true}
	summary := Finding{At: r.history.Duration, Until: r.history.Duration, Times: 1, Kind: Groups}
	var examples []string
	for i, fate := range alike.reasons {
		names := alike.names[fate]
		if i < mostGroups {
			told[names[0]], examples = true, append(examples, names[0])
		}
		summary.Count += int64(len(names))
		summary.Details = append(summary.Details, fmt.Sprintf("%s, such as %s: %s", text.Count(len(names), "group"), names[0], fate))
	}
	if summary.Count == int64(len(examples)) {
		return findings
	}
	summary.Text = fmt.Sprintf("Of the %d groups, %d were affected. The story above follows %s.", len(r.groups), summary.Count, list(examples))
	return append(slices.DeleteFunc(findings, func(f Finding) bool { return !told[f.Group] }), summary)
}

// fateOf says in a word or two what a finding means for its group, or nothing if it is routine.
func fateOf(f Finding) string {
	switch {
	case f.Kind == Promotion && f.Cause == "":
		return "a failover"
	case f.Kind == Loss:
		return "lost writes"
	case f.Cause == Forced || f.Cause == Overtaken || f.Cause == "":
	case f.Kind == Election || f.Kind == Selection || f.Kind == Promotion:
		return "a failed attempt (" + strings.ReplaceAll(string(f.Cause), "-", " ") + ")"
	}
	return ""
}

// Repeats says how often a finding was repeated; nothing if it was not.
func (f *Finding) Repeats() string {
	if f.Times < 2 {
		return ""
	}
	last := cmp.Or(f.untilClock, moment(f.Until))
	repeats := fmt.Sprintf("Something like this happens %s, last at %s", text.Count(f.Times-1, "more time"), last)
	if f.Times == 2 {
		repeats = "Something like this happens once more, at " + last
	}
	if len(f.Others) > 0 {
		repeats += ", also to " + list(slices.Compact(slices.Sorted(slices.Values(f.Others))))
	}
	return repeats + "."
}
