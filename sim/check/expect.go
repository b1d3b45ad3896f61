package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// NoFailover is what is seen of a failover-time if there was no failover to time.
const NoFailover = "no failover"

// Expectations returns the expectations of the plan's scenario that a result does not meet.
// In a simulated run, converges is the Checker's to judge. A run on real servers is judged by its
// Final state, if it has one.
func Expectations(plan *scenarios.Plan, result *record.Result) []record.Failure {
	expect := &plan.Scenario.Expect
	j := judge{result: result}
	j.outcome(&expect.Outcome, &result.Outcome, result.Groups)
	for i := range result.Groups {
		if want, ok := expect.Groups[result.Groups[i].Name]; ok {
			j.group = result.Groups[i].Name
			j.outcome(&want, &result.Groups[i].Outcome, result.Groups[i:i+1])
		}
	}
	for i := range result.Clients {
		client := &result.Clients[i]
		if want, ok := expect.Clients[client.Name]; ok {
			j.group, j.nodes = client.Group, []string{client.Name}
			j.outcome(&scenarios.Outcome{ClientOutcome: want}, client.Outcome(), nil)
		}
	}
	j.group, j.nodes = "", nil
	for i := range expect.Events {
		j.event(&expect.Events[i])
	}
	for i := range expect.Replies {
		j.reply(&expect.Replies[i])
	}
	j.waitingSteps(plan.Scenario.Steps)
	return j.failures
}

// StepsFire is the check that every step which waits has fired. It needs no expect section.
const StepsFire = "steps"

func (j *judge) waitingSteps(steps []scenarios.Step) {
	skipped := j.result.Skipped
	if i := slices.IndexFunc(skipped, func(step record.SkippedStep) bool { return steps[step.Index].Waits() }); i >= 0 {
		j.fail(StepsFire, "every step that waits fires", skipped[i].String())
	}
}

// judge collects failures for the group and nodes that are being looked at.
type judge struct {
	result   *record.Result
	group    string
	nodes    []string
	failures []record.Failure
}

func (j *judge) fail(check, expected, seen string) *record.Failure {
	j.failures = append(j.failures, record.Failure{
		Check: check, Expected: expected, Seen: seen, At: j.result.Duration, Group: j.group, Nodes: j.nodes,
	})
	return &j.failures[len(j.failures)-1]
}

func (j *judge) outcome(want *scenarios.Outcome, got *record.Outcome, groups []record.GroupResult) {
	if len(want.Master) > 0 && !slices.Contains(want.Master, got.Master) {
		j.fail("master", strings.Join(want.Master, " or "), cmp.Or(got.Master, "none"))
	}
	for key, bounds := range want.Limits() {
		m, _ := record.MeasureExpected(key)
		if m == record.Redundancy && got.NotRedundant && bounds.Max != nil {
			j.fail(key, "at most "+time.Duration(*bounds.Max).String(), "not redundant at the end")
			continue
		}
		j.bound(m, key, bounds, m.Exact(got))
	}
	if want.NoDualMaster {
		for i := range groups {
			j.dualMaster(&groups[i])
		}
	}
}

func (j *judge) dualMaster(group *record.GroupResult) {
	i := slices.IndexFunc(group.Intervals, func(s record.Interval) bool { return s.Kind == record.TwoWritable })
	if i < 0 {
		return
	}
	interval := group.Intervals[i]
	seen := fmt.Sprintf("%s would accept writes at once, for %s", strings.Join(interval.Nodes, " and "), cut(interval.To-interval.From))
	failure := j.fail(NoDualMaster, "never two nodes that accept writes", seen)
	failure.At, failure.Group, failure.Nodes = interval.From, group.Name, interval.Nodes
	failure.Leading = Leading(j.result.Events, failure)
}

// Matches reports whether an expectation counts an event.
func Matches(want *scenarios.EventExpectation, e *record.Event) bool {
	is := func(wanted, got string) bool { return wanted == "" || wanted == got }
	return is(want.Event, string(e.Kind)) && is(want.Node, e.Node) && is(want.Subject, e.Subject) &&
		(e.Group == "" || is(want.Group, e.Group)) && within(e.At, want.After, want.Before)
}

func (j *judge) event(want *scenarios.EventExpectation) {
	bounds := cmp.Or(want.Count, scenarios.AtLeast[int64](1))
	var count int64
	var excess *record.Event
	for i := range j.result.Events {
		if e := &j.result.Events[i]; Matches(want, e) {
			if count++; excess == nil && bounds.Max != nil && count > *bounds.Max {
				excess = e
			}
		}
	}
	if bounds.Holds(count) {
		return
	}
	what := cmp.Or(want.Event, "events") + phrase(" on ", want.Node) + phrase(" about ", want.Subject) + window(want.After, want.Before)
	failure := j.fail("events", describe(bounds, plainCount)+" of "+what, fmt.Sprint(count))
	failure.Group = want.Group
	if excess != nil {
		failure.At, failure.Nodes = excess.At, []string{excess.Node}
		failure.Leading = Leading(j.result.Events, failure)
	}
}

func (j *judge) reply(want *scenarios.ReplyExpectation) {
	words := func(command string) string { return strings.ToLower(strings.Join(strings.Fields(command), " ")) }
	command := scenarios.MaskCommand(want.Command)
	expected := fmt.Sprintf("%q in the reply to %s", want.Contains, cmp.Or(command, "a command")) +
		phrase(" on ", want.Node) + window(want.After, want.Before)
	found := false
	for _, reply := range j.result.Replies {
		if !strings.HasPrefix(words(reply.Command), words(command)) ||
			want.Node != "" && want.Node != reply.Node || !within(reply.At, want.After, want.Before) {
			continue
		}
		found = true
		if text := strings.Join(reply.Lines, " "); !strings.Contains(text, want.Contains) {
			failure := j.fail("replies", expected, fmt.Sprintf("%.200q", text))
			failure.At, failure.Nodes = reply.At, []string{reply.Node}
			return
		}
	}
	if !found {
		j.fail("replies", expected, "no such command was answered")
	}
}

func (j *judge) bound(m record.Measure, key string, bounds *scenarios.Bounds[int64], got int64) {
	show := plainCount
	if m.IsTime() {
		show = func(v int64) string { return time.Duration(v).String() }
	}
	switch shown := int64(cut(time.Duration(got))); {
	case got == int64(record.Never):
		j.fail(key, describe(bounds, show), NoFailover)
	case bounds.Holds(got):
	case m.IsTime() && !bounds.Holds(shown):
		j.fail(key, describe(bounds, show), show(shown))
	default:
		j.fail(key, describe(bounds, show), show(got))
	}
}

func plainCount(v int64) string { return strconv.FormatInt(v, 10) }

func describe(b *scenarios.Bounds[int64], show func(int64) string) string {
	switch {
	case b.Min == nil:
		return "at most " + show(*b.Max)
	case b.Max == nil:
		return "at least " + show(*b.Min)
	case *b.Min == *b.Max:
		return show(*b.Min)
	}
	return show(*b.Min) + " to " + show(*b.Max)
}

// cut drops what is below a millisecond from a time, as all reports do, unless nothing would be left.
func cut(d time.Duration) time.Duration { return cmp.Or(d.Truncate(time.Millisecond), d) }

func within(at, after time.Duration, before *time.Duration) bool {
	return at >= after && (before == nil || at <= *before)
}

func window(after time.Duration, before *time.Duration) string {
	text := ""
	if after > 0 {
		text = " after " + after.String()
	}
	if before != nil {
		text += " before " + before.String()
	}
	return text
}

func phrase(lead, name string) string {
	if name == "" {
		return ""
	}
	return lead + name
}
