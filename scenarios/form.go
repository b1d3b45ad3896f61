package scenarios

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/redistext"
)

// form is how values of one type look in a file. The reader, Set, Marshal and Schema all work from
// the forms in format.go, which are built from those here.
type form[T any] struct {
	read   func(cursor, *T) error
	write  func(*writer, *T) *yaml.Node
	schema *schema
}

// scalar is the form of a single word or number.
func scalar[T any](s *schema, parse func(string) (T, error), format func(T) *yaml.Node) form[T] {
	return form[T]{
		read: func(c cursor, v *T) error {
			text, err := c.text()
			if err != nil {
				return err
			}
			*v, err = parse(text)
			return c.fail(err)
		},
		write:  func(_ *writer, v *T) *yaml.Node { return format(*v) },
		schema: s,
	}
}

var (
	textForm = scalar(textSchema, func(text string) (string, error) { return text, nil }, textNode)
	wordForm = scalar(textSchema, func(text string) (string, error) { return strings.TrimSpace(text), nil }, textNode)

	durationForm = scalar(durationSchema, ParseDuration, func(d time.Duration) *yaml.Node { return plainNode(FormatDuration(d)) })
	flagForm     = scalar(switchSchema, parseSwitch, func(on bool) *yaml.Node { return plainNode(strconv.FormatBool(on)) })
	chanceForm   = scalar(chanceSchema, parseChance, func(p float64) *yaml.Node { return plainNode(strconv.FormatFloat(p, 'f', -1, 64)) })

	intForm   = wholeForm[int](31)
	int64Form = wholeForm[int64](63)
	seedForm  = wholeForm[uint64](64)

	namesForm = oneOrList(wordForm)
)

func wholeForm[T int | int64 | uint64](bits int) form[T] {
	parse := func(text string) (T, error) {
		n, err := strconv.ParseUint(strings.TrimSpace(text), 10, bits)
		if errors.Is(err, strconv.ErrRange) {
			return 0, errors.New("is too large")
		} else if err != nil {
			return 0, errors.New("must be a whole number, 0 or more")
		}
		return T(n), nil
	}
	return scalar(&schema{Type: types{"integer"}, Minimum: new(int64(0))}, parse, func(n T) *yaml.Node { return numberNode(n) })
}

// parseSwitch takes YAML's true and false as well as Redis's yes and no, since tools swap them.
func parseSwitch(text string) (bool, error) {
	if on := strings.EqualFold(text, "true"); on || strings.EqualFold(text, "false") {
		return on, nil
	}
	return redistext.Bool(text)
}

func parseChance(text string) (float64, error) {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		text = strings.TrimSpace(percent) + "e-2"
	}
	chance, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return 0, errors.New("must be a chance from 0 to 1, such as 0.05 or 5%")
	}
	return chance, nil
}

func parseChoice(text string, choices []string) (int, error) {
	if i := slices.Index(choices, strings.ToLower(strings.TrimSpace(text))); i >= 0 {
		return i, nil
	}
	return 0, errors.New("must be " + english.WordSeries(choices, "or"))
}

// twoWords is the form of a flag that is spelled as one of two words.
func twoWords(off, on string) form[bool] {
	words := []string{off, on}
	parse := func(text string) (bool, error) {
		i, err := parseChoice(text, words)
		return i == 1, err
	}
	return scalar(&schema{Enum: words}, parse, func(set bool) *yaml.Node {
		if set {
			return textNode(on)
		}
		return textNode(off)
	})
}

// described gives a form another schema.
func (f form[T]) described(s *schema) form[T] {
	f.schema = s
	return f
}

func optional[T any](f form[T]) form[*T] {
	return form[*T]{
		read: func(c cursor, v **T) error {
			if isNull(c.node) {
				return c.failf("has no value")
			}
			*v = new(T)
			return f.read(c, *v)
		},
		write:  func(w *writer, v **T) *yaml.Node { return f.write(w, *v) },
		schema: f.schema,
	}
}

func listOf[T any](f form[T]) form[[]T] {
	return form[[]T]{
		read: func(c cursor, list *[]T) error {
			items, err := c.items()
			*list = append([]T(nil), make([]T, len(items))...)
			for i := 0; i < len(items) && err == nil; i++ {
				err = f.read(items[i], &(*list)[i])
			}
			return err
		},
		write: func(w *writer, list *[]T) *yaml.Node {
			node := &yaml.Node{Kind: yaml.SequenceNode}
			for i := range *list {
				node.Content = append(node.Content, f.write(w, &(*list)[i]))
			}
			return node
		},
		schema: &schema{Type: types{"array", "null"}, Items: f.schema},
	}
}

// shorthand lets a single value stand for a list or mapping. abridge says whether one can.
func shorthand[T, S any](long form[T], short form[S], expand func(S) T, abridge func(T) (S, bool)) form[T] {
	return form[T]{
		read: func(c cursor, v *T) error {
			if c.node.Kind != yaml.ScalarNode {
				return long.read(c, v)
			}
			var value S
			err := short.read(c, &value)
			*v = expand(value)
			return err
		},
		write: func(w *writer, v *T) *yaml.Node {
			if value, ok := abridge(*v); ok && !w.verbatim {
				return short.write(w, &value)
			}
			return long.write(w, v)
		},
		schema: anyOf(short.schema, long.schema),
	}
}

func oneOrList[T any](f form[T]) form[[]T] {
	return shorthand(listOf(f), f, func(one T) []T { return []T{one} }, func(list []T) (one T, ok bool) {
		if len(list) != 1 {
			return one, false
		}
		return list[0], true
	})
}

// namedList is a mapping whose order counts: each key is the name of an item.
func namedList[T any](name func(*T) *string, f form[T]) form[[]T] {
	return form[[]T]{
		read: func(c cursor, list *[]T) error {
			entries, err := c.entries(strings.TrimSpace)
			for i := 0; i < len(entries) && err == nil; i++ {
				var item T
				err = f.read(entries[i], &item)
				*name(&item) = entries[i].key
				*list = append(*list, item)
			}
			return err
		},
		write: func(w *writer, list *[]T) *yaml.Node {
			node := &yaml.Node{Kind: yaml.MappingNode}
			for _, item := range *list {
				node.Content = append(node.Content, textNode(*name(&item)), f.write(w, &item))
			}
			return node
		},
		schema: mappingSchema(f.schema),
	}
}

func byName[T any](f form[T]) form[map[string]T] {
	type entry struct {
		name  string
		value T
	}
	list := namedList(func(e *entry) *string { return &e.name }, part(func(e *entry) *T { return &e.value }, f))
	return form[map[string]T]{
		read: func(c cursor, m *map[string]T) error {
			var entries []entry
			err := list.read(c, &entries)
			for _, e := range entries {
				if *m == nil {
					*m = map[string]T{}
				}
				(*m)[e.name] = e.value
			}
			return err
		},
		write: func(w *writer, m *map[string]T) *yaml.Node {
			var entries []entry
			for _, name := range sortedKeys(*m) {
				entries = append(entries, entry{name, (*m)[name]})
			}
			return list.write(w, &entries)
		},
		schema: list.schema,
	}
}

func sortedKeys[T any](m map[string]T) []string {
	if len(m) == 0 {
		return nil
	}
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}

// part is the form of a T that shows only one part of it.
func part[T, V any](at func(*T) *V, f form[V]) form[T] {
	return form[T]{
		read:   func(c cursor, v *T) error { return f.read(c, at(v)) },
		write:  func(w *writer, v *T) *yaml.Node { return f.write(w, at(v)) },
		schema: f.schema,
	}
}

// key is one key of a mapping that stands for a T.
type key[T any] struct {
	name, doc string
	form[T]
	shown    func(*T) bool
	required bool
}

// field is a key for a part of T. It is written unless that part is zero.
func field[T, V any](name, doc string, at func(*T) *V, f form[V]) key[T] {
	shown := func(v *T) bool { return !reflect.ValueOf(at(v)).Elem().IsZero() }
	return key[T]{name: name, doc: doc, form: part(at, f), shown: shown}
}

func (k key[T]) writtenIf(shown func(*T) bool) key[T] {
	k.shown = shown
	return k
}

// readOnly marks another way to say what some other key writes.
func (k key[T]) readOnly() key[T] { return k.writtenIf(func(*T) bool { return false }) }

func (k key[T]) needed() key[T] {
	k.required = true
	return k
}

// inline gives the keys of a part of T as keys of T.
func inline[T, V any](at func(*T) *V, keys []key[V]) []key[T] {
	lifted := make([]key[T], len(keys))
	for i, k := range keys {
		lifted[i] = key[T]{k.name, k.doc, part(at, k.form), func(v *T) bool { return k.shown(at(v)) }, k.required}
	}
	return lifted
}

// canonicalKey forgives letter case, and underscores for hyphens.
func canonicalKey(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

// spelledAs is canonicalName, but gives a key of Kubernetes's its capital letters.
func spelledAs(keys []string, name string) string {
	name = canonicalName(name)
	joined := strings.ReplaceAll(name, "-", "")
	for _, key := range keys {
		if strings.EqualFold(key, joined) && key != joined {
			return key
		}
	}
	return name
}

func object[T any](keys ...key[T]) form[T] {
	s := &schema{Type: types{"object", "null"}, Properties: map[string]*schema{}, AdditionalProperties: nothing}
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i], s.Properties[k.name] = k.name, k.schema.saying(k.doc)
		if k.required {
			s.Required = append(s.Required, k.name)
		}
	}
	read := func(c cursor, v *T) error {
		entries, err := c.entries(func(name string) string { return spelledAs(names, name) })
		if err != nil {
			return err
		}
		for _, entry := range entries {
			i := slices.Index(names, entry.key)
			if i < 0 {
				c.line = entry.line
				return c.fail(unknownKey(entry.key, names))
			}
			if err := keys[i].read(entry, v); err != nil {
				return err
			}
		}
		for _, name := range s.Required {
			if !c.has(name) {
				return c.failf("%q is missing", name)
			}
		}
		return nil
	}
	write := func(w *writer, v *T) *yaml.Node {
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, k := range keys {
			if k.required || k.shown(v) {
				node.Content = append(node.Content, textNode(k.name), k.write(w, v))
			}
		}
		return node
	}
	return form[T]{read, write, s}
}

// has reports whether the mapping that was just read has a key.
func (c cursor) has(key string) bool {
	_, ok := c.lines[joinPath(c.path, key)]
	return ok
}

// checked adds a step after reading, for what concerns several keys.
func (f form[T]) checked(finish func(cursor, *T) error) form[T] {
	read := f.read
	f.read = func(c cursor, v *T) error {
		if err := read(c, v); err != nil {
			return err
		}
		return finish(c, v)
	}
	return f
}

// alwaysShort is for a shorthand that says more than its long form can.
func (f form[T]) alwaysShort() form[T] {
	write := f.write
	f.write = func(_ *writer, v *T) *yaml.Node { return write(&writer{}, v) }
	return f
}
