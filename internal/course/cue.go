package course

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yuin/goldmark/ast"
	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// cue says what the words before it come to: a scene, the start of an exercise, or one of its goals.
type cue struct {
	Open   string            // "playground", a built-in, or a file that the course prints. Without it, the scene before goes on
	Do     []playground.Edit // what the learner's clicks do
	At     string            // the cursor: a time, or the first event of a name
	Zoom   time.Duration     // the stretch to show around the cursor
	Expect section           // what the words claim of the run. A test holds the run to it
	Says   string            // likewise, words from its explanation

	Exercise  string             // its name in a link
	MayChange []string           `yaml:"may-change"`
	MayAdd    []scenarios.Action `yaml:"may-add"`
	Solution  []playground.Edit  // for the tests; it is not in the page

	Goal section
	Why  []diagnose.Kind

	scene *scene
}

// section is the text of a scenario's expect section.
type section string

func (s *section) UnmarshalYAML(node *yaml.Node) error {
	written, err := yaml.Marshal(node)
	*s = section(written)
	return err
}

func readCue(comment *ast.HTMLBlock, source []byte) (*cue, error) {
	written := string(comment.Lines().Value(source))
	if comment.HasClosure() {
		written += string(comment.ClosureLine.Value(source))
	}
	written = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(written), "<!--"), "-->")
	decoder, q := yaml.NewDecoder(strings.NewReader("{"+written+"}")), &cue{}
	decoder.KnownFields(true)
	return q, decoder.Decode(q)
}

// scene is a scenario and a place in its run, in microseconds.
type scene struct {
	Text string `json:"text"`
	Look struct {
		At   int64 `json:"at"`
		From int64 `json:"from,omitempty"`
		To   int64 `json:"to,omitempty"`
	} `json:"look"`
}

func (q *cue) stage(before string, files map[string]string) (s *scene, err error) {
	s = &scene{Text: before}
	if q.Open != "" {
		if s.Text, err = textOf(q.Open, files); err != nil {
			return nil, err
		}
	}
	if s.Text, err = edited(s.Text, q.Do); err != nil {
		return nil, err
	}
	at, err := momentOf(cmp.Or(q.At, "0s"), s.Text)
	if s.Look.At = at.Microseconds(); q.Zoom > 0 {
		s.Look.From, s.Look.To = max(at-q.Zoom/2, 0).Microseconds(), (at + q.Zoom/2).Microseconds()
	}
	return s, err
}

// textOf leaves out a built-in's expectations, which a learner's changes would break, and the comment above it.
func textOf(name string, files map[string]string) (string, error) {
	if name == "playground" {
		return playground.Standard, nil
	} else if text, printed := files[name]; printed {
		return "name: " + strings.TrimSuffix(name, ".yaml") + "\n" + text, nil
	}
	builtin, found := scenarios.BuiltinText(name)
	if !found {
		return "", fmt.Errorf("there is no scenario %q", name)
	}
	_, text, _ := strings.Cut("\n"+string(builtin), "\nname:")
	text, _, _ = strings.Cut("name:"+text, "\nexpect:")
	return text, nil
}

func edited(text string, edits []playground.Edit) (_ string, err error) {
	for _, edit := range edits {
		if text, err = edit.Apply(text); err != nil {
			return "", err
		}
	}
	return text, nil
}

func momentOf(at, text string) (time.Duration, error) {
	if moment, err := scenarios.ParseDuration(at); err == nil {
		return moment, nil
	}
	scenario, err := scenarios.Parse("", []byte(text))
	if err != nil {
		return 0, err
	}
	result, err := sim.Run(scenario)
	if err != nil {
		return 0, err
	}
	i := slices.IndexFunc(result.Events, func(e record.Event) bool { return string(e.Kind) == at })
	if i < 0 {
		return 0, fmt.Errorf("the run has no %s", at)
	}
	return result.Events[i].At, nil
}
