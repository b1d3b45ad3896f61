package scenarios

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

// setting is one directive or client setting, which changes a C.
type setting[C any] struct {
	name, doc string
	apply     func(config *C, text string) error
	lines     func(config *C) [][]string // the words of its lines in a config file
	schema    *schema
	traits    sentinel.Traits
}

// has reports whether the setting exists and has any of the traits.
func (s *setting[C]) has(traits sentinel.Traits) bool { return s != nil && s.traits&traits != 0 }

func (s setting[C]) marked(traits sentinel.Traits) setting[C] {
	s.traits |= traits
	return s
}

// Traits that only scenarios need.
const (
	notInRedis = sentinel.Secret << (iota + 1) // it describes the machine or the data
	addsUp                                     // a later value adds to an earlier one, as repeated lines do
	byLine                                     // each item of its list is a line of its own
	savedState                                 // it says whom a sentinel knows at its first start
)

// syntax is how a setting's value is read and, for a directive of Redis, written.
type syntax[V any] struct {
	parse  func(text string) (V, error)
	schema *schema
	lines  func(V) [][]string
}

func oneLine(words ...string) [][]string { return [][]string{words} }

func define[C, V any](name, doc string, at func(*C) *V, value syntax[V]) setting[C] {
	apply := func(config *C, text string) error {
		parsed, err := value.parse(strings.TrimSpace(text))
		if err == nil {
			*at(config) = parsed
		}
		return err
	}
	lines := func(config *C) [][]string {
		if value.lines == nil {
			return nil
		}
		return value.lines(*at(config))
	}
	return setting[C]{name: name, doc: doc, apply: apply, lines: lines, schema: value.schema}
}

// oneWord reads a value that Redis takes as one word. Text that does not split into one stands as it
// is, since YAML has already taken off the quotes that a config file would need.
func oneWord(text string) string {
	if !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, `'`) {
		return text
	}
	if words, err := redistext.Split(text); err == nil && len(words) == 1 {
		return words[0]
	}
	return text
}

var (
	word  = syntax[string]{func(text string) (string, error) { return oneWord(text), nil }, textSchema, func(w string) [][]string { return oneLine(w) }}
	words = syntax[[]string]{redistext.Split, wordsSchema, func(w []string) [][]string { return oneLine(w...) }}
	yesNo = syntax[bool]{
		func(text string) (bool, error) { return parseSwitch(oneWord(text)) }, switchSchema,
		func(on bool) [][]string { return oneLine(redistext.FormatBool(on)) },
	}
)

// counted is a whole number of some unit, which the value does not name.
func counted[V ~int | ~int64](unit V, unitName string, low, high int64) syntax[V] {
	parse := func(text string) (V, error) {
		n, err := redistext.Number(oneWord(text), unitName, low, high)
		return V(n) * unit, err
	}
	lines := func(n V) [][]string { return oneLine(strconv.FormatInt(int64(n/unit), 10)) }
	return syntax[V]{parse, &schema{Type: types{"integer"}, Minimum: &low, Maximum: &high}, lines}
}

func integer(low, high int64) syntax[int] { return counted(1, "", low, high) }

func seconds(low, high int64) syntax[time.Duration] {
	return counted(time.Second, "seconds", low, high)
}

func milliseconds[V ~int64](unit V, low, high int64) syntax[V] {
	return counted(unit, "milliseconds", low, high)
}

// span is a length of time with its unit.
func span(low, high time.Duration) syntax[time.Duration] {
	parse := func(text string) (time.Duration, error) {
		d, err := ParseDuration(text)
		if err != nil {
			return 0, err
		}
		return d, checkRange("", d, low, high)
	}
	return syntax[time.Duration]{parse: parse, schema: durationSchema}
}

func size(low, high int64) syntax[int64] {
	parse := func(text string) (int64, error) {
		n, err := redistext.Size(oneWord(text))
		if err == nil && (n < low || n > high) {
			err = fmt.Errorf("must be from %s to %s", redistext.FormatSize(low), redistext.FormatSize(high))
		}
		return n, err
	}
	return syntax[int64]{parse, sizeSchema, func(n int64) [][]string { return oneLine(redistext.FormatSize(n)) }}
}

// choice is one of some words, and gives its index.
func choice[V ~uint8 | ~int](choices ...string) syntax[V] {
	parse := func(text string) (V, error) {
		i, err := parseChoice(oneWord(text), choices)
		return V(i), err
	}
	return syntax[V]{parse, &schema{Enum: choices}, func(i V) [][]string { return oneLine(choices[i]) }}
}

// oneOf is one of some words, and gives that word.
func oneOf(choices ...string) syntax[string] {
	s := converted(choice[int](choices...), func(i int) string { return choices[i] })
	s.lines = word.lines
	return s
}

// table is all that one section of a scenario may hold.
type table[C any] struct {
	noun     string // what an entry is called
	settings []setting[C]
	others   *otherDirectives // nil for clients
}

func (t *table[C]) find(name string) *setting[C] {
	for i := range t.settings {
		if t.settings[i].name == name {
			return &t.settings[i]
		}
	}
	return nil
}

func (t *table[C]) names() []string {
	names := make([]string, len(t.settings))
	for i, s := range t.settings {
		names[i] = s.name
	}
	return names
}

func (t *table[C]) classify(name, value string) (Effect, string) {
	if t.find(name) != nil {
		return Modelled, ""
	}
	return t.others.classify(name, value)
}

// set applies one setting, under its canonical name. It returns the table's entry, or nil for a
// directive that has no effect.
func (t *table[C]) set(config *C, version sentinel.Version, name, value string) (*setting[C], error) {
	if s := t.find(name); s != nil {
		if s.has(sentinel.Since7) && version == sentinel.Redis62 {
			return nil, errors.New("redis-6.2 does not have this directive, which came with Redis 7.0")
		}
		return s, s.apply(config, value)
	}
	switch effect, why := t.others.classify(name, value); effect {
	case Inert:
		return nil, nil
	case Unmodelled:
		return nil, errors.New(why)
	}
	if t.others != nil && inInertFamily(name) && sectionOf(name) == "" {
		return nil, nil
	}
	return nil, t.unknown(name)
}

func (t *table[C]) unknown(name string) error {
	if section := sectionOf(name); section != "" {
		return fmt.Errorf("not a %s; it belongs in the %s section", t.noun, section)
	}
	known := t.names()
	if t.others != nil && Closest(name, known) == "" {
		known = t.others.names()
	}
	return unknown(t.noun, name, known)
}

// layer is one of the places that give a node its settings. Later layers override earlier ones.
type layer struct {
	path     string
	settings Settings
}

// configured is a config, with the settings that made it from the defaults.
type configured[C any] struct {
	config   C
	settings Settings
}

// overlay applies layers to a copy of base. Directives that have no effect leave no trace.
func (t *table[C]) overlay(base configured[C], version sentinel.Version, layers ...layer) (configured[C], error) {
	for _, l := range layers {
		if len(l.settings) == 0 {
			continue
		}
		merged := make(Settings, len(base.settings)+len(l.settings))
		maps.Copy(merged, base.settings)
		var seen []string
		for _, given := range sortedKeys(l.settings) {
			name, value := canonicalName(given), l.settings[given]
			s, err := t.set(&base.config, version, name, value)
			if s != nil && slices.Contains(seen, name) {
				err = errors.New("is given twice, under different spellings")
			}
			if err != nil {
				return base, within(joinPath(l.path, name), err)
			}
			if s != nil {
				merged[name], seen = s.tidy(merged[name], value), append(seen, name)
			}
		}
		base.settings = merged
	}
	return base, nil
}

// tidy writes a valid value as Redis would take it.
func (s *setting[C]) tidy(earlier, value string) string {
	value = strings.TrimSpace(value)
	switch {
	case s.schema == switchSchema:
		on, _ := yesNo.parse(value)
		return redistext.FormatBool(on)
	case s.has(addsUp) && s.has(byLine):
		return strings.TrimSpace(earlier + "\n" + value)
	case s.has(addsUp):
		return strings.TrimSpace(earlier + " " + value)
	}
	return value
}

func (t *table[C]) schema() *schema {
	s := &schema{Type: types{"object", "null"}, Properties: map[string]*schema{}, AdditionalProperties: nothing}
	for _, entry := range t.settings {
		s.Properties[entry.name] = entry.schema.saying(entry.doc)
	}
	if t.others == nil {
		return s
	}
	s.PatternProperties = map[string]*schema{}
	for _, entry := range t.settings {
		if strings.Contains(entry.name, "replica") && !entry.has(notInRedis) {
			s.PatternProperties["^"+strings.ReplaceAll(entry.name, "replica", "slave")+"$"] = s.Properties[entry.name]
		}
	}
	s.PatternProperties["^("+strings.Join(t.others.names(), "|")+")$"] = &schema{Description: "A directive outside the model."}
	return s
}

// hasTrait reports whether a directive of data nodes or sentinels has any of the traits.
func hasTrait(name string, traits sentinel.Traits) bool {
	return dataDirectives.find(name).has(traits) || sentinelDirectives.find(name).has(traits)
}

// sectionOf names the section of a scenario that a modelled setting belongs to, or returns "".
func sectionOf(name string) string {
	name = canonicalName(name)
	switch {
	case sentinelDirectives.find(name) != nil:
		return "sentinel"
	case dataDirectives.find(name) != nil:
		return "redis"
	case clientSettings.find(name) != nil:
		return "client"
	}
	return ""
}
