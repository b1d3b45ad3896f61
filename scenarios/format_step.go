package scenarios

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"go.yaml.in/yaml/v3"
)

// stepText is a step with the keys that only a file has.
type stepText struct {
	Step
	node    []string
	between *[2]string
}

var stepForm = form[Step]{
	read: func(c cursor, step *Step) error {
		var text stepText
		err := stepTextForm.read(c, &text)
		*step = text.Step
		return err
	},
	write: func(w *writer, step *Step) *yaml.Node {
		text := stepText{Step: *step}
		if step.Action == Command {
			text.node = step.Targets
		}
		return stepTextForm.write(w, &text)
	},
	schema: stepSchema(),
}

var stepTextForm = object(slices.Concat(timingKeys, actionKeys(), detailKeys)...).checked(finishStep)

var timingKeys = []key[stepText]{
	field("at", "When it happens.", func(s *stepText) *time.Duration { return &s.At }, durationForm).
		writtenIf(func(s *stepText) bool { return s.At != 0 || s.When == nil && s.After == nil }),
	field("after", "How long after the end of the step before it.", func(s *stepText) **time.Duration { return &s.After }, optional(durationForm)).
		writtenIf(func(s *stepText) bool { return s.After != nil && (*s.After != 0 || len(s.WaitFor) == 0) }),
	field(string(WaitFor), WaitFor.row().doc, func(s *stepText) *[]Condition { return &s.WaitFor }, conditionsForm),
	field("every", "Repeats it.", func(s *stepText) *time.Duration { return &s.Every }, durationForm).checkedBy(func(c cursor, s *stepText) error {
		return c.fail(checkRange("", s.Every, MinEvery, MaxWait))
	}),
	field("when", "The event that sets it off.", func(s *stepText) **Trigger { return &s.When }, optional(triggerForm)),
	field("times", "How often at most.", func(s *stepText) *int { return &s.Times }, positiveForm),
}

func (k key[T]) checkedBy(check func(cursor, *T) error) key[T] {
	k.form = k.checked(check)
	return k
}

var triggerForm = shorthand(
	object(
		field("event", "Redis's name for it, such as +elected-leader.", func(t *Trigger) *string { return &t.Event }, eventForm),
		field("node", "The sentinel that logs it.", func(t *Trigger) *string { return &t.Node }, wordForm),
		field("subject", "The node that it is about.", func(t *Trigger) *string { return &t.Subject }, wordForm),
		field("after", "How long after the event.", func(t *Trigger) *time.Duration { return &t.After }, durationForm),
	),
	eventForm,
	func(event string) Trigger { return Trigger{Event: event} },
	func(t Trigger) (string, bool) { return t.Event, t == Trigger{Event: t.Event} },
)

func actionKeys() (keys []key[stepText]) {
	for _, row := range actions {
		if row.action == WaitFor { // among the timingKeys
			continue
		}
		f := row.value.form
		f.read = func(c cursor, s *stepText) error {
			if s.Action != "" {
				return c.failf("a step does one thing, and this one already has %s; make it two steps", s.Action)
			}
			s.Action = row.action
			return row.value.form.read(c, s)
		}
		keys = append(keys, key[stepText]{name: string(row.action), doc: row.doc, form: f, shown: func(s *stepText) bool { return s.Action == row.action }})
	}
	return keys
}

// sideForm takes a single name too, but always writes a list.
var sideForm = form[[]string]{namesForm.read, listOf(wordForm).write, namesForm.schema}

// sidesForm refuses a flat list, which may mean one side as well as a side for each name.
var sidesForm = listOf(sideForm).checked(func(c cursor, sides *[][]string) error {
	nested := slices.ContainsFunc(c.node.Content, func(side *yaml.Node) bool { return side.Kind != yaml.ScalarNode })
	if !nested && !slices.Contains(slices.Concat(*sides...), Others) {
		return c.failf("put each side in its own [ ]: [[a], [b]] parts a from b, and [[a, b], [others]] cuts both off")
	}
	return nil
})

var allForm = scalar(&schema{Enum: []string{"all"}},
	func(text string) (struct{}, error) {
		_, err := parseChoice(text, []string{"all"})
		return struct{}{}, err
	},
	func(struct{}) *yaml.Node { return textNode("all") })

var commandForm = form[string]{
	read: wordForm.read,
	write: func(w *writer, line *string) *yaml.Node {
		if w.secrets {
			return textNode(*line)
		}
		return textNode(w.labels.command(*line))
	},
	schema: textSchema,
}

var betweenKey = field("between", "Limits a change of the network to the paths between two nodes, hosts or zones.",
	func(s *stepText) **[2]string { return &s.between }, optional(pairForm)).readOnly()

var detailKeys = []key[stepText]{
	field("node", "Whom a command is sent to.", func(s *stepText) *[]string { return &s.node }, namesForm),
	field("for", "How long a "+english.WordSeries(actionNames(&forPart), "or")+" lasts.", func(s *stepText) *time.Duration { return &s.For }, durationForm),
	field("by", "How far a clock jumps.", func(s *stepText) *time.Duration { return &s.By }, durationForm),
	betweenKey,
	field("disk", "Whether a restart or join finds its disk.", func(s *stepText) *bool { return &s.Boot.WipeDisk }, twoWords("kept", "wiped")),
	field("config", "Which config file a restart or join reads.", func(s *stepText) *bool { return &s.Boot.OriginalConfig }, twoWords("rewritten", "original")),
	field("set", "Edits to that config file.", func(s *stepText) *Settings { return &s.Boot.Set }, settingsForm("sentinel", "redis", "client")),
	field("myid", "new, or the sentinel whose id to copy.", func(s *stepText) *string { return &s.Boot.MyID }, wordForm),
	field("address", "new, or the node whose address to take.", func(s *stepText) *string { return &s.Boot.Address }, wordForm),
	field("group", "The group in which current-master and the like are looked up.", func(s *stepText) *string { return &s.Group }, wordForm),
}

func finishStep(c cursor, s *stepText) error {
	if len(s.WaitFor) > 0 {
		if s.Action = cmp.Or(s.Action, WaitFor); !c.has("at") && s.After == nil {
			s.After = new(time.Duration)
		}
	}
	switch {
	case s.Action == "":
		return c.failf("the step does nothing; add one of %s", strings.Join(actionNames(nil), ", "))
	case !c.has("at") && s.When == nil && s.Every == 0 && s.After == nil:
		return c.failf("the step needs a time: at, after, wait-for, every or when")
	case c.has("at") && s.After != nil:
		return c.failf("a step has at or after, not both")
	case c.has("node") && s.Action != Command:
		return c.failf("node goes only with command; write the names after %s:", s.Action)
	case s.between != nil && s.Action != SetNetwork:
		return c.failf("between goes only with network")
	case c.has("between") && c.has("network.between"):
		return c.failf("between is given twice")
	}
	if !c.has("at") && s.When == nil {
		s.At = s.Every
	}
	if s.Action == Command {
		s.Targets = s.node
	}
	if s.between != nil {
		s.Network.Links = append(s.Network.Links, Link{*s.between, s.Network.Quality})
		s.Network.Quality = Quality{}
	}
	return nil
}

func stepSchema() *schema {
	s := *stepTextForm.schema
	for _, k := range actionKeys() {
		s.OneOf = append(s.OneOf, &schema{Required: []string{k.name}})
	}
	s.OneOf = append(s.OneOf, &schema{Required: []string{string(WaitFor)}, Not: &schema{AnyOf: slices.Clone(s.OneOf)}})
	for _, name := range []string{"at", "after", string(WaitFor), "every", "when"} {
		s.AnyOf = append(s.AnyOf, &schema{Required: []string{name}})
	}
	return &s
}
