package scenarios

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Marshal writes the scenario as a short file. Secrets become labels that keep which are equal.
// Comments are keyed by path; the empty path heads the file.
func (s *Scenario) Marshal(comments map[string]string) []byte {
	return marshal(scenarioForm.write(&writer{}, s), comments)
}

func marshal(root *yaml.Node, comments map[string]string) []byte {
	layOut(root, "", comments)
	var out bytes.Buffer
	for line := range strings.Lines(comments[""]) {
		out.WriteString(strings.TrimSpace("# "+commentText(line)) + "\n")
	}
	return append(out.Bytes(), encode(root)...)
}

func encode(root *yaml.Node) []byte {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		panic(err) // every node is one that the encoder takes, and a buffer cannot fail
	}
	return out.Bytes()
}

// writer holds what the forms need to know while they write.
type writer struct {
	verbatim bool // for Set: spell every shorthand out
	secrets  bool // keep the passwords
	labels   Labels
}

// textNode is written in quotes if it would pass for a number or the like.
func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\uFFFD")}
}

// plainNode is written bare unless that would change what is read.
func plainNode(text string) *yaml.Node {
	node := textNode(text)
	if bare := (&yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}); !isNull(bare) {
		return bare
	}
	return node
}

func numberNode[T int | int64 | uint64](n T) *yaml.Node { return plainNode(fmt.Sprint(n)) }

// layOut attaches the comments, and puts on one line what is short. It returns the width of the node
// on one line, and whether there is a comment inside it.
func layOut(node *yaml.Node, path string, comments map[string]string) (width int, commented bool) {
	const widestLine = 72
	if node.Kind == yaml.ScalarNode {
		if strings.ContainsFunc(node.Value, func(r rune) bool { return !strconv.IsPrint(r) }) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return len(node.Value), false
	}
	for i, child := range node.Content {
		holder, name := child, strconv.Itoa(i)
		if node.Kind == yaml.MappingNode {
			if i%2 == 0 {
				width += len(child.Value) + len(": ")
				continue
			}
			holder, name = node.Content[i-1], node.Content[i-1].Value
		}
		childPath := joinPath(path, name)
		childWidth, inside := layOut(child, childPath, comments)
		comment := commentText(comments[childPath])
		if comment != "" && (child.Kind == yaml.ScalarNode || child.Style == yaml.FlowStyle) {
			child.LineComment = "# " + comment
		} else if comment != "" {
			holder.HeadComment = "# " + comment
		}
		width, commented = width+childWidth+len(", "), commented || inside || comment != ""
	}
	holds := func(kind yaml.Kind) bool {
		return slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return child.Kind == kind })
	}
	isStep := strings.HasPrefix(path, "steps.")
	isTable := holds(yaml.MappingNode) || path == "" || path == "hosts" || path == "zones"
	if !commented && (isStep || !isTable && (width <= widestLine || node.Kind == yaml.SequenceNode)) {
		node.Style = yaml.FlowStyle
	}
	return width, commented
}

// commentText keeps a comment on its line.
func commentText(text string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, text), " ")
}
