package course

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/sentsim/sentsim/docs"
	"github.com/sentsim/sentsim/reports/html"
)

//go:embed page.html
var layout string

var lessons = sync.OnceValues(func() (template.HTML, error) {
	c, err := parse(docs.Course)
	if err != nil {
		return "", err
	}
	return c.html()
})

// WritePlayground writes the playground's page with the course in it.
func WritePlayground(w io.Writer, page html.Playground) (err error) {
	if page.Course, err = lessons(); err != nil {
		return err
	}
	return html.WritePlayground(w, page)
}

// pageRenderer draws Markdown as goldmark does, but for cues and hints.
type pageRenderer struct {
	*course
	layout *template.Template
	others renderer.Renderer
}

func (c *course) html() (_ template.HTML, err error) {
	r := &pageRenderer{course: c}
	r.others = goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(r, 1)))).Renderer()
	r.layout, err = template.New("course").Funcs(template.FuncMap{"markdown": r.markdown, "json": asJSON, "join": strings.Join}).Parse(layout)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = r.layout.Execute(&out, c.lessons)
	return template.HTML(out.String()), err
}

func (r *pageRenderer) markdown(nodes []ast.Node) (template.HTML, error) {
	var out strings.Builder
	for _, node := range nodes {
		if err := r.others.Render(&out, r.source, node); err != nil {
			return "", err
		}
	}
	return template.HTML(out.String()), nil
}

func (r *pageRenderer) RegisterFuncs(kinds renderer.NodeRendererFuncRegisterer) {
	drawWith := func(kind ast.NodeKind, name string, data func(ast.Node) any) {
		kinds.Register(kind, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			return ast.WalkSkipChildren, r.layout.ExecuteTemplate(w, name, data(node))
		})
	}
	drawWith(ast.KindBlockquote, "hint", func(node ast.Node) any { return children(node) })
	drawWith(ast.KindHTMLBlock, "cue", func(node ast.Node) any { return viewOf(r.cues[node]) })
}

type cueView struct {
	IsGoal   bool
	Scene    *scene   // nil for an exercise, whose own button opens it
	Settings []string // those that the learner is to change
	Acts     bool     // the scene differs from the one before by more than the cursor
}

func viewOf(q *cue) cueView {
	view := cueView{IsGoal: q.Goal != "", Acts: q.Open == "" && len(q.Do) > 0}
	if q.Exercise == "" {
		view.Scene = q.scene
	}
	for _, edit := range q.Do {
		if edit.Set != nil && view.Acts {
			view.Settings = append(view.Settings, edit.Set.Path)
		}
	}
	return view
}

func asJSON(value any) (string, error) {
	data, err := json.Marshal(value)
	return string(data), err
}
