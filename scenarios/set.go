package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var bracketsAsDots = strings.NewReplacer("[", ".", "]", "")

// Set changes one setting by its path in the file, such as sentinel.quorum, nodes.r1.replica-priority,
// network.latency or steps.0.at. The value is YAML; null removes the setting. The index after a
// list's last item adds one. After an error the scenario is as it was. Resolve checks the result.
func (s *Scenario) Set(path, value string) error {
	if strings.ContainsAny(path, " \t:") { // the rest may be a password with an = in it
		return faultAt(path[:strings.IndexAny(path, " \t:")], "an = must follow the path, and then the value")
	}
	parts := s.source.followBetween(strings.Split(bracketsAsDots.Replace(path), "."))
	if slices.Contains(parts, "") {
		return faultAt(path, "not a path; write one such as sentinel.quorum")
	}
	node, err := parseValue(path, value)
	if err != nil {
		return within(path, err)
	}
	root := scenarioForm.write(&writer{verbatim: true, secrets: true}, s)
	spelled, err := put(root, "", parts, node)
	if err != nil {
		return within(path, err)
	}
	changed := Scenario{source: &source{}}
	if err := scenarioForm.read(newCursor(root, map[string]int{}), &changed); err != nil {
		if fault, ok := errors.AsType[*Error](err); ok {
			fault.Line = 0
		}
		return s.withLikelyPath(parts, err)
	}
	if s.source != nil {
		*changed.source = *s.source
	}
	if node == nil && strings.Trim(parts[len(parts)-1], "0123456789") == "" { // the later items have moved up
		spelled = spelled[:max(0, strings.LastIndexByte(spelled, '.'))]
	}
	changed.source.changed = append(slices.Clip(changed.source.changed), spelled)
	*s = changed
	return nil
}

// SamePath reports whether two paths for Set differ only in spelling.
func SamePath(a, b string) bool {
	parts := func(path string) []string { return strings.Split(bracketsAsDots.Replace(path), ".") }
	return slices.EqualFunc(parts(a), parts(b), func(a, b string) bool { return canonicalName(a) == canonicalName(b) })
}

// withLikelyPath gives the whole path in place of an error, for a path that lacks its first part.
func (s *Scenario) withLikelyPath(parts []string, err error) error {
	first, section := canonicalName(parts[0]), ""
	if _, isKey := scenarioForm.schema.Properties[first]; isKey {
		return err
	}
	for _, name := range []string{"cluster", "network", "expect"} {
		if _, isKey := scenarioForm.schema.Properties[name].Properties[first]; isKey {
			section = name
		}
	}
	if plan, unresolved := s.Resolve(); unresolved == nil && slices.ContainsFunc(plan.Nodes, func(n Node) bool { return n.Name == parts[0] }) {
		section = "nodes"
	}
	if section == "" {
		return err
	}
	return fmt.Errorf("unknown key %q; did you mean %s.%s?", parts[0], section, strings.Join(parts, "."))
}

// followBetween leads a path into a network step that the file wrote with between to the link that it became.
func (s *source) followBetween(parts []string) []string {
	if s == nil || len(parts) != 4 || parts[0] != "steps" || parts[2] != "network" {
		return parts
	}
	step := "steps." + parts[1]
	if s.lines[step+".between"]+s.lines[step+".network.between"] == 0 || s.isChanged(step+".network") {
		return parts
	}
	return slices.Insert(parts, 3, "links", "0")
}

// parseValue returns nil for null. A password is taken as it stands, unless it is in quotes.
func parseValue(path, value string) (*yaml.Node, error) {
	if value == "null" {
		return nil, nil
	}
	node, err := parseYAML([]byte(value))
	quoted := err == nil && node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	isOneUser := lastName(path) == "user" && strings.IndexAny(strings.TrimSpace(value), "[{") != 0
	if strings.TrimSpace(value) == "" || (isPassword(path) || isOneUser) && !quoted {
		return textNode(value), nil
	}
	if err != nil {
		return nil, errors.New("the value is not valid YAML; put text in quotes")
	}
	return node, nil
}

// put stores a value under a node that stands at a path, and returns the path as a file spells it.
func put(node *yaml.Node, at string, parts []string, value *yaml.Node) (string, error) {
	var index, width int
	switch node.Kind {
	case yaml.MappingNode:
		var name string
		name, parts = nextKey(node, at, parts, value != nil && value.Kind == yaml.MappingNode)
		if index = keyIndex(node, name); index < 0 && value == nil {
			return "", errors.New("is not set, so there is nothing to remove")
		} else if index < 0 {
			index, node.Content = len(node.Content), append(node.Content, textNode(name), emptyFor(parts))
		}
		at, width = joinPath(at, name), 2
	case yaml.SequenceNode:
		var err error
		if index, err = strconv.Atoi(parts[0]); err != nil || index < 0 || index > len(node.Content) || index == len(node.Content) && value == nil {
			return "", fmt.Errorf("%s is a list of %d, numbered from 0", at, len(node.Content))
		}
		if parts = parts[1:]; index == len(node.Content) {
			node.Content = append(node.Content, emptyFor(parts))
		}
		at, width = joinPath(at, strconv.Itoa(index)), 1
	default:
		return "", fmt.Errorf("%s is a single value, with no parts", at)
	}
	switch slot := &node.Content[index+width-1]; {
	case len(parts) > 0:
		return put(*slot, at, parts, value)
	case value == nil:
		node.Content = slices.Delete(node.Content, index, index+width)
	default:
		*slot = value
	}
	return at, nil
}

// nextKey takes a key off a path. The user's own names keep their spelling, and may hold dots.
func nextKey(mapping *yaml.Node, at string, parts []string, setsMapping bool) (name string, rest []string) {
	last := at[strings.LastIndexByte(at, '.')+1:]
	if !slices.Contains([]string{"nodes", "overrides", "groups", "hosts", "zones", "clients", "workloads"}, last) {
		var keys []string
		for pair := range slices.Chunk(mapping.Content, 2) {
			keys = append(keys, pair[0].Value)
		}
		return spelledAs(keys, parts[0]), parts[1:]
	}
	length := 1
	switch {
	case last == "hosts" || last == "zones" || setsMapping && (last == "nodes" || last == "overrides"):
		length = len(parts)
	case last == "nodes" || last == "overrides":
		length = max(1, len(parts)-1)
	}
	for n := len(parts); n > 0; n-- {
		if keyIndex(mapping, strings.Join(parts[:n], ".")) >= 0 {
			length = n
			break
		}
	}
	return strings.Join(parts[:length], "."), parts[length:]
}

func keyIndex(mapping *yaml.Node, name string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return i
		}
	}
	return -1
}

// emptyFor returns a new list or mapping for the rest of a path to go into.
func emptyFor(parts []string) *yaml.Node {
	if len(parts) > 0 && strings.Trim(parts[0], "0123456789") == "" {
		return &yaml.Node{Kind: yaml.SequenceNode}
	}
	return &yaml.Node{Kind: yaml.MappingNode}
}
