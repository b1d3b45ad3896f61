package playground

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/scenarios"
)

type compareRequest struct {
	Pinned, Text string
}

type compareReply struct {
	Settings []difference `json:"settings"`
	Steps    []difference `json:"steps"`
}

// difference is a setting with its two values, or a step with its two times. A side that lacks it is empty.
type difference struct {
	What   string `json:"what"`
	Pinned string `json:"pinned"`
	Now    string `json:"now"`
}

// fact is a setting's path and value, or a step and its time.
type fact struct{ what, value string }

// compare tells how two scenarios differ in meaning. Layout, comments and a default that is spelled out do not count.
func compare(_ context.Context, request compareRequest, _ Progress) (*compareReply, error) {
	var plans [2]*scenarios.Plan
	var settings, steps [2][]fact
	for i, text := range []string{request.Pinned, request.Text} {
		var err error
		if plans[i], err = load(text); err != nil {
			return nil, err
		}
		if settings[i], steps[i], err = factsOf(plans[i]); err != nil {
			return nil, err
		}
	}
	reply := &compareReply{Settings: []difference{}, Steps: differences(steps[0], steps[1])}
	for _, d := range differences(settings[0], settings[1]) {
		if section, name, _ := strings.Cut(d.What, "."); section == "sentinel" || section == "redis" || section == "client" {
			d.Pinned, d.Now = cmp.Or(d.Pinned, plans[0].Default(section, name)), cmp.Or(d.Now, plans[1].Default(section, name))
		}
		if d.Pinned != d.Now {
			reply.Settings = append(reply.Settings, d)
		}
	}
	if len(reply.Steps) == 0 && !slices.Equal(steps[0], steps[1]) {
		reply.Steps = []difference{{"the same steps", "in one order", "in another"}}
	}
	return reply, nil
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

// factsOf reads a scenario as Marshal writes it: in one spelling, and with labels for its passwords.
func factsOf(plan *scenarios.Plan) (settings, steps []fact, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal(plan.Scenario.Marshal(nil), &document); err != nil {
		return nil, nil, fmt.Errorf("reading the scenario back: %w", err)
	}
	var walk func(path string, node *yaml.Node)
	walk = func(path string, node *yaml.Node) {
		switch {
		case path == "name" || path == "description":
		case path == "steps":
			for _, step := range node.Content {
				steps = append(steps, stepFact(step))
			}
		case node.Kind == yaml.MappingNode && (len(node.Content) > 0 || path == ""):
			for pair := range slices.Chunk(node.Content, 2) {
				walk(strings.TrimPrefix(path+"."+pair[0].Value, "."), pair[1])
			}
		default:
			settings = append(settings, fact{path, oneLine(node)})
		}
	}
	walk("", document.Content[0])
	for _, s := range settingsOf(plan) { // these know their defaults
		if i := slices.IndexFunc(settings, func(f fact) bool { return f.what == s.Path }); i < 0 {
			settings = append(settings, fact{s.Path, s.Value})
		} else if !strings.HasPrefix(settings[i].value, "[") { // a list of names says more than their number
			settings[i].value = s.Value
		}
	}
	return settings, steps, nil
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
