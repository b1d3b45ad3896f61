package scenarios

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/internal/text"
)

// Load reads a scenario file or, if there is no such file, the built-in of that name. A scenario
// without a name takes the file's.
func Load(fileOrBuiltin string) (*Scenario, error) {
	data, err := Text(fileOrBuiltin)
	if err != nil {
		return nil, err
	}
	s, err := Parse(fileOrBuiltin, data)
	if err == nil && s.Name == "" {
		s.Name = strings.TrimSuffix(filepath.Base(fileOrBuiltin), filepath.Ext(fileOrBuiltin))
	}
	return s, err
}

// Text gives the text that Load reads, in UTF-8.
func Text(fileOrBuiltin string) ([]byte, error) {
	data, err := readFile(fileOrBuiltin)
	if err != nil {
		return builtinInstead(fileOrBuiltin, err)
	}
	return data, nil
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(text.Decode(file), MaxFileSize+1))
}

// builtinInstead returns the built-in that stands in for a file that could not be read.
func builtinInstead(name string, readErr error) ([]byte, error) {
	if text, ok := BuiltinText(name); ok && !errors.Is(readErr, fs.ErrPermission) {
		return text, nil
	}
	if !errors.Is(readErr, fs.ErrNotExist) {
		return nil, &Error{File: name, Cause: errors.Unwrap(readErr).Error()}
	}
	cause := "no such file or built-in scenario"
	if guess := Closest(name, builtinNames()); guess != "" {
		cause += fmt.Sprintf("; did you mean %q?", guess)
	}
	return nil, &Error{File: name, Cause: cause}
}

// Parse reads a scenario. The file name is for error messages. Resolve checks what it means.
func Parse(file string, data []byte) (*Scenario, error) {
	s := &Scenario{source: &source{file: file, lines: map[string]int{}}}
	root, err := parseYAML(data)
	if err == nil {
		err = scenarioForm.read(newCursor(root, s.source.lines), s)
	}
	if err != nil {
		return nil, s.source.locate(err)
	}
	return s, nil
}

const emptyFile = `the file is empty; a scenario needs at least a duration, such as "duration: 60s"`

// parseYAML reads the one document that a file may hold.
func parseYAML(data []byte) (*yaml.Node, error) {
	if len(data) > MaxFileSize {
		return nil, faultAt("", "the file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &Error{Line: 1, Cause: emptyFile}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err, data)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, &Error{Line: document.Line, Cause: "a second YAML document starts here; a file holds one scenario"}
		default:
			root = document.Content[0]
		}
	}
}

var (
	yamlMessage   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	missingAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

// pastingSlips explain syntax errors whose cause is hard to see in the YAML parser's message.
var pastingSlips = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile("(?m)^```"), "this line is a Markdown fence; remove it"},
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`), "this line is indented with a tab; YAML needs spaces"},
	{regexp.MustCompile(`(?m)(^ *|[:-])\x{A0}`), "this line has a non-breaking space; YAML needs a plain one"},
}

func syntaxError(err error, data []byte) error {
	lineAt := func(offset int) int { return 1 + bytes.Count(data[:max(0, offset)], []byte("\n")) }
	parts := yamlMessage.FindStringSubmatch(err.Error())
	if anchor := missingAnchor.FindStringSubmatch(parts[2]); anchor != nil { // its name may be a password
		line := lineAt(bytes.Index(data, []byte("*"+anchor[1])))
		return &Error{Line: line, Cause: "a value that starts with * is an alias, and this one has no anchor; put text in quotes"}
	}
	for _, slip := range pastingSlips {
		if at := slip.pattern.FindIndex(data); at != nil {
			return &Error{Line: lineAt(at[0]), Cause: slip.cause}
		}
	}
	line, _ := strconv.Atoi(parts[1])
	return &Error{Line: line, Cause: "not valid YAML: " + parts[2]}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// cursor is one value of a document that is being read.
type cursor struct {
	node *yaml.Node
	key  string // in the mapping that holds it
	path string
	line int
	*reading
}

type reading struct {
	lines  map[string]int
	values int
}

func newCursor(root *yaml.Node, lines map[string]int) cursor {
	return cursor{node: root, line: root.Line, reading: &reading{lines: lines}}
}

func (c cursor) fail(err error) error {
	if err == nil {
		return nil
	}
	return &Error{Line: c.line, Path: c.path, Cause: err.Error()}
}

func (c cursor) failf(format string, args ...any) error { return c.fail(fmt.Errorf(format, args...)) }

func (c cursor) child(key string, line int, node *yaml.Node) (cursor, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	child := cursor{node: node, key: key, path: joinPath(c.path, key), line: line, reading: c.reading}
	c.lines[child.path] = line
	// A long text counts as many values, or aliases of it could fill the memory.
	if c.values += 1 + (len(child.path)+len(node.Value))/64; c.values > MaxValues {
		return child, child.failf("with its aliases expanded, the file has more than %d values", MaxValues)
	}
	if !strings.HasPrefix(node.ShortTag(), "!!") {
		return child, child.failf("a value that starts with ! is a YAML tag; put text in quotes")
	}
	return child, nil
}

func (c cursor) text() (string, error) {
	switch {
	case isNull(c.node):
		return "", c.failf("has no value")
	case c.node.Kind != yaml.ScalarNode:
		return "", c.failf("must be a single value, not a list or a mapping")
	}
	return c.node.Value, nil
}

func (c cursor) items() ([]cursor, error) {
	if c.node.Kind != yaml.SequenceNode && !isNull(c.node) {
		return nil, c.failf("must be a list: [a, b], or lines that start with \"- \"")
	}
	items := make([]cursor, len(c.node.Content))
	for i, node := range c.node.Content {
		var err error
		if items[i], err = c.child(strconv.Itoa(i), node.Line, node); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// entries lists a mapping's values in order, with each key as spell gives it and << merged in.
func (c cursor) entries(spell func(string) string) ([]cursor, error) {
	return c.mergedEntries(spell, 0)
}

func (c cursor) mergedEntries(spell func(string) string, depth int) ([]cursor, error) {
	const deepestMerge = 20
	if depth > deepestMerge {
		return nil, c.failf("<< is nested more than %d deep", deepestMerge)
	}
	if c.node.Kind != yaml.MappingNode && !isNull(c.node) {
		return nil, c.failf("must be a mapping: \"key: value\" pairs, with a space after each colon")
	}
	var entries, merged []cursor
	seen := map[string]int{}
	if err := c.checkPunctuation(); err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(c.node.Content, 2) {
		key := pair[0]
		entry, err := c.child(spell(key.Value), key.Line, pair[1])
		first, repeated := seen[entry.key]
		switch {
		case err != nil:
			return nil, err
		case key.Kind != yaml.ScalarNode:
			return nil, c.failf("a key must be a plain word")
		case repeated:
			return nil, entry.failf("duplicate key; it is already set on line %d", first)
		case key.ShortTag() == "!!merge":
			if merged, err = c.merge(entry, spell, depth); err != nil {
				return nil, err
			}
		default:
			entries = append(entries, entry)
		}
		seen[entry.key] = key.Line
	}
	for _, entry := range merged {
		if _, overridden := seen[entry.key]; !overridden {
			entries, seen[entry.key] = append(entries, entry), entry.line
		}
		c.lines[entry.path] = seen[entry.key]
	}
	return entries, nil
}

// checkPunctuation catches the slips that YAML reads as a key with no value. It does not repeat such
// a key in full, since it may be a password or the end of one.
func (c cursor) checkPunctuation() error {
	content := c.node.Content
	for i := 0; i < len(content); i += 2 {
		key := content[i]
		if c.line = key.Line; !isNull(content[i+1]) || content[i+1].Value != "" {
			continue
		}
		afterValue := i > 0 && c.node.Style&yaml.FlowStyle != 0 && content[i-1].Kind == yaml.ScalarNode && !isNull(content[i-1])
		if end := strings.IndexAny(key.Value, ":= "); end >= 0 {
			return c.failf("write %q, then a colon and a space, then its value", key.Value[:end])
		} else if afterValue {
			return c.failf("what follows the value of %q has no value itself; put a list in [ ], and text with a comma in quotes", content[i-2].Value)
		}
	}
	return nil
}

// merge lists the entries that a << key brings, the strongest first.
func (c cursor) merge(from cursor, spell func(string) string, depth int) (merged []cursor, err error) {
	sources := []cursor{from}
	if from.node.Kind == yaml.SequenceNode {
		if sources, err = from.items(); err != nil {
			return nil, err
		}
	}
	for _, source := range sources {
		source.path = c.path
		entries, err := source.mergedEntries(spell, depth+1)
		if err != nil {
			return nil, err
		}
		merged = append(merged, entries...)
	}
	return merged, nil
}
