// Package course makes the playground's lessons from docs/course.md. It is used when the page is written, so
// neither it nor its Markdown library is part of the WebAssembly.
//
// Each heading of level 2 begins a lesson, and each of level 3 an exercise. An HTML comment on lines of its
// own is a cue in YAML, which the manual's reader does not see. A quotation is a hint.
package course

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/sentsim/sentsim/internal/playground"
)

type course struct {
	source  []byte
	lessons []*lesson
	files   map[string]string // the scenarios that the manual prints, by name
	cues    map[ast.Node]*cue
}

type lesson struct {
	part
	Number    int
	Scenes    []*scene // the lesson opens on the first
	Exercises []*exercise
}

// part is a heading, and the blocks under it that the page shows.
type part struct {
	Title, Blocks []ast.Node
}

type exercise struct {
	part
	playground.Exercise
	ID       string
	Scene    *scene
	solution []playground.Edit
}

var (
	markdown = goldmark.New(goldmark.WithExtensions(extension.Table))
	fileName = regexp.MustCompile(`^# (\S+\.yaml)\n`)
)

func parse(source string) (*course, error) {
	c := &course{source: []byte(strings.ReplaceAll(source, "\r\n", "\n")), files: map[string]string{}, cues: map[ast.Node]*cue{}}
	document := markdown.Parser().Parse(text.NewReader(c.source))
	for _, block := range all[*ast.FencedCodeBlock](document) {
		content := string(block.Lines().Value(c.source))
		if named := fileName.FindStringSubmatch(content); named != nil {
			c.files[named[1]] = strings.TrimPrefix(content, named[0])
		}
	}
	var l *lesson
	var e *exercise
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		heading, _ := block.(*ast.Heading)
		switch {
		case heading != nil && heading.Level == 2:
			l, e = &lesson{part: part{Title: children(heading)}, Number: len(c.lessons) + 1}, nil
			c.lessons = append(c.lessons, l)
		case l == nil || c.isForManual(block):
		case heading != nil:
			e = &exercise{part: part{Title: children(heading)}}
			l.Exercises = append(l.Exercises, e)
		default:
			if err := c.add(block, l, e); err != nil {
				return nil, err
			}
		}
	}
	for _, l := range c.lessons {
		if len(l.Scenes) == 0 {
			return nil, fmt.Errorf("lesson %d opens no scenario", l.Number)
		}
	}
	return c, nil
}

// isForManual reports whether a block is of no use in the page: it is code, or speaks of a command, a flag or another page.
func (c *course) isForManual(block ast.Node) bool {
	for _, code := range all[*ast.CodeSpan](block) {
		if words := c.words(code); strings.HasPrefix(words, "sentsim ") || strings.HasPrefix(words, "--") {
			return true
		}
	}
	return block.Kind() == ast.KindFencedCodeBlock || len(all[*ast.Link](block)) > 0
}

// add puts a block into the exercise or, if there is none yet, the lesson, and follows its cues.
func (c *course) add(block ast.Node, l *lesson, e *exercise) error {
	if e != nil {
		e.Blocks = append(e.Blocks, block)
	} else {
		l.Blocks = append(l.Blocks, block)
	}
	for _, comment := range all[*ast.HTMLBlock](block) {
		q, err := readCue(comment, c.source)
		if err == nil {
			c.cues[comment] = q
			err = c.follow(q, l, e)
		}
		if err != nil {
			line := 1 + strings.Count(string(c.source[:comment.Lines().At(0).Start]), "\n")
			return fmt.Errorf("course.md:%d: %w", line, err)
		}
	}
	return nil
}

func (c *course) follow(q *cue, l *lesson, e *exercise) (err error) {
	switch {
	case (e != nil) != (q.Exercise != "" || q.Goal != ""):
		return errors.New("an exercise and its goals, and no other cue, belong under a heading of level 3")
	case q.Goal != "":
		e.Goals = append(e.Goals, playground.Goal{Expect: string(q.Goal), Why: q.Why})
		return nil
	}
	before := ""
	if len(l.Scenes) > 0 {
		before = l.Scenes[len(l.Scenes)-1].Text
	}
	if e != nil { // what the scenario says of itself would not hold for the learner's
		q.Do = append(q.Do, playground.Edit{Set: &playground.Set{Path: "name", Value: "exercise"}}, playground.Edit{Set: &playground.Set{Path: "description", Value: "null"}})
	}
	if q.scene, err = q.stage(before, c.files); err != nil {
		return err
	}
	if e == nil {
		l.Scenes = append(l.Scenes, q.scene)
	} else {
		e.ID, e.Scene, e.solution = q.Exercise, q.scene, q.Solution
		e.Start, e.MayChange, e.MayAdd = q.scene.Text, q.MayChange, q.MayAdd
	}
	return nil
}

// words gives the text in a node, without its markup.
func (c *course) words(node ast.Node) string {
	var words strings.Builder
	for _, piece := range all[*ast.Text](node) {
		if words.Write(piece.Value(c.source)); piece.SoftLineBreak() {
			words.WriteByte(' ')
		}
	}
	return words.String()
}

func children(parent ast.Node) (nodes []ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		nodes = append(nodes, node)
	}
	return nodes
}

// all finds the nodes of a type in a tree, its root included.
func all[T ast.Node](root ast.Node) (found []T) {
	if node, ok := root.(T); ok {
		found = append(found, node)
	}
	for _, child := range children(root) {
		found = append(found, all[T](child)...)
	}
	return found
}
