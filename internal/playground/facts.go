package playground

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/scenarios"
)

// fact is a setting's path and value, or a step and its time.
type fact struct{ what, value string }

// facts are what a scenario means. Its name, layout and comments are not among them.
type facts struct {
	plan            *scenarios.Plan
	settings, steps []fact
}

// factsOf reads a scenario as Marshal writes it: in one spelling, and with labels for its passwords.
func factsOf(plan *scenarios.Plan) *facts {
	var document yaml.Node
	if err := yaml.Unmarshal(plan.Scenario.Marshal(nil), &document); err != nil {
		panic(err) // the format's own writer made it
	}
	f := &facts{plan: plan}
	f.add("", document.Content[0])
	for _, s := range settingsOf(plan) { // these know their defaults
		if i := slices.IndexFunc(f.settings, func(set fact) bool { return set.what == s.Path }); i < 0 {
			f.settings = append(f.settings, fact{s.Path, s.Value})
		} else if !strings.HasPrefix(f.settings[i].value, "[") { // a list of names says more than their number
			f.settings[i].value = s.Value
		}
	}
	return f
}

func (f *facts) add(path string, node *yaml.Node) {
	switch {
	case path == "name" || path == "description":
	case path == "steps":
		for _, step := range node.Content {
			f.steps = append(f.steps, stepFact(step))
		}
	case node.Kind == yaml.MappingNode && (len(node.Content) > 0 || path == ""):
		for pair := range slices.Chunk(node.Content, 2) {
			f.add(strings.TrimPrefix(path+"."+pair[0].Value, "."), pair[1])
		}
	default:
		f.settings = append(f.settings, fact{path, oneLine(node)})
	}
}

// difference is a setting with its two values, or a step with its two times. A side that lacks it is empty.
type difference struct {
	What   string `json:"what"`
	Pinned string `json:"pinned"`
	Now    string `json:"now"`
}

// differences drops the facts that both sides have, and pairs the rest by name, in order.
func differences(pinned, now []fact) []difference {
	all, unpaired := []difference{}, map[string][]int{}
	for _, f := range without(pinned, now) {
		unpaired[f.what], all = append(unpaired[f.what], len(all)), append(all, difference{What: f.what, Pinned: f.value})
	}
	for _, f := range without(now, pinned) {
		if waiting := unpaired[f.what]; len(waiting) > 0 {
			all[waiting[0]].Now, unpaired[f.what] = f.value, waiting[1:]
		} else {
			all = append(all, difference{What: f.what, Now: f.value})
		}
	}
	return all
}

// without takes each of the others out of the facts once.
func without(facts, others []fact) (rest []fact) {
	counts := map[fact]int{}
	for _, f := range others {
		counts[f]++
	}
	for _, f := range facts {
		if counts[f]--; counts[f] < 0 {
			rest = append(rest, f)
		}
	}
	return rest
}

func stepFact(step *yaml.Node) fact {
	var what, when []string
	for pair := range slices.Chunk(step.Content, 2) {
		words := pair[0].Value + " " + oneLine(pair[1])
		if slices.Contains([]string{"at", "after", "when", "every", "times"}, pair[0].Value) {
			when = append(when, words)
		} else {
			what = append(what, words)
		}
	}
	return fact{strings.Join(what, ", "), cmp.Or(strings.Join(when, ", "), "at 0s")}
}

func oneLine(node *yaml.Node) string {
	parts := make([]string, len(node.Content))
	for i, child := range node.Content {
		parts[i] = oneLine(child)
	}
	switch node.Kind {
	case yaml.SequenceNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case yaml.MappingNode:
		var pairs []string
		for pair := range slices.Chunk(parts, 2) {
			pairs = append(pairs, pair[0]+": "+pair[1])
		}
		return "{" + strings.Join(pairs, ", ") + "}"
	default:
		return cmp.Or(node.Value, `""`)
	}
}
