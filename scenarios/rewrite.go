package scenarios

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Rewrite changes the text of a scenario file as little as it can, so that it holds s. Unlike Marshal, it
// keeps passwords. If the change is to something that an alias shares, the file is laid out anew with its
// aliases spelled out, and keptLayout is false.
func (s *Scenario) Rewrite(data []byte) (changed []byte, keptLayout bool, err error) {
	body, hasBOM := bytes.CutPrefix(data, []byte("\uFEFF"))
	file := newFileText(body)
	given, err := parseYAML(file.data)
	if err != nil {
		return nil, false, err
	}
	var old Scenario
	if err := scenarioForm.read(newCursor(given, map[string]int{}), &old); err != nil {
		return nil, false, err
	}
	was, wanted := old.tree(), s.tree()
	if sameTree(was, wanted) {
		return data, true, nil
	}
	// A step may be written in a way that has other keys than its tree. Then it is replaced as a whole.
	for _, depth := range []int{math.MaxInt, 2, 1} {
		p := patcher{fileText: file}
		p.patch(item{value: given}, was, wanted, depth)
		changed = p.result()
		if read, err := Parse("", changed); err == nil && sameTree(read.tree(), wanted) {
			keptLayout = true
			break
		}
	}
	if !keptLayout {
		comments := map[string]string{"": headComment(file.data)}
		gatherComments(given, "", comments)
		changed = marshal(s.tree(), comments)
	}
	if bytes.Contains(body, []byte("\r\n")) {
		changed = bytes.ReplaceAll(changed, []byte("\n"), []byte("\r\n"))
	}
	if hasBOM {
		changed = append([]byte("\uFEFF"), changed...)
	}
	return changed, keptLayout, nil
}

// tree is the scenario as Marshal would write it, but with its passwords.
func (s *Scenario) tree() *yaml.Node { return scenarioForm.write(&writer{secrets: true}, s) }

func sameTree(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameTree)
}

// patcher carries the difference between two trees over to the text that the first was read from.
type patcher struct {
	*fileText
	splices []splice
}

type splice struct {
	from, to int
	text     string
}

func (p *patcher) splice(from, to int, text string) {
	p.splices = append(p.splices, splice{from, to, text})
}

func (p *patcher) result() (out []byte) {
	slices.SortStableFunc(p.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	done := 0
	for _, s := range p.splices {
		out, done = append(append(out, p.data[done:max(done, s.from)]...), s.text...), max(done, s.to)
	}
	return append(out, p.data[done:]...)
}

// patch makes an item of the file, which stood for was, stand for wanted. It goes down so many levels.
func (p *patcher) patch(given item, was, wanted *yaml.Node, depth int) {
	alike := depth > 0 && given.value.Kind == was.Kind && was.Kind == wanted.Kind
	switch {
	case sameTree(was, wanted):
	case alike && was.Kind == yaml.MappingNode:
		p.patchMapping(given, was, wanted, depth)
	case alike && was.Kind == yaml.SequenceNode && len(given.value.Content) == len(was.Content) && len(was.Content) > 0:
		p.patchList(given.value, was, wanted, depth)
	default:
		p.replace(given, wanted)
	}
}

func (p *patcher) patchMapping(mapping item, was, wanted *yaml.Node, depth int) {
	items := itemsOf(mapping.value)
	find := func(key *yaml.Node) int {
		if i := keyIndex(mapping.value, key.Value); i >= 0 {
			return i / 2
		}
		return slices.IndexFunc(items, func(it item) bool { return spelledAs([]string{key.Value}, it.key.Value) == key.Value })
	}
	changes := listChanges{dropped: make([]bool, len(items)), added: map[int][]item{}}
	for _, old := range itemsOf(was) {
		switch i := find(old.key); {
		case i < 0 || keyIndex(wanted, old.key.Value) >= 0:
		case isBlock(items[i].value) && items[i].value.Kind == yaml.SequenceNode && old.key.Value == "steps": // the next step goes here
			p.patch(items[i], old.value, &yaml.Node{Kind: yaml.SequenceNode}, depth-1)
		default:
			changes.dropped[i] = true
		}
	}
	previous := -1
	for _, entry := range itemsOf(wanted) {
		i, old := find(entry.key), keyIndex(was, entry.key.Value)
		switch {
		case i >= 0 && old >= 0:
			p.patch(items[i], was.Content[old+1], entry.value, depth-1)
		case i >= 0: // it spelled out a default
			p.replace(items[i], entry.value)
		case old >= 0 && sameTree(was.Content[old+1], entry.value): // implied, or merged in
		case mapping.key == nil: // the file and a step have an order of their own
			changes.added[previous] = append(changes.added[previous], entry)
		default:
			changes.added[len(items)-1] = append(changes.added[len(items)-1], entry)
		}
		if i >= 0 {
			previous = i
		}
	}
	p.change(mapping.value, changes)
}

func (p *patcher) patchList(list, was, wanted *yaml.Node, depth int) {
	items, olds, news := itemsOf(list), was.Content, wanted.Content
	changes := listChanges{dropped: make([]bool, len(items)), added: map[int][]item{}}
	first := 0
	for first < min(len(olds), len(news)) && sameTree(olds[first], news[first]) {
		first++
	}
	for first < min(len(olds), len(news)) && sameTree(olds[len(olds)-1], news[len(news)-1]) {
		olds, news = olds[:len(olds)-1], news[:len(news)-1]
	}
	for i, j := first, first; i < len(olds) || j < len(news); {
		switch surplus := (len(olds) - i) - (len(news) - j); {
		case surplus == 0 || i < len(olds) && j < len(news) && beginAlike(olds[i], news[j]):
			p.patch(items[i], olds[i], news[j], depth-1)
			i, j = i+1, j+1
		case surplus > 0:
			changes.dropped[i] = true
			i++
		default:
			changes.added[i-1] = append(changes.added[i-1], item{value: news[j]})
			j++
		}
	}
	p.change(list, changes)
}

// beginAlike guesses whether b is what has become of a, as when two steps have one time and action.
func beginAlike(a, b *yaml.Node) bool {
	const compared = 3
	return a.Kind == b.Kind && a.Value == b.Value &&
		slices.EqualFunc(a.Content[:min(compared, len(a.Content))], b.Content[:min(compared, len(b.Content))], sameTree)
}

func (p *patcher) replace(given item, wanted *yaml.Node) {
	from, to := p.start(given.value), p.itemEnd(given)
	switch empty := isAbsent(given.value); {
	case given.key == nil || !empty && !isBlock(given.value) && !isTable(wanted):
		p.splice(from, to, oneLineOf(wanted))
	case isTable(wanted) && p.startsLine(p.start(given.key)):
		p.splice(p.end(given.key), to, ":")
		p.splice(p.nextLine(to), p.nextLine(to), rowsOf(wanted, given.key.Column+1))
	default:
		p.splice(p.end(given.key), to, ": "+oneLineOf(wanted))
	}
}

// listChanges says which items of a list or mapping go, and which come after each index.
type listChanges struct {
	dropped []bool
	added   map[int][]item
}

func (p *patcher) change(collection *yaml.Node, changes listChanges) {
	if isBlock(collection) {
		p.changeLines(collection, changes)
		return
	}
	items, firstKept := itemsOf(collection), slices.Index(changes.dropped, false)
	var leading []string
	for i := -1; i < len(items); i++ {
		if i >= 0 && changes.dropped[i] && firstKept >= 0 {
			if i < firstKept {
				p.splice(p.itemStart(items[i]), p.itemStart(items[i+1]), "")
			} else {
				p.splice(p.itemEnd(items[i-1]), p.itemEnd(items[i]), "")
			}
		}
		for _, added := range changes.added[i] {
			if firstKept < 0 || i < firstKept {
				leading = append(leading, added.oneLine())
			} else {
				p.splice(p.itemEnd(items[i]), p.itemEnd(items[i]), ", "+added.oneLine())
			}
		}
	}
	if firstKept < 0 {
		p.splice(p.start(collection)+1, p.end(collection)-1, strings.Join(leading, ", "))
	} else if len(leading) > 0 {
		p.splice(p.itemStart(items[firstKept]), p.itemStart(items[firstKept]), strings.Join(leading, ", ")+", ")
	}
}

func (p *patcher) changeLines(collection *yaml.Node, changes listChanges) {
	items := itemsOf(collection)
	first := p.itemStart(items[0])
	indent, at := first-p.lineStart(first), p.lineStart(first)
	if collection.Kind == yaml.SequenceNode {
		indent, at = p.indentAt(first), p.aboveComments(at)
	}
	for i := -1; i < len(items); i++ {
		if i >= 0 {
			at = p.nextLine(p.itemEnd(items[i]))
		}
		if i >= 0 && changes.dropped[i] {
			p.splice(p.lineStart(p.itemStart(items[i])), at, "")
		}
		for _, added := range changes.added[i] {
			p.splice(at, at, added.lines(indent))
		}
	}
}

// isTable reports whether a value reads best with a line for each of its items.
func isTable(node *yaml.Node) bool {
	return slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return child.Kind == yaml.MappingNode })
}

func rowsOf(table *yaml.Node, indent int) string {
	var rows strings.Builder
	for _, row := range itemsOf(table) {
		rows.WriteString(row.lines(indent))
	}
	return rows.String()
}

func (it item) lines(indent int) string {
	margin := strings.Repeat(" ", indent)
	switch {
	case it.key == nil:
		return margin + "- " + it.oneLine() + "\n"
	case isTable(it.value):
		return margin + oneLineOf(it.key) + ":\n" + rowsOf(it.value, indent+2)
	}
	return margin + it.oneLine() + "\n"
}

func (it item) oneLine() string {
	if it.key == nil {
		return oneLineOf(it.value)
	}
	return oneLineOf(it.key) + ": " + oneLineOf(it.value)
}

// oneLineOf writes a value so that it may stand anywhere, also within brackets.
func oneLineOf(node *yaml.Node) string {
	list := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	layOut(list, "", nil)
	list.Style = yaml.FlowStyle
	line := bytes.TrimSpace(encode(list))
	return string(line[1 : len(line)-1])
}

func headComment(data []byte) string {
	var comment strings.Builder
	for line := range strings.Lines(string(data)) {
		words, isComment := strings.CutPrefix(line, "#")
		if !isComment {
			break
		}
		comment.WriteString(strings.TrimPrefix(words, " "))
	}
	return comment.String()
}

// gatherComments keys the comments of a file by path, as Marshal takes them.
func gatherComments(node *yaml.Node, path string, comments map[string]string) {
	for i, it := range itemsOf(node) {
		name, texts := strconv.Itoa(i), []string{it.value.HeadComment, it.value.LineComment, it.value.FootComment}
		if it.key != nil {
			name, texts = it.key.Value, append(texts, it.key.LineComment, it.key.FootComment)
			if path != "" || i > 0 {
				texts = slices.Insert(texts, 0, it.key.HeadComment)
			}
		}
		words := slices.DeleteFunc(strings.Fields(strings.Join(texts, " ")), func(word string) bool { return word == "#" })
		comments[joinPath(path, name)] = strings.Join(words, " ")
		gatherComments(it.value, joinPath(path, name), comments)
	}
}
