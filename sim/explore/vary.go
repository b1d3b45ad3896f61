package explore

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// MaxVariants is the most combinations that Vary makes.
const MaxVariants = 1000

// Axis is a setting, by the path that Scenario.Set takes, and the values to try for it.
type Axis struct {
	Path   string
	Values []string
}

// ParseAxis reads PATH=A,B,C. A comma inside brackets, braces or quotes is part of a value. Errors
// repeat no value, as it may be a password.
func ParseAxis(s string) (Axis, error) {
	path, list, found := strings.Cut(s, "=")
	axis := Axis{Path: strings.TrimSpace(path), Values: splitValues(list)}
	if !found || axis.Path == "" {
		return Axis{}, errors.New("write PATH=A,B,C, such as sentinel.down-after-milliseconds=2000,5000")
	}
	if strings.ContainsAny(axis.Path, " \t:") {
		return Axis{}, errors.New("an = must follow the path, and then the values")
	}
	if strings.EqualFold(axis.Path, "seed") {
		return Axis{}, errors.New("every combination runs on the same seeds: choose them with --seeds")
	}
	if len(axis.Values) > MaxVariants {
		return Axis{}, fmt.Errorf("%s has more than %d values", axis.Path, MaxVariants)
	}
	for i, value := range axis.Values {
		if value == "" {
			return Axis{}, fmt.Errorf(`value %d of %s is missing; write an empty one as ""`, i+1, axis.Path)
		}
		if first := slices.Index(axis.Values, value); first < i {
			return Axis{}, fmt.Errorf("values %d and %d of %s are the same", first+1, i+1, axis.Path)
		}
	}
	return axis, nil
}

func splitValues(list string) []string {
	var values []string
	var quote rune
	start, depth := 0, 0
	for i, r := range list {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case r == ',' && depth <= 0:
			values, start = append(values, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(list[start:]))
}

// Variant is a scenario with one value of each axis.
type Variant struct {
	Choices []int // for each axis, an index in its Values
	Plan    *scenarios.Plan
}

// Vary makes every combination of the axes' values, the last axis changing fastest. With no axis,
// that is the scenario itself.
func Vary(scenario *scenarios.Scenario, axes []Axis) ([]Variant, error) {
	count := 1
	for i, axis := range axes {
		if slices.ContainsFunc(axes[:i], func(a Axis) bool { return scenarios.SamePath(a.Path, axis.Path) }) {
			return nil, fmt.Errorf("%s is varied twice: give all its values in one list", axis.Path)
		}
		if count *= len(axis.Values); count > MaxVariants {
			return nil, fmt.Errorf("the varied settings have more than %d combinations", MaxVariants)
		}
	}
	variants := make([]Variant, count)
	for n := range variants {
		choices := make([]int, len(axes))
		for i, rest := len(axes)-1, n; i >= 0; i-- {
			choices[i], rest = rest%len(axes[i].Values), rest/len(axes[i].Values)
		}
		plan, err := resolveWith(scenario.Clone(), axes, choices)
		if err != nil {
			return nil, err
		}
		variants[n] = Variant{Choices: choices, Plan: plan}
	}
	return variants, nil
}

func resolveWith(scenario *scenarios.Scenario, axes []Axis, choices []int) (*scenarios.Plan, error) {
	var chosen []string
	for i, axis := range axes {
		chosen = append(chosen, fmt.Sprintf("value %d of %s", choices[i]+1, axis.Path))
		if len(axis.Values) == 1 { // likely a range or a list in brackets
			chosen[i] = "the only value of " + axis.Path + "; write several as A,B,C"
		}
		if err := scenario.Set(axis.Path, axis.Values[choices[i]]); err != nil {
			return nil, fmt.Errorf("%w (with %s)", err, chosen[i])
		}
	}
	plan, err := scenario.Resolve()
	if err != nil && len(axes) > 0 {
		return nil, fmt.Errorf("%w (with %s)", err, strings.Join(chosen, " and "))
	}
	return plan, err
}
