package playground

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/scenarios"
)

// forbidden lists what an attempt has changed, but may not. It lists what is allowed, not what is known to be a
// way of cheating, so a key that the format gains is forbidden too.
func (e Exercise) forbidden(start, attempt *scenarios.Plan) []string {
	changes := e.forbiddenSteps(start.Scenario.Steps, attempt.Scenario.Steps)
	was, now, paths := valuesOf(start), valuesOf(attempt), map[string]string{}
	maps.Copy(paths, was)
	maps.Copy(paths, now)
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if was[path] != now[path] && !slices.Contains(e.MayChange, path) {
			changes = append(changes, fmt.Sprintf("%s is %s, but must stay %s.", path, cmp.Or(now[path], "unset"), cmp.Or(was[path], "unset")))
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

// valuesOf gives, by path, all that a scenario sets which could decide an exercise, its steps apart. The form's
// settings are there even if unset, so that to set one back to its default is no change.
func valuesOf(plan *scenarios.Plan) map[string]string {
	s := plan.Scenario.Clone()
	s.Name, s.Description, s.Steps, s.Expect, s.Replay = "", "", nil, scenarios.Expect{}, nil
	var document yaml.Node
	if err := yaml.Unmarshal(s.Marshal(nil), &document); err != nil {
		panic(err) // the format's own writer made it
	}
	values := map[string]string{}
	flatten(values, "", document.Content[0])
	for _, setting := range settingsOf(plan) {
		if !strings.HasPrefix(setting.Path, "cluster.") || values[setting.Path] == "" { // a count would hide a change of names
			values[setting.Path] = setting.Value
		}
	}
	delete(values, "seed")
	return values
}

func flatten(values map[string]string, path string, node *yaml.Node) {
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
		node.Style = yaml.FlowStyle
		written, _ := yaml.Marshal(node)
		values[path] = strings.TrimSpace(string(written))
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		flatten(values, strings.TrimPrefix(path+"."+pair[0].Value, "."), pair[1])
	}
}
