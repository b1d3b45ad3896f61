package playground

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// decideNothing are the sections that cannot solve an exercise, which has its own goals and seeds.
var decideNothing = []string{"expect", "replay", "seed"}

// forbidden lists what an attempt has changed, but may not. It lists what is allowed, not what is known to be a
// way of cheating, so a key that the format gains is forbidden too.
func (e Exercise) forbidden(start, attempt *scenarios.Plan) []string {
	changes := e.forbiddenSteps(start.Scenario.Steps, attempt.Scenario.Steps)
	for _, d := range differences(factsOf(start).settings, factsOf(attempt).settings) {
		section, _, _ := strings.Cut(d.What, ".")
		if !slices.Contains(e.MayChange, d.What) && !slices.Contains(decideNothing, section) {
			changes = append(changes, fmt.Sprintf("%s is %s, but must stay %s.", d.What, cmp.Or(d.Now, "unset"), cmp.Or(d.Pinned, "unset")))
		}
	}
	return changes
}

func (e Exercise) forbiddenSteps(start, attempt []scenarios.Step) []string {
	changes, added := []string{}, slices.Clone(attempt)
	name := func(step scenarios.Step) string {
		return fmt.Sprintf("“%s” at %s", step.Describe(), scenarios.FormatDuration(step.At))
	}
	for _, step := range start {
		if i := slices.IndexFunc(added, func(other scenarios.Step) bool { return reflect.DeepEqual(step, other) }); i >= 0 {
			added = slices.Delete(added, i, i+1)
		} else {
			changes = append(changes, fmt.Sprintf("The step %s is gone or changed, but must stay as it was.", name(step)))
		}
	}
	for _, step := range added {
		if !slices.Contains(e.MayAdd, step.Action) && !step.Action.Is(scenarios.OnlyChance) {
			changes = append(changes, fmt.Sprintf("The step %s is not one that you may add.", name(step)))
		}
	}
	return changes
}
