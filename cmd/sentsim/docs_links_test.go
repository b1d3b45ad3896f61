package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// manualPage is what the tests need of a Markdown file.
type manualPage struct {
	source         string
	links, anchors []string
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// readManual reads the README, the changelog and the manual, by their paths.
func readManual(t *testing.T) map[string]manualPage {
	pages := map[string]manualPage{}
	for _, path := range manualPaths(t) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		page := manualPage{source: string(source)}
		document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
		if err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			switch node := node.(type) {
			case *ast.Link:
				page.links = append(page.links, string(node.Destination))
			case *ast.Image:
				page.links = append(page.links, string(node.Destination))
			case *ast.Heading: // by GitHub's rule
				words := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
				page.anchors = append(page.anchors, strings.ReplaceAll(words, " ", "-"))
			}
			return ast.WalkContinue, nil
		}); err != nil {
			t.Fatal(err)
		}
		pages[path] = page
	}
	return pages
}

func TestDocLinksLeadSomewhere(t *testing.T) {
	pages := readManual(t)
	readme := pages[filepath.Join(repository, "README.md")]
	for path, page := range pages {
		if filepath.Base(filepath.Dir(path)) == "docs" && !slices.Contains(readme.links, "docs/"+filepath.Base(path)) {
			t.Errorf("the README does not list %s", path)
		}
		for _, link := range page.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(pages[target].anchors, anchor) {
				t.Errorf("%s: the link to %s leads nowhere", path, link)
			}
		}
	}
}

var (
	shownCall = regexp.MustCompile("(?m)(?:^|`|\\$ |\\| )sentsim ([a-z]+)([^`|#\n]*)")
	shownFlag = regexp.MustCompile(` --([a-z][a-z-]*)`)
)

// TestDocs runs only the commands whose output is shown. This covers the others.
func TestDocCommandsUseFlagsThatExist(t *testing.T) {
	root := newRootCommand()
	for path, page := range readManual(t) {
		for _, call := range shownCall.FindAllStringSubmatch(page.source, -1) {
			cmd, _, err := root.Find(call[1:2])
			if err != nil { // a sentence, such as "sentsim creates..."
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, flag := range shownFlag.FindAllStringSubmatch(call[2], -1) {
				if cmd.Flags().Lookup(flag[1]) == nil {
					t.Errorf("%s: %s has no --%s", path, cmd.Name(), flag[1])
				}
			}
		}
	}
}

// The figures in fidelity.md are generated, and the README repeats two of them.
func TestDocHeadlinesAreTheGeneratedOnes(t *testing.T) {
	pages := readManual(t)
	for _, figure := range []string{`\d+ of \d+ recordings`, `typically \d+ ms`} {
		want := regexp.MustCompile(figure).FindString(pages[filepath.Join(repository, "docs", "fidelity.md")].source)
		if want == "" || !strings.Contains(pages[filepath.Join(repository, "README.md")].source, want) {
			t.Errorf("the README should say %q, as docs/fidelity.md does", want)
		}
	}
}
