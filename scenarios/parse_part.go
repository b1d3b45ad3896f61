package scenarios

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ErrTimedStep refuses a step that is to be applied at once, and has a time of its own.
var ErrTimedStep = errors.New("this step is applied at once; one with at, every or when goes in the scenario")

// ParseStep reads and checks one step that has no time, such as "pause: m1, for: 3s".
func (p *Plan) ParseStep(text string) (step Step, err error) {
	root, err := parsePart(text)
	if err != nil || root.Kind != yaml.MappingNode {
		return step, cmp.Or(err, errors.New(`write a step as in a scenario, such as "crash: m1"`))
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if slices.Contains([]string{"at", "every", "when"}, canonicalKey(pair[0].Value)) {
			return step, ErrTimedStep
		}
	}
	root.Content = append(root.Content, textNode("at"), textNode("0s"))
	if err := stepForm.read(newCursor(root, map[string]int{}), &step); err != nil {
		return step, err
	}
	return step, p.checkStep(&step)
}

// ParseEvent reads and checks one entry of expect.events, such as "+sdown" or "event: +sdown, subject: m1".
func (p *Plan) ParseEvent(text string) (event EventExpectation, err error) {
	root, err := parsePart(text)
	if err != nil {
		return event, err
	}
	if err := expectedEventForm.read(newCursor(root, map[string]int{}), &event); err != nil {
		return event, err
	}
	timeless := event // an application's run may last longer than its scenario
	timeless.After, timeless.Before = 0, nil
	return event, p.checkExpectedEvent(timeless)
}

// parsePart reads a piece of a scenario. A mapping on one line needs no braces.
func parsePart(text string) (*yaml.Node, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return nil, errors.New("the text is empty")
	case strings.Contains(text, ":") && text[0] != '{' && !strings.Contains(text, "\n"):
		text = "{" + text + "}"
	}
	return parseYAML([]byte(text))
}
