package scenarios

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// fileText finds where the nodes of a document stand in its text. The YAML library gives only their starts.
// What it gets wrong in an odd file does no harm: Rewrite reads its result again.
type fileText struct {
	data  []byte // with LF at the end of each line
	lines []int  // where each starts
	ascii bool   // so that a column is an offset
}

func newFileText(data []byte) *fileText {
	f := &fileText{data: bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))}
	if !bytes.HasSuffix(f.data, []byte("\n")) {
		f.data = append(f.data, '\n')
	}
	f.ascii = utf8.RuneCount(f.data) == len(f.data)
	for at := 0; at < len(f.data); at = f.nextLine(at) {
		f.lines = append(f.lines, at)
	}
	return f
}

// item is an entry of a mapping or, with no key, an item of a list.
type item struct{ key, value *yaml.Node }

func itemsOf(node *yaml.Node) (items []item) {
	if node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			items = append(items, item{pair[0], pair[1]})
		}
		return items
	}
	for _, child := range node.Content {
		items = append(items, item{value: child})
	}
	return items
}

func isBlock(node *yaml.Node) bool { return len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0 }

// isAbsent reports whether nothing follows a key.
func isAbsent(node *yaml.Node) bool { return isNull(node) && node.Value == "" }

func (f *fileText) itemStart(it item) int {
	if it.key != nil {
		return f.position(it.key)
	}
	return f.position(it.value)
}

func (f *fileText) itemEnd(it item) int {
	if it.key != nil && isAbsent(it.value) {
		return min(f.skip(f.end(it.key), " ")+len(":"), f.last())
	}
	return f.end(it.value)
}

// last is the final line end. No offset in a line is past it.
func (f *fileText) last() int { return len(f.data) - 1 }

func (f *fileText) position(node *yaml.Node) int {
	at := f.lines[min(max(node.Line, 1), len(f.lines))-1]
	if f.ascii {
		return min(at+node.Column-1, f.last())
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(f.data[at:])
		at += size
	}
	return min(at, f.last())
}

// start is where a value begins, after its anchor.
func (f *fileText) start(node *yaml.Node) int {
	at := f.position(node)
	if node.Anchor != "" {
		at = f.skip(at+len("&")+len(node.Anchor), " \t\n")
	}
	return at
}

func (f *fileText) end(node *yaml.Node) int {
	at := f.start(node)
	switch items := itemsOf(node); {
	case node.Kind == yaml.AliasNode:
		at += len("*") + len(node.Value)
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		at = f.afterQuotes(at)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = f.afterWords(f.nextLine(at), node.Value)
	case node.Kind == yaml.ScalarNode:
		at = f.afterWords(at, node.Value)
	case isBlock(node):
		at = f.itemEnd(items[len(items)-1])
	default:
		if at++; len(items) > 0 {
			at = f.itemEnd(items[len(items)-1])
		}
		for at = f.skip(at, " \t\n,"); f.data[at] == '#'; {
			at = f.skip(f.nextLine(at), " \t\n,")
		}
		at++
	}
	return min(at, f.last())
}

func (f *fileText) afterQuotes(start int) int {
	quote := f.data[start]
	for at := start + 1; at < f.last(); at++ {
		switch c := f.data[at]; {
		case quote == '"' && c == '\\', quote == '\'' && c == quote && f.data[at+1] == quote:
			at++
		case c == quote:
			return at + 1
		}
	}
	return f.last()
}

// afterWords passes over text that has no escapes, but may be folded over several lines.
func (f *fileText) afterWords(at int, text string) int {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
		at = f.skip(at, " \t\n") + len(word)
	}
	return at
}

func (f *fileText) skip(at int, these string) int {
	for at < f.last() && strings.IndexByte(these, f.data[at]) >= 0 {
		at++
	}
	return min(at, f.last())
}

func (f *fileText) lineStart(at int) int { return bytes.LastIndexByte(f.data[:at], '\n') + 1 }

func (f *fileText) nextLine(at int) int { return at + bytes.IndexByte(f.data[at:], '\n') + 1 }

func (f *fileText) indentAt(at int) int { return f.skip(f.lineStart(at), " ") - f.lineStart(at) }

func (f *fileText) startsLine(at int) bool { return f.skip(f.lineStart(at), " ") == at }

// aboveComments goes from the start of a line to that of the comments which belong to it.
func (f *fileText) aboveComments(line int) int {
	for line > 0 && f.data[f.skip(f.lineStart(line-1), " ")] == '#' {
		line = f.lineStart(line - 1)
	}
	return line
}
